"""Compares what two grids say of each figure: its cell, its row's label and its column's heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from layout.page.grids import Slot
from layout.page.rendered import Word
from layout.structure.tables.candidate import Candidate

HEADING_START = 14  # letters, which two headings must share
_YEAR = re.compile(r"(?:19|20)\d\d")

Change = Literal["missing", "cell", "header", "row", "column"]


class Difference(NamedTuple):
    slot: Slot  # the figure's, in the reference
    change: Change


def differences(table: Candidate, reference: Candidate) -> Iterator[Difference]:
    """Yields each figure in the body of `reference` to which `table` gives another meaning."""
    columns: dict[int, list[tuple[Slot, Slot]]] = defaultdict(list)
    for slot, digits, label in _figures(reference):
        own = table.places.get(digits[0])
        if own is None:
            yield Difference(slot, "missing")
        elif own.row < table.header_rows:
            yield Difference(slot, "header")
        elif table.contents[own].type != "number" or set(_with_digits(table, own)) != set(digits):
            yield Difference(slot, "cell")
        elif label and not _are_level(own, table.places.get(label)):
            yield Difference(slot, "row")
        else:
            columns[slot.col].append((slot, own))
    taken = set()
    for col, pairs in sorted(columns.items(), key=lambda item: -len(item[1])):
        ((usual, _),) = Counter(n for _, own in pairs for n in range(own.col, own.col + own.col_span)).most_common(1)
        is_same = usual not in taken and _says_as_much(_heading(table, usual), _heading(reference, col))
        taken.add(usual)
        moved = (slot for slot, own in pairs if not (is_same and own.col <= usual < own.col + own.col_span))
        yield from (Difference(slot, "column") for slot in moved)


def _figures(table: Candidate) -> Iterator[tuple[Slot, list[Word], Word | None]]:
    """Yields each number below the header, with its words that have digits, and the first word of its row's label."""
    for row, slots in table.rows.items():
        if row >= table.header_rows:
            texts = (table.contents[slot] for slot in slots if table.contents[slot].type in ("text", "date"))
            label = next((word for text in texts for word in text.lines[0].chunks[0].words if not word.mark), None)
            for slot in slots:
                if table.contents[slot].type == "number" and (digits := _with_digits(table, slot)):
                    yield slot, digits, label


def _with_digits(table: Candidate, slot: Slot) -> list[Word]:
    return [word for word in table.cells[slot] if any(map(str.isdecimal, word.text))]


def _are_level(a: Slot, b: Slot | None) -> bool:
    return b is not None and a.row < b.row + b.row_span and b.row < a.row + a.row_span


def _says_as_much(heading: str, other: str) -> bool:
    """Returns whether a heading has the start of another, and its years."""
    return all(part in heading for part in (other[:HEADING_START], *_YEAR.findall(other)))


def _heading(table: Candidate, col: int) -> str:
    over = (slot for slot in sorted(table.header_slots) if slot.col <= col < slot.col + slot.col_span)
    return "".join(letter for slot in over for letter in table.contents[slot].text if letter.isalnum())
