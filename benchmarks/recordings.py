"""The detector on recorded answers: is every runaway cut within 300 tokens, and no sound answer stopped?

python -m benchmarks.recordings STREAMS

STREAMS holds NAME.png, and NAME.json with the answer's `chunks`, a `verdict` and a runaway's `onset`.
"""

import json
import statistics
import sys
from pathlib import Path

from benchmarks.replay import first_pass, render

LATEST = 300  # tokens after the onset


def main(folder: Path) -> int:
    delays, missed, sound, stopped = [], [], 0, []
    for path in sorted(folder.glob("*.json")):
        stream = json.loads(path.read_text("utf-8"))
        if stream["verdict"] == "unclear":
            continue
        attempt = first_pass(render(path.with_suffix(".png")), stream["chunks"], "doctags").page.attempts[0]
        print(f"{path.stem:22} {stream['verdict']:8} {attempt.outcome:10} at token {attempt.output_tokens}")
        if stream["verdict"] == "sound":
            sound += 1
            stopped += [path.stem] if attempt.loop else []
        elif attempt.loop and attempt.output_tokens - stream["onset"] <= LATEST:
            delays.append(max(0, attempt.output_tokens - stream["onset"]))
        else:
            missed.append(path.stem)
    summary = {
        "cut": len(delays),
        "missed": missed,
        "median_delay": statistics.median(delays),
        "worst_delay": max(delays),
    }
    print(json.dumps(summary | {"before_onset": delays.count(0), "sound": sound, "false_stops": stopped}))
    return bool(missed or stopped)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
