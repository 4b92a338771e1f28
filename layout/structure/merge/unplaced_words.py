"""The words that no table or paragraph has yet: signs, overlays, and the labels of a picture. Lengths are in glyphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from layout.answers.dialects.answer import Entry
from layout.answers.matching.page_text import fragment_of
from layout.answers.matching.readings import Fragment
from layout.boxes import sides
from layout.page.rendered import Word
from layout.page.words import by_phrase
from layout.structure.merge.drafts import Draft, DraftTable, DraftText
from layout.text.money import is_currency_sign

BESIDE = 1.5  # from a sign to its word
BULLET = 4.0  # from a bullet to its paragraph


def with_leftovers(drafts: list[Draft], words: Sequence[Word], glyph: float, adds: bool) -> list[Draft]:
    """Each of `words` goes to the text that it stands by, or else to its cell, or else, if `adds`, on its own."""
    places = [(fragment, draft) for draft in drafts for fragment in _fragments(draft)]
    owners = [(word, *place) for place in places for word in place[0].words]
    taken, corners = {word for word, *_ in owners}, sides(word.box for word, *_ in owners)
    alone = []
    for word in (word for word in words if word not in taken):
        host = _host(word, owners, corners, glyph) if word.mark and not word.overlay else None
        if host:
            host.marks.append(word)
        elif adds and word.text and (word.overlay or not _put_in_cell(word, drafts)):
            alone.append(word)
    return drafts + [
        DraftText("text", (fragment := fragment_of(phrase, Entry())).box, fragment) for phrase in by_phrase(alone)
    ]


def _fragments(draft: Draft) -> Iterator[Fragment]:
    """Each is first given a list of marks of its own."""
    if isinstance(draft, DraftTable):
        for slot, fragments in draft.cells.items():
            draft.cells[slot] = [replace(fragment, marks=[]) for fragment in fragments]
            yield from draft.cells[slot]
    elif draft.fragment:
        draft.fragment = replace(draft.fragment, marks=[])
        yield draft.fragment


def _host(mark: Word, owners: list[tuple[Word, Fragment, Draft]], corners: np.ndarray, glyph: float) -> Fragment | None:
    """The nearer of its two neighbours on the line that has a claim to it."""
    box = mark.box
    level = np.flatnonzero((corners[:, 1] - 0.2 * glyph < box.cy) & (box.cy < corners[:, 3] + 0.2 * glyph)).tolist()
    gaps = sorted((-box.x_overlap(owners[n][0].box) / glyph, n) for n in level)
    nearest = [next((one for one in gaps if (corners[one[1], 0] < box.x0) == side), None) for side in (False, True)]
    claims = []
    for gap, index in filter(None, nearest):
        word, fragment, draft = owners[index]
        if claim := _claim(mark, word, fragment, draft, gap):
            claims.append((*claim, gap, index))
    return owners[min(claims)[-1]][1] if claims else None


def _claim(mark: Word, word: Word, fragment: Fragment, draft: Draft, gap: float) -> tuple[bool, bool] | None:
    """The rank of the claim that `word` has to the mark beside it, if it has one. The least is the strongest."""
    is_before = mark.box.x0 < word.box.x0
    is_said = bool(mark.text) and fragment.text.count(mark.text) > sum(
        other.text.count(mark.text) for other in (*fragment.words, *fragment.marks)
    )
    is_bullet = isinstance(draft, DraftText) and is_before and gap < BULLET
    is_unit = is_before and is_currency_sign(mark.text) and word.text[:1] in tuple("0123456789(-—")
    if _is_in_reach(mark, fragment, draft) and (is_said or is_bullet or is_unit or gap < BESIDE):
        return not is_said, not is_unit
    return None


def _is_in_reach(mark: Word, fragment: Fragment, draft: Draft) -> bool:
    """A sign does not cross a rule."""
    if isinstance(draft, DraftText) or not draft.is_ruled:
        return True
    return any(draft.grid.box_of(slot).holds(mark.box) for slot, found in draft.cells.items() if fragment in found)


def _put_in_cell(word: Word, drafts: list[Draft]) -> bool:
    for table in (draft for draft in drafts if isinstance(draft, DraftTable) and draft.box.holds(word.box)):
        for slot, fragments in table.cells.items():
            if table.grid.box_of(slot).holds(word.box):
                fragments.append(fragment_of([word], Entry()))
                return True
    return False
