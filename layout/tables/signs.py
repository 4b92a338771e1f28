"""What speaks for and against a candidate. Each sign is from 0 to 1, and `weights.json` says what it is worth."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from layout.boxes import Box, lines
from layout.page.grids import Slot
from layout.page.sheet import Word

share_explained = lambda *a: 0
from layout.tables.candidate import Candidate, Page
from layout.tables.lines import Chunk, chunks_of
from layout.tables.panels import PROSE
from layout.text.kinds import kind_of

# A sign's weight has the sign that is given here, whatever the fit would prefer.
FOR = (
    "rows", "columns", "figures", "one_kind", "aligned", "filled", "headed", "framed", "ruled_cells", "ruled_rows",
    "agreement", "in_table_zone", "sums", "even_rows",
)  # fmt: skip
AGAINST = (
    "fused", "stacked", "cut", "rule_in_cell", "upright_in_cell", "orphans", "loose_joins", "prose", "overlapping",
    "header_in_body", "bare_top", "bare_foot", "goes_on_above", "goes_on_below", "goes_on_aside", "intruders", "gap",
    "sparse_columns", "unrelated_sides", "in_other_zone", "spanning", "long_header", "list", "split_rows", "labels", "tiny",
)  # fmt: skip


def signs_of(table: Candidate, others: Sequence[Candidate], page: Page) -> dict[str, float]:
    parts = {slot: _lines(words) for slot, words in table.cells.items()}
    agreement = max((table.agreement(other) for other in others if other.source != table.source), default=0)
    return (
        _of_cells(table, parts, page) | _of_columns(table, page) | _of_rows(table, parts, page) | _of_surroundings(table, page)
        | {"agreement": agreement**2}
    )  # fmt: skip


def _share(values: Iterable[bool | float]) -> float:
    """The root of it, so that one fault in a large table still counts."""
    found = list(values)
    return math.sqrt(sum(found) / len(found)) if found else 0.0


def _lines(words: list[Word]) -> list[list[Word]]:
    if len({word.phrase for word in words}) == 1:
        return [words]
    return lines(words, lambda word: word.box.grown(0, max(0, word.style.size / 2 - word.box.height) / 2))


def _of_cells(table: Candidate, parts: dict[Slot, list[list[Word]]], page: Page) -> dict[str, float]:
    body = [slot for slot in table.cells if slot.row >= table.header_rows] or list(table.cells)
    chunks = {slot: [[c for c in chunks_of(line) if not all(w.mark for w in c.words)] if len(line) > 1 else [line] for line in found] for slot, found in parts.items()}
    figures = {slot: sum(kind_of(" ".join(w.text for w in line)) == "number" for line in parts[slot]) for slot in body}
    tall = [slot for slot in table.cells if len(parts[slot]) > 1]
    uprights = [rule for rule in page.sheet.rules.vertical if rule.overlaps(table.box)]
    pairs = [(a, b) for chunk in page.chunks_in(table.box) for a, b in pairwise(chunk.words) if a in table.places and b in table.places]
    cuts = sum(table.places[a] != table.places[b] and kind_of(b.text) != "number" for a, b in pairs)
    words = sum(len(line) for found in parts.values() for line in found if len(line) >= PROSE)
    return {
        "figures": _share(kind_of(table.texts[slot]) in ("number", "date") for slot in body),
        "fused": _share(any(len(line) > 1 for line in chunks[slot]) for slot in table.cells),
        "stacked": _share(figures[slot] > 1 for slot in body),
        "cut": math.sqrt(min(1, cuts / len(table.cells))),
        "rule_in_cell": _share([slot in tall and page.ruled_share(table.boxes[slot].grown(0, -page.glyph / 2)) > 0.9 for slot in table.cells]),
        "upright_in_cell": _share(any(rule.overlaps(box.grown(-page.glyph, -box.height / 3)) for rule in uprights) for box in table.boxes.values()),
        "prose": words / len(table.places),
        "spanning": _share(slot.col_span > 1 for slot in body),
        "tiny": 1 / len(table.cells) ** 0.5,
    }


def _of_columns(table: Candidate, page: Page) -> dict[str, float]:
    columns: dict[int, list[Slot]] = defaultdict(list)
    for slot in table.cells:
        if slot.row >= table.header_rows and slot.col_span == 1:
            columns[slot.col].append(slot)
    count, rows = max(1, sum(map(len, columns.values()))), max(1, sum(row >= table.header_rows for row in table.rows))
    kinds = {col: Counter(kind_of(table.texts[slot]) for slot in slots) for col, slots in columns.items()}
    pure = sum(max(found.values()) + found["blank"] * (found.most_common(1)[0][0] != "blank") for found in kinds.values())
    aligned = sum(_most_aligned([table.boxes[slot] for slot in slots], page.glyph) for slots in columns.values())
    headed = {col for slot in table.cells if slot.row < table.header_rows for col in range(slot.col, slot.col + slot.col_span)}
    extents = [(min(table.boxes[s].x0 for s in slots), max(table.boxes[s].x1 for s in slots)) for _, slots in sorted(columns.items())]
    sides = [({s.row for col, slots in columns.items() if col < at for s in slots}, {s.row for col, slots in columns.items() if col >= at for s in slots}) for at in sorted(columns)[2:-1]]
    first = [table.texts[slot] for slot in columns[min(columns)]] if columns else []
    restarts = [a for (a, x), (_, y) in pairwise(sorted(kinds.items())) if a > min(columns) and x["number"] > x["text"] and y["text"] > 2 * y["number"] and a < max(columns) - 1]
    return {
        "columns": 1 - 1 / max(1, len(columns.keys() | headed) - 1),
        "one_kind": pure / count,
        "aligned": aligned / count,
        "filled": 1 if table.grid else min(1, count / (rows * max(1, len(columns)))),
        "headed": len(headed & columns.keys()) / max(1, len(columns)),
        "overlapping": _share(a[1] > b[0] for a, b in pairwise(extents)),
        "sparse_columns": 0 if table.grid else _share(len(slots) < 0.3 * rows and col not in headed for col, slots in columns.items()),
        "unrelated_sides": 0 if table.grid else max((1 - len(a & b) / len(a | b) for a, b in sides), default=0) * (1 if restarts else 0.5),
        "list": float(len(columns) <= 2 and sum(len(text) < 5 for text in first) > 0.7 * len(first) and not kinds.get(max(columns, default=0), Counter())["number"]),
        "labels": _share(table.texts[slot].endswith(":") for slots in columns.values() for slot in slots),
    }


def _most_aligned(boxes: Sequence[Box], glyph: float) -> int:
    """How many of them share an edge, or a middle, with the next or the one before."""
    near = [min(abs(a.x0 - b.x0), abs(a.x1 - b.x1), abs(a.cx - b.cx)) < 0.4 * glyph for a, b in pairwise(boxes)]
    return sum(a or b for a, b in pairwise([False, *near, False])) if near else 1


def _of_rows(table: Candidate, parts: dict[Slot, list[list[Word]]], page: Page) -> dict[str, float]:
    rows = [slots for row, slots in table.rows.items() if row >= table.header_rows] or list(table.rows.values())
    plain = [[slot for slot in slots if slot.row_span == 1] or slots for slots in rows]
    bands = [(min(table.boxes[s].y0 for s in slots), max(table.boxes[s].y1 for s in slots)) for slots in plain]
    gaps = [b[0] - a[1] for a, b in pairwise(bands)]
    ruled = [page.ruled_share(table.box._replace(y0=a[1] - page.glyph / 3, y1=b[0] + page.glyph / 3)) > 0.5 for a, b in pairwise(bands)]
    usual, fullest = sorted(gaps)[len(gaps) // 2] if gaps else 0, max(map(len, rows))
    numbers = [{slot.col for slot in slots if kind_of(table.texts[slot]) == "number"} for slots in rows]
    numeric = {col for col, n in Counter(col for found in numbers for col in found).items() if 2 * n >= len(rows)}
    orphans = [
        not rule and gap < page.glyph and len(slots) < fullest and not found
        and (slots[0].col > 0 or table.texts[slots[0]][0].islower() or gap < usual - 0.25 * page.glyph)
        for slots, found, gap, rule in zip(rows[1:], numbers[1:], gaps, ruled, strict=True)
    ]  # fmt: skip
    split = [not rule and gap < page.glyph and not ({s.col for s in a if s.col > 0} & {s.col for s in b}) and (b[0].col > 0 or table.texts[b[0]][0].islower()) for (a, b), gap, rule in zip(pairwise(rows), gaps, ruled, strict=True)]
    joins = [(slot, a, b) for slots in rows for slot in slots for a, b in pairwise(parts[slot])]
    inner = [min(w.box.y0 for w in b) - max(w.box.y1 for w in a) for _, a, b in joins]
    loose = {slot.row for (slot, _, b), gap in zip(joins, inner, strict=True) if not b[0].text[:1].islower() and gap > usual - 0.2 * page.glyph}
    heads = [len(slots) > 1 and not found and 2 * sum(s.col in numeric and kind_of(table.texts[s]) == "text" for s in slots) > len(numeric) > 0 for slots, found in zip(rows, numbers, strict=True)]
    top, foot = (list(table.rows.values())[end] for end in (0, -1))
    width = max(slot.col + slot.col_span for slot in table.cells)
    texts = [[""] * width for _ in range(max(table.rows) + 1)]
    for slot, text in table.texts.items():
        texts[slot.row][slot.col] = text
    slots = table.grid.slots if table.grid else ()
    return {
        "rows": 1 - 1 / max(1, len(table.grid.ys) - 2 if table.grid else len(table.rows) - 1),
        "even_rows": sum(len(one) > fullest / 2 and len(one) > 1 for one in rows) / len(rows),
        "ruled_rows": sum(ruled) / max(1, len(ruled)),
        "ruled_cells": sum(slot.row_span == slot.col_span == 1 for slot in slots) / max(1, len(slots)),
        "orphans": _share(orphans),
        "split_rows": _share(split),
        "loose_joins": 0 if ruled and all(ruled) else math.sqrt(len(loose) / len(rows)),
        "header_in_body": min(1, sum(heads)),
        "long_header": min(1, max(0, table.header_rows - 2) / 3),
        "bare_top": float(len(top) == 1 and (top[0].col == 0 or not table.header_rows)),
        "bare_foot": float(len(foot) == 1 and kind_of(table.texts[foot[0]]) == "text"),
        "gap": 0 if table.grid else min(1, max(0, max(gaps, default=0) - usual - page.glyph) / (4 * page.glyph)),
        "sums": share_explained(texts, table.header_rows),
    }


def _of_surroundings(table: Candidate, page: Page) -> dict[str, float]:
    box, glyph = table.box, page.glyph
    frame = table.grid.box if table.grid else box
    inside = page.words_in(box)
    above, below = (Box(box.x0, y0, box.x1, y1) for y0, y1 in ((box.y0 - 4 * glyph, box.y0), (box.y1, box.y1 + 4 * glyph)))
    edges = [page.ruled_share(Box(box.x0, y - 1.5 * glyph * (y == frame.y0) - 2, box.x1, y + 1.5 * glyph * (y == frame.y1) + 2)) > 0.9 for y in (frame.y0, frame.y1)]
    aside = [c for c in page.chunks_in(box._replace(x0=0, x1=page.sheet.box.x1)) if c.words[0] not in table.places and len(c.words) < PROSE - 2]
    levels = [table.boxes[slots[0]] for slots in table.rows.values()]
    beside = sum(any(abs(chunk.box.y0 - level.y0) < 0.3 * glyph for chunk in aside) for level in levels[:40]) / len(levels[:40])
    is_cut_short = any(rule.x0 < frame.x0 - 4 * glyph or rule.x1 > frame.x1 + 4 * glyph for rule in page.rules_in(box.grown(0, glyph)))
    zones = {kind: [zone.box for zone in page.zones if (zone.kind == "table") == kind] for kind in (True, False)}
    shared = {kind: [other.clipped(box).area for other in boxes] for kind, boxes in zones.items()}
    return {
        "intruders": _share(word not in table.places for word in inside),
        "framed": sum(edges) / 2,
        "goes_on_above": _goes_on(table, page.lines_in(above)[-1:], glyph) * (0.4 if table.header_rows and edges[0] else 1),
        "goes_on_below": _goes_on(table, page.lines_in(below)[:1], glyph, True),
        "goes_on_aside": beside**2 * (1 if is_cut_short else 0.2 if any(edges) else 0.6),
        "in_table_zone": max((area / (box.area + other.area - area) for other, area in zip(zones[True], shared[True], strict=True)), default=0),
        "in_other_zone": min(1, sum(shared[False]) / max(1, box.area)),
    }


def _goes_on(table: Candidate, beyond: Sequence, glyph: float, needs_figures: bool = False) -> float:
    """How well the next line outside keeps to its columns."""
    chunks: list[Chunk] = [chunk for line in beyond for chunk in line.chunks if chunk.words[0] not in table.places]
    boxes = [box for slot, box in table.boxes.items() if slot.col > 0][:: max(1, len(table.boxes) // 200)]
    fitting = [c for c in chunks if any(min(abs(c.box.x0 - b.x0), abs(c.box.x1 - b.x1), abs(c.box.cx - b.cx)) < 0.5 * glyph for b in boxes)]
    has_figures = any(kind_of(text) == "number" for text in table.texts.values())
    if not fitting or (needs_figures and has_figures and not any(chunk.is_figure for chunk in fitting)):
        return 0
    return min(1, len(fitting) / max(1, len(chunks) - 1))
