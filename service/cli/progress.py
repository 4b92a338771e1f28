"""Progress on standard error: a line for each event, and on a terminal a live one for what is going on."""

from __future__ import annotations

import logging
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from layout.exports.presentation import unread_advice
from layout.result import Attempt, Extraction, Page
from service.cli.tally import some_of
from service.cli.terminal import plain

if TYPE_CHECKING:
    from workers.recovery.reader import Progress

REFRESH_TOKENS = 10


@dataclass
class _File:
    label: str
    pages: int
    done: int = 0


class ProgressLines(logging.Handler):
    """`chatty` tells of every request, for a model that takes minutes a page. As a handler, it says what is logged."""

    def __init__(self, chatty: bool) -> None:
        super().__init__()
        self._chatty = chatty
        self._console = Console(stderr=True, soft_wrap=True)
        self._status = self._console.status("Working")
        self._files: dict[Path, _File] = {}
        self._counting = threading.Lock()

    def say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style))

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        self.say(f"{message[:1].upper()}{message[1:]}")

    def doing(self, text: str) -> None:
        if self._console.is_terminal:
            self._status.update(plain(text))
            self._status.start()

    def pause(self) -> None:
        """Take the live line away, before anything else writes to the terminal."""
        self._status.stop()

    def extracted(self, shown: str, extraction: Extraction | None) -> None:
        if extraction and extraction.error:
            self.say(f"{shown}: the extraction is {extraction.status}. {extraction.error.detail}", "yellow")

    def passed_over(self, files: list[tuple[str, str]]) -> None:
        if files:
            self.say(f"Passed over, as no documents: {some_of([shown for shown, _ in files])}", "yellow")

    def begun(self, path: Path, label: str, pages: int) -> None:
        self._files[path] = _File(label, pages)
        self.doing(f"{label}: reading")

    def reading(self, path: Path, number: int, progress: Progress) -> None:
        if progress.tokens % REFRESH_TOKENS == 0:
            doing = f"{progress.tokens} tokens" if progress.tokens else "the model is looking"
            self.doing(f"{self._files[path].label} p{number}: {_round(progress.round)}, {progress.strategy}: {doing}")

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None:
        if self._chatty or attempt.loop:
            ended = f"looped on {attempt.loop.unit[:40]!r}, cut" if attempt.loop else attempt.outcome
            cost = f"{attempt.output_tokens} tokens, {attempt.seconds:.0f} s"
            where = f"{self._files[path].label} p{number}"
            self.say(f"{where}: {_round(attempt.round)}, {attempt.strategy}: {ended} ({cost})")

    def finished(self, path: Path, page: Page) -> None:
        detail = f", {page.coverage:.1%} read; unread regions: {len(page.unread)}" if page.status == "partial" else ""
        detail += f". {advice}" if (advice := unread_advice(page)) else ""
        detail = f". {page.error.detail}" if page.error else detail
        with self._counting:
            file = self._files[path]
            file.done += 1
            count = f" ({file.done} of {file.pages} pages)" if file.pages > 1 else ""
            self.say(f"{file.label} p{page.number}: {page.status}{detail}{count}", "yellow" if page.unread else "green")


def _round(number: int) -> str:
    return f"retry {number}" if number else "first pass"
