"""How much blank and filler an image really holds: what a true answer may repeat without words."""

from dataclasses import dataclass
from itertools import pairwise

from layout.answers.images.pieces import PagePiece
from layout.boxes import Box, group_into_lines, merge_intervals, nearby_groups
from layout.page.grids import blank_rows
from layout.page.rendered import RenderedPage

TALL_COLUMN = 10.0  # glyphs
TIGHTEST_ROW = 2.2  # glyphs


@dataclass(frozen=True)
class BlankBudget:
    blank_rows: int  # one after another
    columns: int
    leaders: int
    dots: int  # in the longest leader
    dashes: float  # that the longest rule could be written with


def measure(rendered: RenderedPage, piece: PagePiece) -> BlankBudget:
    rules = [rule for rule in rendered.rules.horizontal if rule.overlaps(piece.region)]
    dots = [leader.dots for leader in rendered.leaders if leader.box.overlaps(piece.region)]
    return BlankBudget(
        blank_rows=max(_longest_blank_run(rules, piece, rendered.glyph), _room_between_uprights(rendered, piece)),
        columns=_most_columns(rendered, piece),
        leaders=len(dots),
        dots=max(dots, default=0),
        dashes=2 * max((rule.width for rule in rules), default=0) / rendered.glyph,
    )


def _longest_blank_run(rules: list[Box], piece: PagePiece, glyph: float) -> int:
    bands = blank_rows(rules, [word.box for word in piece.words if not word.mark], glyph)
    runs = nearby_groups([band.grown(-1, glyph / 2) for band in bands])
    return max((len({round(bands[index].cy / glyph) for index in run}) for run in runs), default=0)


def _room_between_uprights(rendered: RenderedPage, piece: PagePiece) -> int:
    """The blank rows that would fit in a ledger that rules its columns and not its rows."""
    things = merge_intervals(box[1::2] for box in (*(word.box for word in piece.words), *rendered.rules.horizontal))
    gaps = [0.0]
    for rule in rendered.rules.vertical:
        if rule.height > TALL_COLUMN * rendered.glyph and rule.overlaps(piece.region):
            filled = [(a, b) for a, b in things if a < rule.y1 + rendered.glyph and b > rule.y0 - rendered.glyph]
            gaps += [below - above for (_, above), (below, _) in pairwise(filled)]
    return int(max(gaps) / (TIGHTEST_ROW * rendered.glyph))


def _most_columns(rendered: RenderedPage, piece: PagePiece) -> int:
    written = max(
        (len({w.phrase for w in line}) for line in group_into_lines(piece.words, lambda word: word.box)), default=0
    )
    uprights = [rule for rule in rendered.rules.vertical if rule.overlaps(piece.region)]
    ruled = max((sum(other.y0 <= rule.cy <= other.y1 for other in uprights) for rule in uprights), default=0)
    return max(written, ruled)
