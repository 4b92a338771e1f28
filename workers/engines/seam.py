"""The one seam to a model: an image and a prompt in, a stream of text out."""

import io
import threading
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Literal, Protocol

from PIL.Image import Image

Finish = Literal["stop", "length", "repetition", "timeout"]


@dataclass(frozen=True)
class Request:
    image: Image
    prompt: str
    max_tokens: int
    seconds: float
    stop: threading.Event = field(default_factory=threading.Event)  # ends the wait for a token, with `Cancelled`
    _encoded: io.BytesIO = field(default_factory=io.BytesIO, init=False, repr=False, compare=False)

    @property
    def png(self) -> bytes:
        """Encoded once. In Python 3.11 `cached_property` would make all threads share one lock for it."""
        if not self._encoded.tell():
            self.image.save(self._encoded, "PNG", compress_level=1)
        return self._encoded.getvalue()


@dataclass(frozen=True)
class Chunk:
    """The next piece of an answer. `tokens` counts the whole answer so far."""

    text: str
    tokens: int
    finish: Finish | None = None


class Engine(Protocol):
    @property
    def kind(self) -> Literal["server", "embedded", "native"]: ...

    @property
    def model(self) -> str | None: ...

    def stream(self, request: Request) -> Generator[Chunk, None, None]:
        """Yield chunks, the last with a `finish`, or raise `ModelError`. Closing stops generation."""

    def check(self) -> None:
        """Raise `ModelUnavailable` if it is plainly not there."""

    def close(self) -> None: ...
