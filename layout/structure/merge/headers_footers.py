"""Finds headers, footers and page numbers on one page, by their place and font."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from layout.boxes import Box, bounding_box, merge_intervals
from layout.page.rendered import RenderedPage
from layout.structure.merge.drafts import Draft, DraftText, median_size
from layout.text.money import mentions_money
from layout.text.vocabulary import phrase_pattern

MARGIN, MAX_MARGIN = 0.1, 0.16  # of the page: where they are looked for, and where a layout model is believed
MIN_CLEARANCE = 0.9  # times its font size, between it and the body
MAX_SIZE, MAX_LONG_SIZE = 1.1, 0.95  # times the page's median font size: of any of them, and of a long one
MIN_PARAGRAPH_WORDS, MAX_WORDS = 30, 20  # the second for those that are not in smaller type
_RUNNING_KINDS = ("text", "furniture", "heading")
_NUMBER = r"(?:\d{1,4}|[ivxlc]{1,6})"
_PAGE = phrase_pattern("page").replace(r"\.", "") + r"\.? ?"  # an abbreviation's point is optional
_PAGE_NUMBER = re.compile(rf"\W*(?:{_PAGE})?{_NUMBER}(?: ?(?:{phrase_pattern('page_count')}|/) ?\d+)?\W*", re.I)


def mark_headers_and_footers(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Marks the headers and footers as `furniture`, sparing letterheads and amounts, since chunks omit that kind."""
    found = _headers_and_footers(drafts, rendered.box, median_size(rendered.words))

    def with_kind(draft: DraftText) -> DraftText:
        if draft in found:
            return replace(draft, kind="furniture")
        return replace(draft, kind="text") if draft.fragment and draft.kind == "furniture" else draft

    return [with_kind(draft) if isinstance(draft, DraftText) else draft for draft in drafts]


def _headers_and_footers(drafts: Sequence[Draft], page: Box, usual: float) -> set[DraftText]:
    texts = [draft for draft in drafts if isinstance(draft, DraftText) and draft.fragment]
    is_prose = any(len(draft.words) > MIN_PARAGRAPH_WORDS for draft in texts)
    numbers = {draft for draft in texts if draft.words[0].in_margin}
    found = numbers | {draft for draft in texts if _is_turned_in_margin(draft, page)}
    body = [draft for draft in drafts if draft not in found and (not isinstance(draft, DraftText) or draft.fragment)]
    for band in _outer_bands(body, page, 1) + _outer_bands(body, page, -1):
        found |= _running_text(band, usual, is_prose)
    found |= {draft for draft in texts if draft.kind == "furniture" and is_in_margin(draft.box, page, MAX_MARGIN)}
    short = {draft for draft in found if _is_short(draft) and not _is_body(draft, found)}
    return short | numbers | {draft for draft in found if draft.size <= MAX_LONG_SIZE * usual}


def _is_body(draft: DraftText, others: set[DraftText]) -> bool:
    """Returns whether a line reads as a sentence and has no page number beside it, as a page's first or last may."""
    texts = [word.text for word in draft.words]
    is_worded = 2 * sum(text.islower() and text.strip(".,;").isalpha() for text in texts) > len(texts) > 1
    beside = (other.fragment.text for other in others if other.fragment and other.box.y_overlap(draft.box) > 0)
    return is_worded and not any(map(_PAGE_NUMBER.fullmatch, beside))


def _is_short(draft: DraftText) -> bool:
    """Returns whether a text is short enough for a header or footer. Sentences may be body, so must be shorter."""
    is_paragraph = draft.box.height > 1.5 * draft.size and draft.words[-1].text.endswith(".")  # of two lines or more
    return len(draft.words) <= (MAX_WORDS / 2 if is_paragraph else MAX_WORDS)


def _running_text(band: list[DraftText], usual: float, is_prose: bool) -> set[DraftText]:
    """Returns a band's page numbers, and its small print if that is beside them or on a page of prose."""
    texts = {draft: draft.fragment.text for draft in band if draft.fragment}
    small = {draft for draft in texts if draft.size <= MAX_SIZE * usual and draft.kind in _RUNNING_KINDS}
    numbers = {draft for draft, text in texts.items() if _PAGE_NUMBER.fullmatch(text)}
    is_running = (is_prose or numbers) and not any(draft.kind == "heading" for draft in small - numbers)
    return numbers | {draft for draft in small if is_running and not mentions_money(texts[draft])}


def _outer_bands(drafts: Sequence[Draft], page: Box, direction: int) -> list[list[DraftText]]:
    """Returns the lines in the top margin if `direction` is 1, or else the bottom, as far as the last clear gap."""
    levels = merge_intervals(draft.box[1::2] for draft in drafts)[::direction]
    bands: list[list[DraftText]] = []
    clear = 0
    for (top, bottom), following in pairwise(levels):
        inside = [draft for draft in drafts if top <= draft.box.cy <= bottom]
        texts = [draft for draft in inside if isinstance(draft, DraftText)]
        if len(texts) < len(inside) or not is_in_margin(bounding_box(draft.box for draft in texts), page, MARGIN):
            break
        bands.append(texts)
        gap = following[0] - bottom if direction > 0 else top - following[1]
        clear = len(bands) if gap > MIN_CLEARANCE * max(draft.size for draft in texts) else clear
    return bands[:clear]


def is_in_margin(box: Box, page: Box, share: float) -> bool:
    """Returns whether a box lies within `share` of the page's height from its top or bottom."""
    return box.y1 < share * page.height or box.y0 > (1 - share) * page.height


def _is_turned_in_margin(draft: DraftText, page: Box) -> bool:
    """Returns whether a text runs sideways in the left or right margin, as an archive's stamp does."""
    is_aside = draft.box.x1 < MARGIN * page.width or draft.box.x0 > (1 - MARGIN) * page.width
    return is_aside and all(word.angle % 180 and not word.style.vertical for word in draft.words)
