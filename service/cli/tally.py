"""What a run has come to: its closing summary, and its exit status."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from layout.documents.status import data_status
from layout.exports.documents import extractions
from layout.exports.presentation import pages_left_out
from layout.result import Result
from service.cli.exits import BAD_CALL, NOT_WHOLE

MAX_NAMED = 5  # files or doubts, before the rest are counted


@dataclass
class Tally:
    files: Counter[str] = field(default_factory=Counter)  # read, already done, refused, cancelled
    pages: Counter[str] = field(default_factory=Counter)
    extractions: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)  # of documents
    is_data_complete: bool = True
    left_out: int = 0  # pages that were not asked for
    tables: int = 0
    disputed: int = 0
    doubts: int = 0
    first_doubts: list[str] = field(default_factory=list)
    to_review: list[str] = field(default_factory=list)

    def add(self, shown: str, result: Result, how: str = "read") -> None:
        self.files[how] += 1
        self.pages.update(page.status for page in result.pages)
        self.extractions.update(extraction.status for extraction in extractions(result))
        self.kinds.update(document.kind.replace("_", " ") for document in result.documents)
        self.is_data_complete &= data_status(result) in (None, "complete")
        self.left_out += pages_left_out(result)
        self.tables += len(result.tables)
        self.disputed += result.review.disputed_cells
        self.doubts += result.review.doubts
        named = result.doubts[: MAX_NAMED - len(self.first_doubts)]
        self.first_doubts += [f"  {shown} p{doubt.page}: {doubt.detail}" for doubt in named]
        self.to_review += [shown] * result.review.needed

    def exit_status(self, lacks_a_format: bool = False) -> int:
        is_complete = not (self.pages["partial"] or self.pages["failed"] or self.files["cancelled"])
        is_complete &= self.is_data_complete and not lacks_a_format
        return BAD_CALL if self.files["refused"] else 0 if is_complete else NOT_WHOLE

    def summary(self, folder: Path | None, duplicates: Sequence[str] = ()) -> list[str]:
        """Returns the closing lines, or none if no page was read: each refusal has had its line."""
        if not self.pages:
            return []
        files = ", ".join(f"{count} {how}" for how, count in self.files.items())
        pages = ", ".join(f"{self.pages[status]} {status}" for status in ("clean", "recovered", "partial", "failed"))
        pages += f", {self.left_out} left out" if self.left_out else ""
        disputed = f" Disputed cells: {self.disputed}." if self.disputed else ""
        doubts = f" Doubts: {self.doubts}." if self.doubts else ""
        lines = [f"Files: {files}. Tables: {self.tables}.{disputed}{doubts}", *self.first_doubts]
        lines += [f"  and {self.doubts - MAX_NAMED} more"] * (self.doubts > MAX_NAMED)
        filled = ", ".join(f"{self.extractions[status]} {status}" for status in ("complete", "partial", "failed"))
        lines += [f"Documents: {', '.join(f'{count} {kind}' for kind, count in self.kinds.items())}."] * bool(
            self.kinds
        )
        lines += [f"Extractions: {filled}."] * bool(self.extractions)
        lines += [f"Duplicates: {some_of(duplicates)}"] * bool(duplicates)
        lines += [f"To review: {some_of(self.to_review)}"] * bool(self.to_review)
        return [*lines, f"Pages: {pages}." + (f" Results are in {folder}." if folder else "")]


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:MAX_NAMED]) + (f" and {len(names) - MAX_NAMED} more" if names[MAX_NAMED:] else "")
