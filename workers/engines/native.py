"""No model at all, for `native` mode."""

from collections.abc import Generator
from typing import Literal

from layout.errors import ModelUnavailable
from workers.engines.base import Request, StreamChunk


class NoModel:
    kind: Literal["native"] = "native"
    model = None

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        raise ModelUnavailable("no_model", "There is no model in native mode.")

    def check(self) -> None:
        """There is nothing that could be away."""

    def close(self) -> None:
        """There is nothing to free."""
