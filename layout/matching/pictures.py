"""Whether to believe the model when it calls a region a picture, and so excuses the writing in it."""

from layout.boxes import Box
from layout.page.grids import Grid
from layout.page.sheet import Sheet

LOGO_WORDS = 6
LOGO_AREA = 0.03  # of the page
DENSEST = 0.22  # the share under words: charts reach 0.15, and prose starts at 0.35


def is_picture(box: Box, sheet: Sheet, grids: list[Grid]) -> bool:
    words = [word for word in sheet.words if box.holds(word.box) and not word.mark]
    legible = [word for word in words if len(word.text) > 1]
    lines = [rule for rule in (*sheet.rules.horizontal, *sheet.rules.vertical) if box.holds(rule)]
    drawn = bool(lines) or any(box.overlaps(art) for art in sheet.art)
    if not box.area or not (drawn or any(box.holds(word.box) for word in sheet.words)):
        return False
    if not legible and (drawn or box.area < LOGO_AREA * sheet.box.area):
        return True
    tabled = [word for word in legible if any(grid.is_regular and grid.box.holds(word.box) for grid in grids)]
    if 2 * len(tabled) > len(legible):
        return False
    if len(legible) <= LOGO_WORDS and box.area < LOGO_AREA * sheet.box.area:
        return True
    return drawn and sum(word.box.area for word in legible) < DENSEST * box.area
