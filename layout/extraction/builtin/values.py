"""Values with their places and doubts, and the extraction that they make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Generic, TypeVar

from pydantic import JsonValue

from layout.extraction.document import SourceGrid, TextSpan
from layout.extraction.status import MAX_FLAGS, flags_at, summary
from layout.extraction.values import new_flag
from layout.result import Extraction, Flag, Problem, Region
from layout.text.values import as_json

T = TypeVar("T", Decimal, str)


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    span: TextSpan | None  # none for a value that is only in an attachment
    doubts: tuple[Flag, ...] = ()
    unit: str | None = None

    def doubted(self, code: str, detail: str) -> "Found[T]":
        return replace(self, doubts=(*self.doubts, new_flag(code, detail)))


Amount = Found[Decimal]
Text = Found[str]
Entry = dict[str, Amount | Text | None]


@dataclass
class Form:
    values: Entry
    list_name: str
    entries: list[Entry]
    grids: list[SourceGrid] = field(default_factory=list)  # those that the entries are from
    flags: list[Flag] = field(default_factory=list)

    def flag(self, name: str, code: str, detail: str) -> None:
        self.flags.append(Flag(pointer=f"/{name}", code=code, detail=detail))


def sum_of(amounts: Iterable[Amount | Text | None]) -> Decimal:
    return sum((one.value for one in amounts if one and isinstance(one.value, Decimal)), Decimal())


def first_flagging_conflicts(rivals: Sequence[Found[T]]) -> Found[T] | None:
    """Returns the first candidate, with a flag if another has a different value."""
    if other := next((rival for rival in rivals if rival.value != rivals[0].value), None):
        return rivals[0].doubted("rival_values", f"It could also be {other.value}.")
    return rivals[0] if rivals else None


def extraction_of(form: Form, name: str) -> Extraction:
    citations: dict[str, Region] = {}
    flags = list(form.flags)

    def written(entry: Entry, at: str) -> dict[str, JsonValue]:
        for key, found in entry.items():
            if found and found.span:
                citations[f"{at}/{key}"] = found.span.region
            if found:
                flags.extend(flags_at(f"{at}/{key}", *found.doubts, *(found.span.flags if found.span else ())))
        return {key: as_json(found.value) if found else None for key, found in entry.items()}

    data = written(form.values, "")
    data[form.list_name] = [written(entry, f"/{form.list_name}/{n}") for n, entry in enumerate(form.entries)]
    if not form.entries and not any(form.values.values()):
        nothing = Problem(code="empty", detail=f"Nothing was found in the document that `{name}` asks for.")
        return Extraction(status="failed", error=nothing, flags=flags)
    flags += [flag for grid in form.grids for flag in grid.flags]
    status = "partial" if flags else "complete"
    return Extraction(status=status, data=data, citations=citations, error=summary(flags), flags=flags[:MAX_FLAGS])
