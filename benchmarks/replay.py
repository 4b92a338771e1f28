"""Feeding a ready answer through the pipeline, as if a model had streamed it."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from layout.page.rendered import RenderedPage
from layout.result import PageResult
from workers.config.settings import DialectName
from workers.engines.base import Request, StreamChunk
from workers.engines.profiles import PROFILES
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.source import identify


@dataclass
class Replay:
    tokens: list[str]
    kind: Literal["server"] = "server"
    model: str = "replay"

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        yield from (StreamChunk(token, count) for count, token in enumerate(self.tokens, 1))
        yield StreamChunk("", len(self.tokens), "stop")

    def close(self) -> None:
        pass


def render(path: Path, number: int = 1) -> RenderedPage:
    return jobs.render(identify(path), number)


def first_pass(
    rendered: RenderedPage, tokens: list[str], dialect: DialectName, number: int = 1, model_only: bool = True
) -> PageResult:
    return read_page(rendered, number, Reader(Replay(tokens), PROFILES[dialect], max_retries=0, model_only=model_only))
