"""Finds the regions where tables may be. A region is some consecutive lines of a lane."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from layout.boxes import Box, bounding_box
from layout.page.lines import Line
from layout.page.rendered import Word
from layout.structure.tables.features.lines import MARGIN
from layout.structure.tables.lanes import Lane, Lanes
from layout.structure.tables.page_index import PageIndex
from layout.structure.tables.panels import panels

MIN_MARGIN_GAP = 3  # font sizes

# In glyph heights.
MIN_RULE_LENGTH = 6
MAX_END_OFFSET = 1.2  # between the ends of two rules of one table, both sides together
MAX_DOUBLE_RULE_GAP = 0.6
MAX_BLANK_HEIGHT = 10  # between two rules of one table


class Region(NamedTuple):
    lane: Lane
    extent: range

    @property
    def lines(self) -> Sequence[Line]:
        return self.lane.lines[self.extent.start : self.extent.stop]

    @property
    def box(self) -> Box:
        return bounding_box(line.box for line in self.lines)


def cut_lanes(lanes: Lanes, boxes: Sequence[Box]) -> list[Region]:
    """Cuts lanes for `boxes`, between rules and beside gutters, and returns the regions that the first two enclose."""
    enclosed = [(lanes.around(box), box) for box in (*boxes, *_between_rules(lanes.page))]
    for panel in panels(lanes.page.gutters):
        lanes.around(panel)
    return [Region(lane, lane.level_with(box)) for lane, box in enclosed]


def regions(lanes: Lanes, boxes: Sequence[Box]) -> list[Region]:
    """Returns the regions: in `boxes`, where a source saw a table; between rules; and where lines' roles show one."""
    found, breadth = cut_lanes(lanes, boxes), lanes.page.breadth
    found += [Region(lane, extent) for lane in lanes.all if len(lane.lines) > 1 for extent in lane.extents()]
    found = [region for region in found if region.lane.table_share(region.extent) > breadth.min_table_share]
    # A lane may have cut a table, so its first region from each line is tried across the page too.
    whole = lanes.whole_page
    best = {(region.lane, region.extent.start): region for region in reversed(found)}
    widened = [Region(whole, whole.level_with(region.box)) for region in best.values()]
    found += [region for region in widened if whole.table_share(region.extent) > breadth.min_widened_share]
    distinct: dict[frozenset[Word], Region] = {}
    for region in (_without_running_text(region, lanes.page.rendered.box) for region in found):
        if len(lines := region.lines) > 1 and any(len(line.chunks) > 1 for line in lines):
            distinct.setdefault(frozenset([word for line in lines for word in line.words]), region)
    return list(distinct.values())


def _without_running_text(region: Region, page: Box) -> Region:
    """Leaves out a lone text that is set apart in the page's top or bottom margin, as a page's header or number is."""

    def is_apart(line: Line, other: Line) -> bool:
        is_in_margin = min(line.middle, page.y1 - line.middle) < MARGIN * page.height
        return is_in_margin and len(line.chunks) == 1 and abs(line.middle - other.middle) > MIN_MARGIN_GAP * line.size

    if len(lines := region.lines) < 3:
        return region
    start, stop = region.extent.start + is_apart(*lines[:2]), region.extent.stop - is_apart(lines[-1], lines[-2])
    return Region(region.lane, range(start, stop))


def _between_rules(page: PageIndex) -> Iterator[Box]:
    """Yields the boxes in which rules of one length have rows between them."""
    double_gap = MAX_DOUBLE_RULE_GAP * page.glyph
    for stack in _rule_stacks(page):
        bands = [Box(a.x0, a.cy, a.x1, b.cy) for a, b in pairwise(stack) if b.cy - a.cy > double_gap]
        run: list[Box] = []
        for band in bands:
            lines = page.lines_in(band)
            is_blank = not lines and band.height < MAX_BLANK_HEIGHT * page.glyph
            is_title = len(lines) == 1 and not lines[0].is_prose
            if any(len(line.chunks) > 1 and not line.is_prose for line in lines) or (run and (is_blank or is_title)):
                run.append(band)
            elif run:
                yield bounding_box(run)
                run = []
        if run:
            yield bounding_box(run)


def _rule_stacks(page: PageIndex) -> list[list[Box]]:
    """Groups the horizontal rules that have the same ends, each group from the top."""
    stacks: list[list[Box]] = []
    for rule in page.rules_in(page.rendered.box):
        if rule.width <= MIN_RULE_LENGTH * page.glyph:
            continue
        for stack in reversed(stacks):
            if abs(stack[-1].x0 - rule.x0) + abs(stack[-1].x1 - rule.x1) < MAX_END_OFFSET * page.glyph:
                stack.append(rule)
                break
        else:
            stacks.append([rule])
    return stacks
