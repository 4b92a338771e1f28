"""The options of one document."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from workers.errors import BadOption, RefusedFile

MODES = ("model", "auto", "native")
_RANGE = re.compile(r"([0-9]{1,9})(?:\s*([-–])\s*([0-9]{1,9})?)?")
_FLAG = re.compile(r"(?<![^ ])--(mode|model-only|max-retries|pages|password)\b")


def as_fields(detail: str) -> str:
    """A message about flags, for someone who sends the fields of a job."""
    return _FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", detail)


@dataclass(frozen=True)
class Options:
    mode: str = "model"
    max_retries: int = 3
    model_only: bool = False
    pages: str | None = None
    password: str | None = field(default=None, repr=False)
    stitch: bool = True

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise BadOption("bad_option", f"--mode has no {self.mode[:100]!r}. Choose from {', '.join(MODES)}.")
        if self.mode == "native" and self.model_only:
            raise BadOption("bad_option", "--model-only takes all text from a model, and --mode native uses none.")
        if not 0 <= self.max_retries <= 3:
            raise BadOption("bad_option", f"--max-retries must be from 0 to 3, not {self.max_retries}.")
        self._ranges()

    @property
    def shown(self) -> dict[str, Any]:
        """All but the password."""
        return {name: value for name, value in asdict(self).items() if name != "password"}

    def page_numbers(self, count: int) -> list[int]:
        """The chosen pages of a file that has `count`. A range may run past the end, but not start there."""
        numbers: set[int] = set()
        for first, last in self._ranges():
            if first > count:
                raise RefusedFile("page_out_of_range", f"--pages asks for page {first}, and the file has {count}.")
            numbers.update(range(first, min(last or count, count) + 1))
        return sorted(numbers)

    def _ranges(self) -> list[tuple[int, int | None]]:
        ranges = []
        for part in ("1-" if self.pages is None else self.pages).split(","):
            match = _RANGE.fullmatch(part.strip())
            first = int(match[1]) if match else 0
            last = first if not match or not match[2] else int(match[3]) if match[3] else None
            if first < 1 or (last is not None and last < first):
                raise BadOption("bad_option", f"--pages cannot read {part.strip()!r}. Write pages from 1, as in 1-3,7.")
            ranges.append((first, last))
        return ranges
