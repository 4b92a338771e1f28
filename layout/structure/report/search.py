"""Reports a few of the regions and grids that were tried for a page's tables, for the overlay."""

from itertools import islice

from layout.boxes import Box
from layout.page.frame import Frame
from layout.result import BBox, Proposal
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.selection import TableSearch

MAX_REGIONS = 12
MAX_RIVALS = 2  # for each chosen grid, and of those that share no word with one
MAX_REGION_OVERLAP = 0.9  # the share of a region that may lie inside a larger one


def table_regions(search: TableSearch, frame: Frame) -> list[BBox]:
    """Returns the largest regions, without those that lie inside another."""
    kept: list[Box] = []
    for box in sorted(search.regions, key=lambda box: -box.area):
        is_inside = any(other.clipped(box).area > MAX_REGION_OVERLAP * box.area for other in kept)
        if len(kept) < MAX_REGIONS and not is_inside:
            kept.append(box)
    return [frame.place(box) for box in kept]


def proposals(search: TableSearch, frame: Frame) -> list[Proposal]:
    """Returns the chosen grids, their best rivals and the best grids elsewhere on the page, best first."""
    apart = (other for other in search.candidates if not any(other.overlap(table) for table in search.chosen))
    shown = list(islice(apart, MAX_RIVALS))
    for table in search.chosen:
        shown += [table, *search.rivals(table)[:MAX_RIVALS]]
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
    """Returns the x of each edge between two columns. A page that is shown sideways has none, since they run across."""
    starts: dict[int, float] = {}
    for slot, box in table.boxes.items():
        if slot.col and slot.col_span == 1:
            starts[slot.col] = min(box.x0 - 2, starts.get(slot.col, box.x0))
    xs = sorted(table.grid.xs[1:-1] if table.grid else starts.values())
    lines = (Box(*frame.place(table.box._replace(x0=x, x1=x))) for x in xs)
    return [round(line.cx, 1) for line in lines if line.width < line.height]
