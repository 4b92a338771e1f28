"""The signs in a candidate's header: whether it has one, and nothing else is in it."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from layout.page.grids import Slot
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.features.measures import faults
from layout.structure.tables.header import is_bold

RULED_OFF = 0.8  # of the table's width
LOOSE_PITCH = 1.5  # between a header's lines, in the size of the type
TALL = 3  # from its first line to its last, in the size of the type


def of_header(table: Candidate) -> dict[str, float]:
    head = table.head
    lines = [line for slot in head for line in table.contents[slot].lines]
    levels = sorted({round(line.middle) for line in lines})
    size = median([line.size for line in lines] or [1])
    top_row = next(iter(table.rows.values()))
    return {
        "headed": _headed(table) if table.columns else float(bool(head)),
        "headless": 0 if head else _headless(table),
        "head_set_off": _set_off(table, head, levels[-1]) if head else 0.0,
        "head_fused": _fused(table, head),
        "head_values": faults([table.contents[slot].has_value_or_key for slot in head]),
        "head_loose": _loose(table, levels, size),
        "long_header": min(1, max(0, (levels[-1] - levels[0]) / size - TALL) / 4) if head else 0,
        "bare_top": float(len(top_row) == 1 and (top_row[0].col == 0 or not head)),
    }


def _headed(table: Candidate) -> float:
    """The share of its columns that have a heading."""
    return len(table.headed_columns & table.columns.keys()) / len(table.columns)


def _headless(table: Candidate) -> float:
    """How much a header is missed: not over one column of numbers, and fully over three."""
    return min(1, max(0, len(table.numeric_columns - {0}) - 1) / 2)


def _set_off(table: Candidate, head: Sequence[Slot], last_level: float) -> float:
    """Half for a rule under the header, and half for its being bold where the body is not."""
    body_level = min([cell.top for cell in table.body.values()])
    is_ruled_off = table.page.ruled_share(table.box, last_level, body_level) > RULED_OFF
    is_bolder = is_bold(table, head) and not is_bold(table, table.body)
    return (is_ruled_off + is_bolder) / 2


def _fused(table: Candidate, head: Sequence[Slot]) -> float:
    """Headings with gaps. Between rules one may be justified, so they count only if the cells under it have gaps."""
    if not table.grid:
        return faults([table.contents[slot].is_fused for slot in head])
    gapped = {slot.col for slot, cell in table.body.items() if cell.is_fused}
    return faults([slot.col in gapped and table.contents[slot].is_fused for slot in head])


def _loose(table: Candidate, levels: Sequence[int], size: float) -> float:
    """How far apart the header's lines are, where no rule parts them."""
    pitches = (y1 - y0 for y0, y1 in pairwise(levels) if not table.page.rules_in(table.box.between(y0, y1)))
    widest = max(pitches, default=0)
    return min(1, widest / size - LOOSE_PITCH) if widest > LOOSE_PITCH * size else 0
