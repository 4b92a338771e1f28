"""One file through the whole service with a real model: upload, loop, recovery, and a signed webhook.

python -m benchmarks.end_to_end FILE [URL]

With no URL it is `whiteout serve` alone, with the embedded model. With a model server's URL it is the API
and a worker, on Redis, PostgreSQL and a bucket.
"""

import json
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from standardwebhooks import Webhook

from tests.support.programs import Postgres, Redis, Seaweed
from tests.support.receiver import Receiver
from tests.support.running import Service, at_scale


def main(path: Path, url: str | None) -> int:
    with ExitStack() as stack:
        folder, receiver = stack.enter_context(tempfile.TemporaryDirectory()), stack.enter_context(closing(Receiver()))
        parts = [stack.enter_context(closing(kind())) for kind in ((Redis, Postgres, Seaweed) if url else ())]
        settings = at_scale(*parts) | {"vlm_url": url, "page_seconds": 3600} if url else {}
        service = stack.enter_context(closing(Service(folder, mode="model", concurrency=1, **settings))).start()
        start, job = time.monotonic(), service.job(path.read_bytes(), name=path.name, webhook_url=receiver.url)
        with service.http.stream("GET", f"/v1/jobs/{job['id']}/events") as stream:
            told = [line.removeprefix("event: ") for line in stream.iter_lines() if line.startswith("event: ")]
        hook, seconds = receiver.wait_for(job), round(time.monotonic() - start)
        data = Webhook(service.command("doctor", "--show-secret").stdout.strip()).verify(hook.body, hook.headers)[
            "data"
        ]
        status, wasted = data["job"]["result_status"], service.metric("whiteout_wasted_tokens_total")
    for table in data["tables"]:
        print(table["id"], [row for row in table["rows"] if any(row)])
    print(json.dumps({"events": told, "status": status, "tables": len(data["tables"]), "wasted": wasted, "s": seconds}))
    return not ("loop" in told and status == "recovered" and data["tables"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else None))
