"""The one seam to a model: an image and a prompt in, a stream of text out."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Literal, Protocol

from PIL.Image import Image

Finish = Literal["stop", "length", "repetition", "timeout"]


@dataclass(frozen=True)
class Request:
    image: Image
    prompt: str
    max_tokens: int
    seconds: float


@dataclass(frozen=True)
class Chunk:
    """The next piece of an answer. `tokens` counts the whole answer so far."""

    text: str
    tokens: int
    finish: Finish | None = None


class Engine(Protocol):
    @property
    def kind(self) -> Literal["server", "embedded"]: ...

    @property
    def model(self) -> str: ...

    def stream(self, request: Request) -> Generator[Chunk, None, None]:
        """Yield chunks, the last with a `finish`, or raise `ModelError`. Closing stops generation."""

    def close(self) -> None: ...
