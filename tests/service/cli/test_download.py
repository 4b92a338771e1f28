"""The embedded model's download, from a hub on loopback whose model is too odd to load."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.receipts import receipts
from tests.support.running import WHITEOUT, environment


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.content = bytes(60_000_000) if self.path.endswith(".safetensors") else b"{}"
        self.send_response(200)
        self.send_header("Content-Length", len(self.content))
        self.send_header("ETag", self.path.encode().hex()[-40:])
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)


def test_a_download_shows_its_progress_even_on_a_pipe_and_happens_once(tmp_path):
    Path("a.pdf").write_bytes(receipts())
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        folders = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME"), tmp_path)
        env = environment(
            model="acme/odd", HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HUB_OFFLINE=0, **folders
        )
        first, second = (
            subprocess.run([WHITEOUT, "parse", "a.pdf"], env=env, capture_output=True, text=True).stderr for _ in "12"
        )
        hub.shutdown()
    assert ("Downloading acme/odd" in first, first.count(" of 60 MB\n") > 0) == (True, True), first
    assert ("Download" in second, "runs granite-docling" in second) == (False, True)
