"""A webhook receiver on loopback."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.programs import until


@dataclass
class Hook:
    path: str
    headers: dict
    body: bytes

    @property
    def event(self):
        return json.loads(self.body)

    @property
    def about(self):
        data = self.event["data"]
        return data.get("job", data.get("batch"))["id"]


class Receiver(ThreadingHTTPServer):
    """`answer(hook)` gives a status, a status and headers, or an iterator of raw bytes."""

    request_queue_size = 128

    def __init__(self, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.hooks, self.answer = [], lambda hook: 204
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def about(self, row):
        return [hook for hook in self.hooks if hook.about == row["id"]]

    def wait_for(self, row, count=1):
        until(lambda: len(self.about(row)) >= count)
        return self.about(row)[count - 1]

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        hook = Hook(self.path, {name.lower(): value for name, value in self.headers.items()}, self.rfile.read(length))
        if len(hook.body) < length:
            return  # its sender was killed
        self.server.hooks.append(hook)
        answer = self.server.answer(hook)
        with suppress(ConnectionError):
            if not isinstance(answer, int | tuple):
                for part in answer:
                    self.wfile.write(part)
                return
            status, headers = answer if isinstance(answer, tuple) else (answer, {})
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
