"""Whiteout as its users run it: real processes, spoken to over HTTP."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.support.programs import free_port, until
from tests.support.receipts import receipts

WHITEOUT = str(Path(sys.executable).with_name("whiteout"))
KEYS = {"acme": "first-key", "globex": "second-key"}


def environment(**settings):
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("WHITEOUT_", "AWS_"))}
    return clean | {n if n.isupper() else f"WHITEOUT_{n.upper()}": str(v) for n, v in settings.items() if v is not None}


def at_scale(redis, postgres, seaweed=None, folder=None):
    storage = seaweed and {"storage_url": f"s3://{seaweed.bucket}/{secrets.token_hex(4)}", **seaweed.environment}
    return {"broker_url": redis.url, "database_url": postgres.new_database(), **(storage or {"storage_url": folder})}


class Service:
    """Each process has a data folder of its own, so they share only what their settings name."""

    def __init__(self, folder, prefix=(), **settings):
        self.folder, self.prefix, self.port = Path(folder), prefix, free_port()
        keys = ",".join(f"{owner}:{key}" for owner, key in KEYS.items())
        self.settings = {"api_keys": keys, "webhook_allow": "127.0.0.1", "concurrency": 4, **settings}
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = self.client("acme")
        self.get, self.post, self.delete = self.http.get, self.http.post, self.http.delete
        self.processes, self.workers = [], []
        self.folder.mkdir(exist_ok=True)

    def start(self, workers=1, ready=True):
        self.start_api()
        for _ in range(workers if "broker_url" in self.settings else 0):
            self.start_worker()
        try:
            until(lambda: self.get("/readyz" if ready else "/healthz").is_success, 300, [httpx.TransportError])
        except AssertionError:
            self.close()
            raise AssertionError(self.log[-3000:]) from None
        return self

    def start_api(self):
        self.api = self._spawn("api", "serve", "--port", str(self.port))

    def start_worker(self):
        self.workers.append(self._spawn(f"worker{len(self.workers)}", "worker"))
        return self.workers[-1]

    def command(self, *arguments, **settings):
        env = environment(**{"data_dir": self.folder / "api", **self.settings, **settings})
        done = subprocess.run([WHITEOUT, *map(str, arguments)], env=env, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in done.stderr
        return done

    def client(self, owner):
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {KEYS[owner]}"}, timeout=60)

    def upload(self, content=None, name="receipt.pdf", headers=None, params=None, **fields):
        files = {"file": (name, receipts() if content is None else content)}
        return self.post("/v1/jobs", files=files, data=fields, headers=headers, params=params)

    def job(self, content=None, **fields):
        response = self.upload(content, **fields)
        assert response.status_code == 202, response.text
        return response.json()

    def batch(self, files, **fields):
        response = self.post("/v1/batches", files=[("files", file) for file in files], data=fields)
        assert response.status_code == 202, response.text
        return response.json()

    def now(self, row):
        return self.get(f"/v1/{'batches' if 'counts' in row else 'jobs'}/{row['id']}").json()

    def ended(self, row, seconds=90):
        return until(lambda: (found := self.now(row)).get("finished_at") and found, seconds, [httpx.TransportError])

    def result(self, job, **params):
        return self.get(f"/v1/jobs/{job['id']}/result", params=params).raise_for_status().json()

    def jobs(self, **filters):
        return self.get("/v1/jobs", params=filters).raise_for_status().json()["items"]

    def deliveries(self, job):
        return self.get(f"/v1/jobs/{job['id']}/deliveries").raise_for_status().json()["items"]

    def settled(self, job):
        """Its last delivery, once that is no longer pending."""
        return until(lambda: (found := self.deliveries(job)) and found[-1]["state"] != "pending" and found[-1])

    def metric(self, name):
        return next(float(line.split()[-1]) for line in self.get("/metrics").text.splitlines() if line.startswith(name))

    @property
    def log(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("*.log")))

    @property
    def log_lines(self):
        return [json.loads(line) for line in self.log.splitlines()]

    def close(self):
        for process in self.processes:
            with suppress(psutil.Error):
                if process.poll() is None:
                    for member in [process, *process.children(recursive=True)]:
                        member.kill()
            process.wait()
        self.http.close()

    def _spawn(self, name, *arguments):
        env = environment(**{"data_dir": self.folder / name, **self.settings})
        with (self.folder / f"{name}.log").open("ab") as log:
            command = [*self.prefix, WHITEOUT, *arguments]
            self.processes.append(psutil.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]


def problem(response):
    """An error's status and code."""
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    assert response.json()["detail"]
    return response.status_code, response.json()["code"]
