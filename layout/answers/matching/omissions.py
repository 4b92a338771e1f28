"""Whether what a model left unread is worth another request. Lengths are in glyphs."""

from collections.abc import Collection, Sequence

from layout.boxes import hull, lines, touching
from layout.page.rendered import RenderedPage, Word

MARGIN = 0.15  # of the page's height, in which running heads and feet stand
MOST_FURNITURE = 40  # words in one margin
FEW = 3  # words that are strays on any page
STRAY_SHARE = 0.1  # of the page's words
REGION_LINES, REGION_WORDS = 3, 12  # so many unread together are a region that was left out
NEAR = (8.0, 1.8)  # between its words, and between its lines


def furniture(rendered: RenderedPage, unread: Collection[Word]) -> set[Word]:
    """The unread words in the top and bottom margins, beyond all that was read."""
    read = [word.box for word in rendered.words if not word.mark and word not in unread]
    if not read:
        return set()
    body, page = hull(read), rendered.box
    head = [word for word in unread if word.box.cy < min(body.y0, MARGIN * page.height)]
    foot = [word for word in unread if word.box.cy > max(body.y1, (1 - MARGIN) * page.height)]
    return {word for part in (head, foot) if len(part) <= MOST_FURNITURE for word in part}


def are_strays(rendered: RenderedPage, unread: Sequence[Word]) -> bool:
    """Whether they are few and scattered, and the text layer or OCR has each."""
    margins = furniture(rendered, set(unread))
    rest = [word for word in unread if word not in margins]
    if any(not word.text or word.unsure for word in unread) or any(word.is_debris for word in rest):
        return False
    if len(rest) > max(FEW, STRAY_SHARE * sum(not word.mark for word in rendered.words)):
        return False
    groups = touching([word.box for word in rest], NEAR[0] * rendered.glyph, NEAR[1] * rendered.glyph)
    return not any(
        len(one) >= REGION_WORDS and len(lines(one, lambda n: rest[n].box)) >= REGION_LINES for one in groups
    )
