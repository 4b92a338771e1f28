"""Places the words that no table or paragraph has: signs, overlays and picture labels. Lengths are in glyph heights."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from layout.answers.dialects.answer import AnswerEntry
from layout.answers.matching.page_text import fragment_from_words
from layout.answers.matching.readings import Fragment
from layout.boxes import box_array
from layout.page.rendered import Word
from layout.page.words import by_phrase
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.text.money import is_currency_sign

MAX_SIGN_GAP = 1.5  # from a sign to its word
MAX_BULLET_GAP = 4.0  # from a bullet to its paragraph
LINE_SLACK = 0.2  # by which a sign's centre may be above or below its word


def place_remaining_words(drafts: list[Draft], words: Sequence[Word], glyph: float, adds: bool) -> list[Draft]:
    """Adds each word to the text beside it. Failing that, if `adds`, it goes in its cell or else on its own."""
    places = [(fragment, draft) for draft in drafts for fragment in _copy_fragments(draft)]
    owners = [(word, *place) for place in places for word in place[0].words]
    taken, corners = {word for word, *_ in owners}, box_array(word.box for word, *_ in owners)
    alone = []
    for word in (word for word in words if word not in taken):
        host = _host(word, owners, corners, glyph) if word.mark and not word.overlay else None
        if host:
            host.marks.append(word)
        elif adds and word.text and (word.overlay or not _put_in_cell(word, drafts)):
            alone.append(word)
    return drafts + [
        DraftText("text", (fragment := fragment_from_words(phrase, AnswerEntry())).box, fragment)
        for phrase in by_phrase(alone)
    ]


def _copy_fragments(draft: Draft) -> Iterator[Fragment]:
    """Replaces a draft's fragments by copies with no marks yet, and yields the copies."""
    if isinstance(draft, DraftTable):
        for slot, fragments in draft.cells.items():
            draft.cells[slot] = [replace(fragment, marks=[]) for fragment in fragments]
            yield from draft.cells[slot]
    elif draft.fragment:
        draft.fragment = replace(draft.fragment, marks=[])
        yield draft.fragment


def _host(mark: Word, owners: list[tuple[Word, Fragment, Draft]], corners: np.ndarray, glyph: float) -> Fragment | None:
    """Returns the fragment of the neighbour on a mark's line that has the stronger claim to it, if either has one."""
    box, slack = mark.box, LINE_SLACK * glyph
    level = np.flatnonzero((corners[:, 1] - slack < box.cy) & (box.cy < corners[:, 3] + slack)).tolist()
    gaps = sorted((-box.x_overlap(owners[n][0].box) / glyph, n) for n in level)
    nearest = [next((pair for pair in gaps if (corners[pair[1], 0] < box.x0) == side), None) for side in (False, True)]
    claims = []
    for gap, index in filter(None, nearest):
        word, fragment, draft = owners[index]
        if claim := _claim(mark, word, fragment, draft, gap):
            claims.append((*claim, gap, index))
    return owners[min(claims)[-1]][1] if claims else None


def _claim(mark: Word, word: Word, fragment: Fragment, draft: Draft, gap: float) -> tuple[bool, bool] | None:
    """Ranks the claim that `word` has to the mark beside it, the lowest rank being the strongest. None is no claim."""
    is_before = mark.box.x0 < word.box.x0
    placed = sum(other.text.count(mark.text) for other in (*fragment.words, *fragment.marks))
    is_in_text = bool(mark.text) and fragment.text.count(mark.text) > placed
    is_bullet = isinstance(draft, DraftText) and is_before and gap < MAX_BULLET_GAP
    is_unit = is_before and is_currency_sign(mark.text) and word.text[:1] in tuple("0123456789(-—")
    if _is_in_reach(mark, fragment, draft) and (is_in_text or is_bullet or is_unit or gap < MAX_SIGN_GAP):
        return not is_in_text, not is_unit
    return None


def _is_in_reach(mark: Word, fragment: Fragment, draft: Draft) -> bool:
    """Returns whether no rule of a table lies between a mark and a fragment."""
    if isinstance(draft, DraftText) or not draft.is_ruled:
        return True
    return any(
        draft.grid.box_of(slot).contains_centre(mark.box) for slot, found in draft.cells.items() if fragment in found
    )


def _put_in_cell(word: Word, drafts: list[Draft]) -> bool:
    """Adds a word to the table cell that contains it, and returns whether there was one."""
    for table in (draft for draft in drafts if isinstance(draft, DraftTable) and draft.box.contains_centre(word.box)):
        for slot, fragments in table.cells.items():
            if table.grid.box_of(slot).contains_centre(word.box):
                fragments.append(fragment_from_words([word], AnswerEntry()))
                return True
    return False
