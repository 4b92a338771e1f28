"""Values with their places and doubts, and the extraction that they make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Generic, TypeVar

from pydantic import JsonValue

from layout.extraction.document import Grid, Spot
from layout.extraction.status import MOST_FLAGS, doubt_from, summary
from layout.extraction.values import Doubt
from layout.result import Extraction, Flag, Problem, Region
from layout.text.values import as_json

T = TypeVar("T", Decimal, str)


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T
    spot: Spot | None  # none for a value that is only in an attachment
    doubts: tuple[Doubt, ...] = ()
    unit: str | None = None

    def doubted(self, code: str, detail: str) -> "Found[T]":
        return replace(self, doubts=(*self.doubts, Doubt(code, detail)))


Amount = Found[Decimal]
Text = Found[str]
Entry = dict[str, Amount | Text | None]


@dataclass
class Form:
    values: Entry
    list_name: str
    entries: list[Entry]
    grids: list[Grid] = field(default_factory=list)  # those that the entries are from
    flags: list[Flag] = field(default_factory=list)

    def flag(self, name: str, code: str, detail: str) -> None:
        self.flags.append(Flag(pointer=f"/{name}", code=code, detail=detail))


def sum_of(amounts: Iterable[Amount | Text | None]) -> Decimal:
    return sum((one.value for one in amounts if one and isinstance(one.value, Decimal)), Decimal())


def among(rivals: Sequence[Found[T]]) -> Found[T] | None:
    """The first, in doubt if another differs from it."""
    if other := next((one for one in rivals if one.value != rivals[0].value), None):
        return rivals[0].doubted("rival_values", f"It could also be {other.value}.")
    return rivals[0] if rivals else None


def extraction_of(form: Form, name: str) -> Extraction:
    citations: dict[str, Region] = {}
    flags = list(form.flags)

    def written(entry: Entry, at: str) -> dict[str, JsonValue]:
        for key, found in entry.items():
            if found and found.spot:
                citations[f"{at}/{key}"] = found.spot.region
            if found:
                doubts = *found.doubts, *map(doubt_from, found.spot.notes if found.spot else ())
                flags.extend(Flag(pointer=f"{at}/{key}", code=one.code, detail=one.detail) for one in doubts)
        return {key: as_json(found.value) if found else None for key, found in entry.items()}

    data = written(form.values, "")
    data[form.list_name] = [written(entry, f"/{form.list_name}/{n}") for n, entry in enumerate(form.entries)]
    if not form.entries and not any(form.values.values()):
        nothing = Problem(code="empty", detail=f"Nothing was found in the document that `{name}` asks for.")
        return Extraction(status="failed", error=nothing, flags=flags)
    flags += [Flag(pointer="", code="doubt", detail=str(note)) for grid in form.grids for note in grid.notes]
    status = "partial" if flags else "complete"
    return Extraction(status=status, data=data, citations=citations, error=summary(flags), flags=flags[:MOST_FLAGS])
