"""Running heads, running feet and page numbers, as one page shows them by their place and type."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from layout.boxes import Box, hull, spans
from layout.page.rendered import RenderedPage
from layout.structure.merge.drafts import Draft, DraftText
from layout.structure.merge.element_types import usual_size
from layout.text.money import mentions_money

MARGIN, WIDE_MARGIN = 0.1, 0.16  # of the page: where furniture is looked for, and where a layout model's is believed
CLEARANCE = 0.9  # times its type's size, between it and the body
LARGEST, SMALLER = 1.1, 0.95  # times the page's usual type
PARAGRAPH, LONGEST = 30, 20  # words: of prose, and of furniture that is not in smaller type
_NUMBER = r"(?:\d{1,4}|[ivxlc]{1,6})"
_PAGE_NUMBER = re.compile(
    rf"\W*(?:(?:page|seite|p[aá]g(?:ina)?|p)\.? ?)?{_NUMBER}(?: ?(?:of|von|de|di|van|sur|/) ?\d+)?\W*", re.I
)


def with_furniture(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    """Chunks leave furniture out, so what may be a letterhead or an amount is not taken for it."""
    found = _furniture(drafts, rendered.box, usual_size(rendered.words))

    def with_kind(draft: DraftText) -> DraftText:
        if draft in found:
            return replace(draft, kind="furniture")
        return replace(draft, kind="text") if draft.fragment and draft.kind == "furniture" else draft

    return [with_kind(draft) if isinstance(draft, DraftText) else draft for draft in drafts]


def _furniture(drafts: Sequence[Draft], page: Box, usual: float) -> set[DraftText]:
    texts = [draft for draft in drafts if isinstance(draft, DraftText) and draft.fragment]
    is_prose = any(len(draft.words) > PARAGRAPH for draft in texts)
    found = {draft for draft in texts if _is_turned_in_margin(draft, page)}
    body = [draft for draft in drafts if draft not in found and (not isinstance(draft, DraftText) or draft.fragment)]
    for band in _outer_bands(body, page, 1) + _outer_bands(body, page, -1):
        found |= _running_text(band, usual, is_prose)
    found |= {one for one in texts if one.kind == "furniture" and is_in_margin(one.box, page, WIDE_MARGIN)}
    return {one for one in found if one.size <= SMALLER * usual or (_is_short(one) and not _is_body(one, found))}


def _is_body(draft: DraftText, others: set[DraftText]) -> bool:
    """A line that is worded as a sentence, with no page number beside it, may be the page's first or last."""
    texts = [word.text for word in draft.words]
    is_worded = 2 * sum(text.islower() and text.strip(".,;").isalpha() for text in texts) > len(texts) > 1
    beside = (one.fragment.text for one in others if one.fragment and one.box.y_overlap(draft.box) > 0)
    return is_worded and not any(map(_PAGE_NUMBER.fullmatch, beside))


def _is_short(draft: DraftText) -> bool:
    """Sentences that wrap may be the page's first or last paragraph, where an address or a title is not."""
    is_paragraph = draft.box.height > 1.5 * draft.size and draft.words[-1].text.endswith(".")
    return len(draft.words) <= (LONGEST / 2 if is_paragraph else LONGEST)


def _running_text(band: list[DraftText], usual: float, is_prose: bool) -> set[DraftText]:
    """A band's page numbers, and the small print beside them or over prose."""
    small = {one for one in band if one.size <= LARGEST * usual and one.kind in ("text", "furniture", "heading")}
    numbers = {one for one in band if one.fragment and _PAGE_NUMBER.fullmatch(one.fragment.text)}
    is_running = (is_prose or numbers) and not any(one.kind == "heading" for one in small - numbers)
    return numbers | {one for one in small if is_running and not _has_money(one)}


def _outer_bands(drafts: Sequence[Draft], page: Box, way: int) -> list[list[DraftText]]:
    """The lines of text in the top margin if `way` is 1, or else the bottom, as far as a gap that parts them off."""
    levels = spans(draft.box[1::2] for draft in drafts)[::way]
    bands: list[list[DraftText]] = []
    clear = 0
    for (top, bottom), following in pairwise(levels):
        inside = [draft for draft in drafts if top <= draft.box.cy <= bottom]
        texts = [draft for draft in inside if isinstance(draft, DraftText)]
        if len(texts) < len(inside) or not is_in_margin(hull(one.box for one in texts), page, MARGIN):
            break
        bands.append(texts)
        gap = following[0] - bottom if way > 0 else top - following[1]
        clear = len(bands) if gap > CLEARANCE * max(one.size for one in texts) else clear
    return bands[:clear]


def is_in_margin(box: Box, page: Box, share: float) -> bool:
    return box.y1 < share * page.height or box.y0 > (1 - share) * page.height


def _is_turned_in_margin(draft: DraftText, page: Box) -> bool:
    """As an archive's stamp is."""
    is_aside = draft.box.x1 < MARGIN * page.width or draft.box.x0 > (1 - MARGIN) * page.width
    return is_aside and all(word.angle % 180 for word in draft.words)


def _has_money(draft: DraftText) -> bool:
    return bool(draft.fragment and mentions_money(draft.fragment.text))
