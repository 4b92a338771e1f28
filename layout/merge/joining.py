"""Deciding which unruled pieces are one table. Lengths are in glyph heights."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from layout.boxes import Box, hull, lines, spans
from layout.dialects.answer import Entry
from layout.matching.readings import Fragment, Passage
from layout.merge.cells import is_number
from layout.merge.drafts import Part
from layout.page.sheet import Sheet

WIDEST_GAP = 4.0  # of blank paper between two pieces of one table
FEW, MOST = 0.2, 0.7
WIDEST_ROW = 7.0  # between two rules of one table


def without_forms(parts: list[Part], ruled: list[Box]) -> list[Part]:
    """An analyser's table that has a ruled one inside it, and few numbers, is a form. Its fields are text."""
    result = []
    for passage, found in groupby(parts, lambda part: part.passage):
        piece = list(found)
        encloses = passage.supplied and any(box.clipped(extent(piece).grown(box.width, 0)) == box for box in ruled)
        if (
            passage.kind == "table"
            and encloses
            and sum(is_number(part.fragment.text) for part in piece) < FEW * len(piece)
        ):
            text = replace(passage, kind="text")
            readings = sorted((r for part in piece for r in part.fragment.readings), key=lambda r: r.words[0].phrase)
            piece = [
                Part(Fragment(Entry(), list(same)), text) for _, same in groupby(readings, lambda r: r.words[0].phrase)
            ]
        result += piece
    return result


def group_tables(parts: list[Part], sheet: Sheet) -> tuple[list[list[Part]], list[Part]]:
    """The parts of each table, and the parts that are only text."""
    pieces: list[list[Part]] = []
    for passage, found in groupby(parts, lambda part: part.passage):
        piece = list(found)
        if passage.kind == "table":
            is_torn = passage.supplied and len(piece) < MOST * len(passage.fragments)  # ruled tables took the rest
            pieces += _tables_in_strip(piece, sheet) if passage.forced or is_torn else [piece]
    tabled = {part.fragment for piece in pieces for part in piece}
    text = [part for part in parts if part.fragment not in tabled]

    tables: list[list[Part]] = []
    for piece in sorted(pieces, key=lambda piece: extent(piece).y0):
        host = next((table for table in tables if _continues(table, piece, parts, sheet)), None)
        if host:
            host += piece
        else:
            tables.append(piece)
    for table in tables:
        box = _claimed(table)
        strays = [part for part in text if box.holds(part.fragment.box) and _belongs(part, table)]
        table += strays
        text = [part for part in text if part not in strays]
    kept = [table for table in tables if _is_sure(table[0].passage) or _is_tabular(table)]
    return kept, text + [part for table in tables if table not in kept for part in table]


def _is_sure(passage: Passage) -> bool:
    """Whether a model freely called it a table."""
    return not passage.forced and not passage.supplied


def extent(parts: list[Part]) -> Box:
    return hull(part.fragment.box for part in parts)


def _claimed(table: list[Part]) -> Box:
    """The table's words, and the box that the model drew round them."""
    box = extent(table)
    drawn = {part.passage.box for part in table if not part.passage.forced and part.passage.kind == "table"}
    return hull([box, *(other for other in drawn if other and other.holds(box))])


def _belongs(part: Part, table: list[Part]) -> bool:
    """A caption inside the model's box stays a caption; a cell that a retry read does not."""
    return extent(table).holds(part.fragment.box) or (
        part.passage.answer > table[0].passage.answer and _lines_up(part, table)
    )


def _lines_up(part: Part, table: list[Part]) -> bool:
    return any(part.fragment.box.level_with(other.fragment.box) for other in table)


def _tables_in_strip(parts: list[Part], sheet: Sheet) -> Iterator[list[Part]]:
    """A strip read as a table may hold prose, or several tables: keep each run of rows that have columns."""
    rows = [list(row) for _, row in groupby(parts, lambda part: part.fragment.entry.row)]
    runs: list[list[list[Part]]] = []
    for row in sorted(rows, key=lambda row: extent(row).y0):
        if not runs or not _is_bridged(extent(runs[-1][-1]), extent(row), sheet):
            runs.append([])
        runs[-1].append(row)
    for run in runs:
        wide = [index for index, row in enumerate(run) if _has_columns(row)]
        if wide:
            yield [part for row in run[wide[0] : wide[-1] + 1] for part in row]


def _has_columns(row: list[Part]) -> bool:
    return len(spans((part.fragment.box.x0, part.fragment.box.x1) for part in row)) > 1


def _is_tabular(parts: list[Part]) -> bool:
    rows = lines(parts, lambda part: part.fragment.box)
    if parts[0].passage.supplied:
        rows = [list(row) for _, row in groupby(parts, lambda part: part.fragment.entry.row)]
    counts = Counter(len(row) for row in rows if _has_columns(row))
    return counts.total() >= 2 and 2 * counts.total() >= len(rows)


def _continues(table: list[Part], piece: list[Part], everything: list[Part], sheet: Sheet) -> bool:
    if piece[0].passage.answer in {part.passage.answer for part in table} and not extent(table).holds(extent(piece)):
        return _claimed(table).holds(extent(piece)) and piece[0].passage.box == table[0].passage.box is not None
    upper, lower = extent(table), extent(piece)
    if _claimed(table).holds(lower) or upper.overlaps(lower):
        return True
    if upper.x_overlap(lower) <= 0:
        return False
    gap = Box(max(upper.x0, lower.x0), upper.y1, min(upper.x1, lower.x1), lower.y0)
    parted = any(gap.holds(part.fragment.box) for part in everything)
    return not parted and _is_bridged(upper, lower, sheet) and _shares_columns(table, piece)


def _is_bridged(upper: Box, lower: Box, sheet: Sheet) -> bool:
    """Whether the space between is a row gap, or evenly ruled blank rows."""
    if lower.y0 - upper.y1 <= WIDEST_GAP * sheet.glyph:
        return True
    ys = sorted(r.cy for r in sheet.rules.horizontal if upper.y1 <= r.cy <= lower.y0 and r.x_overlap(upper) > 0)
    steps = [b - a for a, b in pairwise(ys) if b - a > sheet.glyph]
    if not steps or max(steps) > min(WIDEST_ROW * sheet.glyph, 1.3 * min(steps)):
        return False
    return max(ys[0] - upper.y1, lower.y0 - ys[-1]) < max(steps)


def _shares_columns(table: list[Part], piece: list[Part]) -> bool:
    """Whether the gaps between columns survive putting the two together."""

    def columns(parts: list[Part]) -> int:
        boxes = [part.fragment.box for part in parts if part.fragment.entry.col_span == 1]
        return len(spans((box.x0, box.x1) for box in boxes))

    return columns(table + piece) >= max(columns(table), columns(piece))
