"""How a page's tables were found, for the overlay: a few of the regions and grids that were tried."""

from itertools import islice

from layout.boxes import Box
from layout.page.frame import Frame
from layout.result import BBox, Proposal
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.selection import Search

MOST_REGIONS = 12
MOST_RIVALS = 2  # for each chosen grid, and of those that share no word with one
RIVAL = 0.5  # the share of words in common


def table_regions(search: Search, frame: Frame) -> list[BBox]:
    """The largest, without those that lie inside another."""
    kept: list[Box] = []
    for box in sorted(search.regions, key=lambda box: -box.area):
        if len(kept) < MOST_REGIONS and not any(other.clipped(box).area > 0.9 * box.area for other in kept):
            kept.append(box)
    return [frame.place(box) for box in kept]


def proposals(search: Search, frame: Frame) -> list[Proposal]:
    apart = (one for one in search.ranking.tables if not any(one.overlap(table) for table in search.chosen))
    shown = list(islice(search.ranking.best_first(apart), MOST_RIVALS))
    for table in search.chosen:
        shown += [table, *islice(search.rivals(table, RIVAL), MOST_RIVALS)]
    return [
        Proposal(
            source=table.source,
            bbox=frame.place(table.frame),
            score=round(table.score, 2),
            chosen=table in search.chosen,
            columns=_columns(table, frame),
        )
        for table in sorted(dict.fromkeys(shown), key=lambda table: -table.score)
    ]


def _columns(table: Candidate, frame: Frame) -> list[float]:
    """None on a page that is shown sideways, where they run across."""
    starts: dict[int, float] = {}
    for slot, box in table.boxes.items():
        if slot.col and slot.col_span == 1:
            starts[slot.col] = min(box.x0 - 2, starts.get(slot.col, box.x0))
    xs = sorted(table.grid.xs[1:-1] if table.grid else starts.values())
    lines = (Box(*frame.place(table.box._replace(x0=x, x1=x))) for x in xs)
    return [round(line.cx, 1) for line in lines if line.width < line.height]
