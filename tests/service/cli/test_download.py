"""The embedded model's download, from a hub on loopback whose model is too odd to load."""

import json
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.programs import until
from tests.support.receipts import ROWS, receipts
from tests.support.running import WHITEOUT, Service, environment


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.agents.append(self.headers["User-Agent"])
        self.content = bytes(60_000_000) if self.path.endswith(".safetensors") else b"{}"
        self.send_response(200)
        self.send_header("Content-Length", len(self.content))
        self.send_header("ETag", self.path.encode().hex()[-40:])
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)


@pytest.fixture
def hub(tmp_path):
    Path("a.pdf").write_bytes(receipts())
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        hub.agents = []
        hub.settings = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE"), tmp_path) | {
            "model": "acme/odd", "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": 0,
        }  # fmt: skip
        yield hub
        hub.shutdown()


def run(hub, *command):
    return subprocess.run(command, env=environment(**hub.settings), capture_output=True, text=True)


def test_a_download_shows_its_progress_even_on_a_pipe_and_happens_once(hub):
    first, second = (run(hub, WHITEOUT, "parse", "a.pdf", flag).stderr for flag in ("--mode=model", "--model-only"))
    assert ("Downloading acme/odd" in first, first.count(" of 60 MB\n") > 0) == (True, True), first
    assert ("Download" in second, "runs granite-docling" in second) == (False, True)


def test_with_no_server_the_command_and_python_read_natively_and_download_nothing(hub):
    done = run(hub, WHITEOUT, "parse", "a.pdf")
    result = json.loads(done.stdout)
    assert (result["engine"]["kind"], result["tables"][0]["rows"]) == ("native", ROWS)
    assert "add --mode model" in done.stderr
    done = run(hub, sys.executable, "-c", "import whiteout; print(whiteout.parse('a.pdf').engine.kind)")
    assert (done.stdout, hub.agents) == ("native\n", [])


def test_with_no_server_a_service_downloads_the_model_only_when_a_job_asks_for_it(hub, tmp_path):
    with closing(Service(tmp_path / "service", **hub.settings).start()) as service:
        about = service.get("/about").json()
        assert (about["model"], about["mode"]) == ("embedded", "native")
        job = service.ended(service.job())
        assert (job["state"], job["options"]["mode"], hub.agents) == ("done", "native", [])
        job = service.job(model_only=True)
        assert job["options"]["mode"] == "model"
        until(lambda: (service.now(job)["waiting"] or {}).get("code") == "model_unsupported")
        assert hub.agents
        service.delete(f"/v1/jobs/{job['id']}")
        until(lambda: service.get("/readyz").is_success)
