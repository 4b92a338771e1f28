"""The signs in a candidate's own cells, columns, rows and header."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from layout.boxes import Box
from layout.page.grids import Slot
from layout.sums.witness import share_explained
from layout.tables.candidate import Candidate, Page
from layout.tables.header import is_bold
from layout.tables.lines import PROSE, Line, is_money, is_wide_space, sort_of

MOST_COMPARED = 60  # lines, cells or rows, of a long table


def faults(values: Iterable[bool | float]) -> float:
    """Half for there being any, and half for their share, so that one fault in a large table still counts."""
    found = list(values)
    return (1 - 0.4 ** sum(found) + math.sqrt(sum(found) / len(found))) / 2 if found else 0.0


def of_cells(table: Candidate, page: Page) -> dict[str, float]:
    body, lines, glyph = _body(table), table.lines, page.glyph
    uprights = [rule for rule in page.sheet.rules.vertical if rule.overlaps(table.box)]
    pairs = [pair for chunk in page.chunks_in(table.box) for pair in pairwise(chunk.words)]
    parted = [(a, b) for a, b in pairs if table.places.get(a) != table.places.get(b) and b.text[:1].isalpha()]
    prose = sum(len(c.words) for found in lines.values() for line in found for c in line.chunks if len(c.words) >= PROSE)
    return {
        "tiny": len(table.cells) ** -0.5,
        "figures": math.sqrt(sum(table.sorts[slot] in ("number", "date") for slot in body) / len(body)),
        "fused": faults(any(_is_fused(line, bool(table.grid)) for line in lines[slot]) for slot in body),
        "fused_figures": faults(_hides_a_figure(table, slot, page) for slot in body),
        "stacked": faults(sum(one.chunks[-1].is_amount for one in lines[slot]) > 1 for slot in body),
        "cut": min(1, math.sqrt(len(parted) / len(table.cells))),
        "upright_in_cell": faults(
            any(rule.overlaps(box.grown(-glyph, -box.height / 3)) for rule in uprights) for box in table.boxes.values()
        ),
        "prose": prose / len(table.places),
    }


def of_columns(table: Candidate, page: Page) -> dict[str, float]:
    columns = _columns(table)
    count, rows = max(1, sum(map(len, columns.values()))), len({slot.row for slot in _body(table)})
    numeric, headed = _numeric(table), _headed(table)
    boxes = [[table.boxes[slot] for slot in slots] for _, slots in sorted(columns.items())]
    first = [table.texts[slot] for slot in columns[min(columns)]] if columns else []
    sparse = [len(slots) < 0.3 * rows and col not in headed for col, slots in columns.items()]
    return {
        "aligned": sum(_most_aligned(column, page.glyph) for column in boxes) / count,
        "filled": 1 if table.grid else min(1, sum(len(slot.places) for slot in _body(table)) / (rows * max(1, len(headed | columns.keys())))),
        "mixed_kinds": faults(table.sorts[s] == "text" and len(table.texts[s]) > 8 for col in numeric for s in columns[col]),
        "overlapping": faults(max(box.x1 for box in a) > min(box.x0 for box in b) for a, b in pairwise(boxes)),
        "gutter_in_column": faults(_has_gutter([line for s in table.cells if s[1::2] == (col, 1) for line in table.lines[s]]) for col in columns),
        "sparse_columns": 0 if table.grid else faults(sparse),
        "list": float(len(columns) <= 2 and not numeric - {0} and sum(len(text) < 5 for text in first) > 0.7 * len(first)),
    }


def of_rows(table: Candidate, page: Page) -> dict[str, float]:
    rows, glyph, lines = [s for row, s in table.rows.items() if row >= table.header_rows] or [*table.rows.values()], page.glyph, table.lines
    plain = [[slot for slot in slots if slot.row_span == 1] or slots for slots in rows]
    firsts, lasts = ([pick(lines[slot][end].middle for slot in slots) for slots in plain] for pick, end in ((min, 0), (max, -1)))
    size = median(found[0].size for found in lines.values())
    pitches = [(b - a) / size for a, b in zip(lasts, firsts[1:], strict=False)]
    ruled = [page.ruled_share(table.box._replace(y0=a, y1=b)) > 0.5 for a, b in zip(lasts, firsts[1:], strict=False)]
    numeric, usual, fullest = _numeric(table), median(pitches or [1.2]), max(map(len, rows))
    values = [any(table.sorts[slot] == "number" for slot in slots if slot.col) for slots in rows]
    close = [not rule and pitch < 1.6 for pitch, rule in zip(pitches, ruled, strict=True)]
    goes_on = [slots[0].col > 0 or table.texts[slots[0]][0].islower() for slots in rows[1:]]
    is_banded = 3 * sum(ruled) > len(ruled) > 1
    loose = [
        any(
            (b.middle - a.middle) / size > max(0.93 * usual, 1.5 * is_banded) and not b.chunks[0].text[0].islower()
            for slot in slots
            for a, b in pairwise(lines[slot])
        )
        for slots in plain
    ]
    texts = [[""] * max(slot.col + 1 for slot in table.cells) for _ in range(max(table.rows) + 1)]
    for slot, text in table.texts.items():
        texts[slot.row][slot.col] = text
    ruled_slots = table.grid.slots if table.grid else ()
    return {
        "rows": 1 - 1 / max(1, len(table.grid.ys) - 2 if table.grid else len(table.rows) - 1),
        "ruled_cells": sum(slot.row_span == slot.col_span == 1 for slot in ruled_slots) / max(1, len(ruled_slots)),
        "orphans": faults(
            close[n] and len(slots) < fullest and (
                (goes_on[n] and not values[n]) if values[n + 1] else (goes_on[n] or pitches[n] < 0.9 * usual or is_banded)
            )
            for n, slots in enumerate(rows[1:])
        ),
        "split_rows": faults(
            is_close and (pitch < 0.85 or (carries and not {s.col for s in a if s.col} & {s.col for s in b}))
            for (a, b), is_close, carries, pitch in zip(pairwise(plain), close, goes_on, pitches, strict=True)
        ),
        "loose_joins": 0 if ruled and all(ruled) else faults(loose),
        "uneven_baselines": 0 if table.grid else sum(_is_uneven([lines[slot] for slot in slots], size) for slots in plain) / len(rows),
        "header_in_body": faults(
            len(slots) > 1 and not has and 2 * sum(s.col in numeric and table.sorts[s] == "text" and not is_money(table.texts[s]) for s in slots) > len(numeric) > 0
            for slots, has in zip(rows, values, strict=True)
        ),
        "odd_size": faults(max(lines[slot][0].size for slot in slots) > 1.2 * size for slots in table.rows.values()),
        "wide_text": faults(any(slot.col_span > 1 and len(table.cells[slot]) >= PROSE for slot in slots) for slots in rows),
        "gap": 0 if table.grid else min(1, max(0, max(pitches, default=0) - usual - 0.5) / 2.5),
        "sums": share_explained(texts, table.header_rows) if numeric else 0,
    }


def of_header(table: Candidate, page: Page) -> dict[str, float]:
    head, columns = [slot for slot in table.cells if slot.row < table.header_rows], _columns(table)
    lines, top, body = [line for slot in head for line in table.lines[slot]], next(iter(table.rows.values())), _body(table)
    middles = sorted({round(line.middle) for line in lines})
    size, first = median([line.size for line in lines] or [1]), min(table.lines[slot][0].middle for slot in body)
    steps = [(a, b) for a, b in pairwise(middles) if not page.rules_in(table.box._replace(y0=a, y1=b))]
    # Between rules, a heading may be justified. Its gaps then count only if the cells under it have them too.
    parted = {slot.col for slot in body if any(map(_is_fused, table.lines[slot]))}
    is_ruled_off = bool(head) and page.ruled_share(table.box._replace(y0=middles[-1], y1=first)) > 0.8
    return {
        "headed": len(_headed(table) & columns.keys()) / max(1, len(columns)) if columns else float(bool(head)),
        "headless": 0 if head else min(1, max(0, len(_numeric(table) - {0}) - 1) / 2),
        "head_set_off": (is_ruled_off + (bool(head) and is_bold(table, head) and not is_bold(table, body))) / 2,
        "head_fused": faults(any(map(_is_fused, table.lines[slot])) and (not table.grid or slot.col in parted) for slot in head),
        "head_values": faults(
            any(sort_of(w.text) == "date" or (len(w.text) > 4 and sort_of(w.text) == "number") or w.text.endswith(":") for w in table.cells[slot])
            for slot in head
        ),
        "head_loose": min(1, max(((b - a) / size - 1.5 for a, b in steps), default=0)) if steps and max(b - a for a, b in steps) > 1.5 * size else 0,
        "long_header": min(1, max(0, (middles[-1] - middles[0]) / size - 3) / 4) if head else 0,
        "bare_top": float(len(top) == 1 and (top[0].col == 0 or not head)),
    }


def _hides_a_figure(table: Candidate, slot: Slot, page: Page) -> bool:
    words = table.cells[slot]
    has_count = not table.grid and len(words) > 1 and not page.counts.isdisjoint(words)
    return has_count or any(sum(chunk.is_figure for chunk in line.chunks) > 1 for line in table.lines[slot])


def _is_fused(line: Line, is_numbered: bool = True) -> bool:
    """`is_numbered` if a short chunk before a label may be the number of a form's line."""
    chunks = [chunk for chunk in line.chunks if any(not word.mark for word in chunk.words)]
    return len(chunks) > 1 and not (is_numbered and len(chunks[0].text) < 4 and len(chunks[1].words) > 1)


def has_a_stray(table: Candidate) -> bool:
    """Whether a figure stands in another column than its own, as where a model skips a blank cell."""
    plain = defaultdict(list)
    for slot, box in table.boxes.items():
        if slot.col_span == 1:
            plain[slot.col].append(box)
    usual = {col: Box(*map(median, zip(*boxes, strict=True))) for col, boxes in plain.items()}
    return any(
        table.boxes[slot].x_overlap(usual[slot.col]) <= 0 < max(map(table.boxes[slot].x_overlap, usual.values()))
        for slot in table.cells
        if table.sorts[slot] == "number" and slot.col_span == 1
    )


def _has_gutter(lines: Sequence[Line]) -> bool:
    """Whether a gap that is wider than a space runs down most of a column."""
    lines = lines[:MOST_COMPARED]
    gaps = [
        (a.box.x1, b.box.x0)
        for line in lines
        for a, b in pairwise(word for chunk in line.chunks for word in chunk.words)
        if is_wide_space(a, b, line.size)
    ]
    return any(sum(x0 <= x + 1 < x1 for x0, x1 in gaps) >= max(2, 0.7 * len(lines)) for x, _ in gaps[:9])


def _is_uneven(cells: Sequence[Sequence[Line]], size: float) -> bool:
    """Whether a row's cells stand neither level at the top, nor at the foot, nor about one middle."""
    ways = ([f[0].middle for f in cells], [f[-1].middle for f in cells], [(f[0].middle + f[-1].middle) / 2 for f in cells])
    return all(max(levels) - min(levels) > 0.22 * size for levels in ways)


def _body(table: Candidate) -> list[Slot]:
    return [slot for slot in table.cells if slot.row >= table.header_rows] or list(table.cells)


def _columns(table: Candidate) -> dict[int, list[Slot]]:
    columns = defaultdict(list)
    for slot in sorted(table.cells):
        if slot.row >= table.header_rows and slot.col_span == 1:
            columns[slot.col].append(slot)
    return columns


def _numeric(table: Candidate) -> set[int]:
    sorts = {col: Counter(table.sorts[slot] for slot in slots) for col, slots in _columns(table).items()}
    return {col for col, found in sorts.items() if found["number"] > found["text"]}


def _headed(table: Candidate) -> set[int]:
    return {col for slot in table.cells if slot.row < table.header_rows for _, col in slot.places}


def _most_aligned(boxes: Sequence[Box], glyph: float) -> int:
    """How many of them share an edge, or a middle, with the next or the one before."""
    near = [min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx)) < 0.4 * glyph for a, b in pairwise(boxes)]
    return sum(a or b for a, b in pairwise([False, *near, False])) if near else 1
