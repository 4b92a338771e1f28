"""Progress on standard error: a line for each event, and on a terminal a live one for the request in flight."""

from collections import Counter
from pathlib import Path

from rich.console import Console

from layout.result import Attempt, Page
from service.cli.terminal import plain
from workers.recovery.reader import Progress

REFRESH_TOKENS = 10


class ProgressLines:
    """`chatty` tells of every request, for a model that takes minutes a page."""

    def __init__(self, chatty: bool) -> None:
        self._chatty = chatty
        self._console = Console(stderr=True, soft_wrap=True)
        self._status = self._console.status("Working")

    def say(self, text: str, style: str = "") -> None:
        self._console.print(plain(text, style))

    def pause(self) -> None:
        """Take the live line away, before anything else writes to the terminal."""
        self._status.stop()

    def reading(self, path: Path, number: int, progress: Progress) -> None:
        if self._console.is_terminal and progress.tokens % REFRESH_TOKENS == 0:
            doing = f"{progress.tokens} tokens" if progress.tokens else "the model is looking"
            self._status.update(plain(f"{path.name} p{number}: {_round(progress.round)}, {progress.strategy}: {doing}"))
            self._status.start()

    def attempted(self, path: Path, number: int, attempt: Attempt) -> None:
        if self._chatty or attempt.loop:
            ended = f"looped on {attempt.loop.unit[:40]!r}, cut" if attempt.loop else attempt.outcome
            cost = f"{attempt.output_tokens} tokens, {attempt.seconds:.0f} s"
            self.say(f"{path.name} p{number}: {_round(attempt.round)}, {attempt.strategy}: {ended} ({cost})")

    def finished(self, path: Path, page: Page) -> None:
        detail = f", {page.coverage:.1%} read; unread regions: {len(page.unread)}" if page.status == "partial" else ""
        detail = f". {page.error.detail}" if page.error else detail
        self.say(f"{path.name} p{page.number}: {page.status}{detail}", "yellow" if page.unread else "green")


def summary(pages: Counter[str], folder: Path | None) -> str:
    counts = ", ".join(f"{pages[status]} {status}" for status in ("clean", "recovered", "partial", "failed"))
    return f"Pages: {counts}." + (f" Results are in {folder}." if folder else "")


def _round(number: int) -> str:
    return f"retry {number}" if number else "first pass"
