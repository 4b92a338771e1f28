"""Decides whether what a model left unread is worth another request. Lengths are in glyph heights."""

from collections.abc import Collection, Sequence

from layout.boxes import bounding_box, group_into_lines, nearby_groups
from layout.page.rendered import RenderedPage, Word

MARGIN = 0.15  # of the page's height, in which headers and footers lie
MAX_MARGIN_WORDS = 40  # in a header or a footer
FEW_WORDS = 3  # so few are a minor omission on any page
MAX_MINOR_SHARE = 0.1  # of the page's words
MIN_REGION_LINES, MIN_REGION_WORDS = 3, 12  # so many unread together are a region that was left out
REGION_GAPS = (8.0, 1.8)  # between its words, and between its lines


def header_footer_words(rendered: RenderedPage, unread: Collection[Word]) -> set[Word]:
    """Returns the unread words in the top and bottom margins, beyond all that was read."""
    read = [word.box for word in rendered.words if not word.mark and word not in unread]
    if not read:
        return set()
    body, page = bounding_box(read), rendered.box
    head = [word for word in unread if word.box.cy < min(body.y0, MARGIN * page.height)]
    foot = [word for word in unread if word.box.cy > max(body.y1, (1 - MARGIN) * page.height)]
    return {word for part in (head, foot) if len(part) <= MAX_MARGIN_WORDS for word in part}


def are_minor_omissions(rendered: RenderedPage, unread: Sequence[Word]) -> bool:
    """Returns whether the unread words are few and scattered, and the text layer or OCR has each."""
    margins = header_footer_words(rendered, set(unread))
    rest = [word for word in unread if word not in margins]
    if any(not word.text or word.unsure for word in unread) or any(word.is_illegible for word in rest):
        return False
    if len(rest) > max(FEW_WORDS, MAX_MINOR_SHARE * sum(not word.mark for word in rendered.words)):
        return False
    groups = nearby_groups(
        [word.box for word in rest], REGION_GAPS[0] * rendered.glyph, REGION_GAPS[1] * rendered.glyph
    )
    large = (group for group in groups if len(group) >= MIN_REGION_WORDS)
    return all(len(group_into_lines(group, lambda n: rest[n].box)) < MIN_REGION_LINES for group in large)
