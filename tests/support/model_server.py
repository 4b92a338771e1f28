"""An OpenAI-style server on loopback, which streams whatever a test's model function yields."""

import base64
import io
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

MODEL = "Qwen/Qwen3-VL-8B-Instruct"
_TOKEN = re.compile(r"<(?:[elux]cel|fcel|ched|nl)>|</|></|><| ?[A-Za-z]{1,6}|\d|\s+|.", re.S)


def tokens(text):
    """About as fine as Qwen's tokenizer: a digit is a token."""
    return _TOKEN.findall(text)


@dataclass
class Call:
    number: int
    body: dict
    headers: dict
    sent: int = 0
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def image(self):
        url = self.body["messages"][0]["content"][0]["image_url"]["url"]
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


class Refuse(Exception):
    """Raised by a model function for an HTTP error: a status, and a message or a whole body."""


class Raw(Exception):
    """Raised by a model function for a 200 with these bytes as its body."""


class Drop(Exception):
    """Raised by a model function's generator to break the connection."""


class Delta(dict):
    """Yielded by a model function for an event with this delta, and no usage."""


class ModelServer(ThreadingHTTPServer):
    """`model(call)` returns a text, or an iterable of texts, raw events, and None for a comment line.

    A raw event ends the stream, unless it is a `Delta`. `pages` are the bodies of GET requests, by path.
    """

    request_queue_size = 128

    def __init__(self, model, name=MODEL, key=None, port=0, pages=None):
        super().__init__(("127.0.0.1", port), _Handler)
        self.model, self.name, self.key = model, name, key
        self.pages = pages or {}
        self.calls = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.server.key and self.headers["Authorization"] != f"Bearer {self.server.key}":
            self._json(401, {"error": "Unauthorized"})
        else:
            self._json(200, self.server.pages.get(self.path, {"data": [{"id": self.server.name}]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(len(self.server.calls), body, dict(self.headers))
        self.server.calls.append(call)
        try:
            self._stream(call, self.server.model(call))
        except Refuse as refusal:
            status, said = refusal.args
            self._json(status, {"error": {"message": said}} if isinstance(said, str) else said)
        except Raw as raw:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(raw.args[0])
        except (Drop, ConnectionError):
            pass
        finally:
            call.ended.set()

    def _stream(self, call, answer):
        self.send_response(200)
        self.end_headers()
        for part in [answer] if isinstance(answer, str) else answer:
            if part is None:
                self.wfile.write(b": thinking\n\n")
                continue
            if isinstance(part, Delta):
                self._event({"choices": [{"delta": part}]})
                continue
            if isinstance(part, dict):
                self._event(part)
                break
            for token in tokens(part):
                if call.sent == call.body.get("max_tokens", call.body.get("max_completion_tokens")):
                    return self._event({"choices": [{"delta": {}, "finish_reason": "length"}]})
                call.sent += 1
                self._event({"choices": [{"delta": {"content": token}}], "usage": {"completion_tokens": call.sent}})
        else:
            self._event({"choices": [{"delta": {}, "finish_reason": "stop"}]})
        return self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, event):
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def _json(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())
