"""The interface of every model: an image and a prompt in, a stream of text out."""

import threading
from collections.abc import Generator
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import cv2
import numpy as np
from PIL import Image

from layout.page.rendered import Pixels

Finish = Literal["stop", "length", "repetition", "timeout"]


def image_of(pixels: Pixels) -> Image.Image:
    """Returns the pixels as an image. One with no colour is grey, and takes a third of the time to resize and send."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    has_colour = cv2.norm(pixels, cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), cv2.NORM_INF)
    return Image.fromarray(pixels if has_colour else grey)


@dataclass(frozen=True)
class Request:
    image: Image.Image
    prompt: str
    max_tokens: int
    seconds: float
    stop: threading.Event = field(default_factory=threading.Event)  # ends the wait for a token, with `Cancelled`
    _encoded: list[bytes] = field(default_factory=list, repr=False, compare=False)

    @property
    def png(self) -> bytes:
        """The image, encoded once. In Python 3.11 `cached_property` would make all threads share one lock for it."""
        if not self._encoded:
            pixels = np.asarray(self.image)
            ordered = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
            self._encoded.append(cv2.imencode(".png", ordered)[1].tobytes())  # its defaults are the quickest
        return self._encoded[0]

    def within(self, max_tokens: int, seconds: float) -> "Request":
        return replace(self, max_tokens=max_tokens, seconds=seconds)


@dataclass(frozen=True)
class StreamChunk:
    """The next piece of an answer. `tokens` counts the whole answer so far."""

    text: str
    tokens: int
    finish: Finish | None = None
    reasoning: str = ""  # what a server has parted from the answer


class Engine(Protocol):
    @property
    def kind(self) -> Literal["server", "embedded", "native"]: ...

    @property
    def model(self) -> str | None: ...

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        """Yields chunks, the last with a `finish`, or raises `ModelError`. Closing stops generation."""

    def check(self) -> None:
        """Raises `ModelUnavailable` if the model is plainly not there."""

    def close(self) -> None: ...
