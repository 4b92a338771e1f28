"""The options of one document."""

import re
from dataclasses import dataclass, field
from typing import Any

from workers.errors import BadOption
from workers.page_ranges import page_numbers, ranges
from workers.spelling import choice

MODES = ("model", "auto", "native")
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
    schema: dict[str, Any] | None = field(default=None, repr=False)  # as `schema_of` gives it

    def __post_init__(self) -> None:
        object.__setattr__(self, "mode", choice(self.mode, MODES, "--mode"))
        if self.mode == "native" and self.model_only:
            raise BadOption("bad_option", "--model-only takes all text from a model, and --mode native uses none.")
        if not 0 <= self.max_retries <= 3:
            raise BadOption("bad_option", f"--max-retries must be from 0 to 3, not {self.max_retries}.")
        if self.pages is not None:
            ranges(self.pages)

    @property
    def shown(self) -> dict[str, Any]:
        """All but the password. No `schema` is shown where there is none, as stored digests of these expect."""
        hidden = ("password",) if self.schema else ("password", "schema")
        return {name: value for name, value in vars(self).items() if name not in hidden}

    def page_numbers(self, count: int) -> list[int]:
        return page_numbers(self.pages or "all", count)
