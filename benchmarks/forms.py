"""Half-filled forms through a real model: as by default, with the model alone, and with no recovery.

python -m benchmarks.forms TOOLS FORMS OUT [--seed N] [--only NAME,...] [--runs RUN,...] [options of whiteout parse]

TOOLS holds fill_forms.py and score.py, and FORMS the blank forms. Every second form is made a scan.
Forms whose results are already in OUT are not read again.
"""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

RUNS = {
    "default": ["--mode", "model"],
    "model-only": ["--model-only"],
    "no-retries": ["--model-only", "--max-retries", "0"],
}


def fill(tools: Path, forms: Path, out: Path, seed: int, only: list[str]) -> Path:
    for kind, flags in (("digital", []), ("scan", ["--scan"])):
        command = [sys.executable, tools / "fill_forms.py", forms, out / kind, "--seed", str(seed), *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    chosen = out / "forms"
    chosen.mkdir(exist_ok=True)
    for index, name in enumerate(only or sorted(pdf.stem for pdf in (out / "digital").glob("*.pdf"))):
        for suffix in (".pdf", ".truth.json"):
            shutil.copy(out / ("scan" if index % 2 else "digital") / f"{name}{suffix}", chosen)
    return chosen


def parse(files: list[Path], out: Path, options: list[str]) -> None:
    if todo := [file for file in files if not (out / f"{file.stem}.json").exists()]:
        command = [Path(sys.executable).with_name("whiteout"), "parse", *todo, "-o", out, *options]
        if (status := subprocess.run(command).returncode) not in (0, 3):
            sys.exit(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for name in ("tools", "forms", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=lambda names: names.split(","), default=[])
    parser.add_argument("--runs", type=lambda names: names.split(","), default=list(RUNS))
    args, options = parser.parse_known_args()
    forms = fill(args.tools, args.forms, args.out, args.seed, args.only)
    for run in args.runs:
        results = args.out / run
        parse(sorted(forms.glob("*.pdf")), results, [*RUNS[run], *options])
        subprocess.run([sys.executable, args.tools / "score.py", "filled", forms, results], check=True)
        attempts = [a for path in results.glob("*.json") for a in json.loads(path.read_bytes())["pages"][0]["attempts"]]
        cost = {name: round(sum(attempt[name] for attempt in attempts)) for name in ("output_tokens", "seconds")}
        print(json.dumps({"run": run, "requests": len(attempts), **cost}), flush=True)


if __name__ == "__main__":
    main()
