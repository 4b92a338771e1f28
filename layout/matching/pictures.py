"""Whether to believe the model when it calls a region a picture, and so excuses the writing in it."""

import numpy as np

from layout.boxes import Box
from layout.page.grids import Grid
from layout.page.ink import FAINTEST_INK
from layout.page.sheet import Sheet, Word

LOGO_WORDS = 12
LOGO_AREA = 0.03  # of the page
LETTERHEAD = 0.12  # of the page's height, at the top and at the foot
DENSEST = 0.22  # the share of a picture that words may cover: more is prose or a table
LEAST_DRAWING = 0.02  # the share that must be neither paper, writing nor rules


def is_picture(box: Box, sheet: Sheet, grids: list[Grid]) -> bool:
    words = [word for word in sheet.words if box.holds(word.box)]
    legible = [word for word in words if len(word.text) > 1 and not word.mark]
    drawn = any(box.holds(art) or art.holds(box) for art in sheet.art) or _drawing(box, sheet) > LEAST_DRAWING
    if box.area < LOGO_AREA * sheet.box.area:
        return (drawn or bool(words)) and _holds_only_a_logo(
            box, [w for w in words if w.text and not w.mark], drawn, sheet
        )
    tabled = [word for word in legible if any(grid.is_regular and grid.box.holds(word.box) for grid in grids)]
    return drawn and 2 * len(tabled) <= len(legible) and sum(word.box.area for word in legible) < DENSEST * box.area


def _holds_only_a_logo(box: Box, words: list[Word], drawn: bool, sheet: Sheet) -> bool:
    """A small picture may excuse a name in a letterhead, and never a number or a word in the body."""
    in_margin = min(box.cy, sheet.box.height - box.cy) < LETTERHEAD * sheet.box.height
    typed = any(word.witness == "text_layer" or any(map(str.isdigit, word.text)) for word in words)
    return not words or (drawn and in_margin and not typed and len(words) <= LOGO_WORDS)


def _drawing(box: Box, sheet: Sheet) -> float:
    paper = np.percentile(sheet.image[::16, ::16], 80)
    marked = sheet.image[box.pixels].min(axis=2) < paper - FAINTEST_INK
    for other in (*(word.box for word in sheet.words if word.text), *sheet.rules.horizontal, *sheet.rules.vertical):
        if other.overlaps(box):
            marked[
                Box(other.x0 - box.x0, other.y0 - box.y0, other.x1 - box.x0, other.y1 - box.y0).grown(3, 3).pixels
            ] = False
    return float(marked.mean()) if marked.size else 0
