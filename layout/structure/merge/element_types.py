"""Tells headings, list items and code from other paragraphs, by their fonts and their marks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from layout.answers.matching.normalization import match_key
from layout.answers.matching.readings import Fragment, join_fragments
from layout.boxes import group_into_lines, nearby_groups
from layout.page.rendered import RenderedPage, Word
from layout.structure.merge.drafts import Draft, DraftText, median_size, part_of

MIN_HEADING_SIZE = 1.25  # times the page's median font size
MAX_HEADING_WORDS = 16
MIN_MONOSPACED = 0.9  # of a text's words
_BULLET = re.compile("[•◦▪●‣■○]")
_MARKER = re.compile(rf"{_BULLET.pattern}|[-–*]|\d{{1,2}}[.)]|\(?[a-z]\)|\[\d{{1,3}}\]")
_PROGRAM = re.compile(r"[=;{}]|\w\(|^[$#>] | --?\w")
_NUMBERING = re.compile(r"^\W*(\d+|[A-Z])(\.\d+)*\.?\s")


def classify_elements(drafts: Sequence[Draft], rendered: RenderedPage) -> list[Draft]:
    size = median_size(rendered.words)
    levels = {_title_key(title): level for level, title in rendered.frame.bookmarks}
    found: list[Draft] = []
    for draft in drafts if _is_mono(rendered.words) else _with_code(drafts, size):
        if not isinstance(draft, DraftText) or not draft.fragment or draft.kind in ("formula", "furniture", "code"):
            found.append(draft)
        elif level := levels.get(_title_key(draft.fragment.text) or " "):
            found.append(replace(draft, kind="heading", level=level))
        elif any(reading.source == "model" for reading in draft.fragment.readings):
            found.append(draft)
        elif _is_heading(draft, size):
            found.append(replace(draft, kind="heading"))
        else:
            found += _list_items(draft, draft.fragment)
    return found


def _with_code(drafts: Sequence[Draft], size: float) -> list[Draft]:
    """Joins monospaced paragraphs that stand together into one listing, if they have a program's punctuation."""
    texts = [draft for draft in drafts if isinstance(draft, DraftText)]
    mono = [(draft, draft.fragment) for draft in texts if draft.fragment and _is_mono(draft.words)]
    found = list(drafts)
    for group in nearby_groups([draft.box for draft, _ in mono], 2 * size, 1.5 * size):
        fragment = join_fragments(mono[n][1] for n in group)
        if _PROGRAM.search(fragment.text):
            parts = {mono[n][0] for n in group}
            found = [*(draft for draft in found if draft not in parts), DraftText("code", fragment.box, fragment)]
    return found


def _title_key(text: str) -> str:
    """Returns a heading in a form to compare, without its number, which a PDF's outline may leave out."""
    return match_key(_NUMBERING.sub("", text))


def _is_mono(words: Sequence[Word]) -> bool:
    return sum(word.style.mono for word in words) > MIN_MONOSPACED * len(words)


def _is_heading(draft: DraftText, usual: float) -> bool:
    letters = sum(character.isalpha() for word in draft.words for character in word.text)
    is_wording = 2 * letters > sum(len(word.text) for word in draft.words) and letters > 2
    is_upright = all(word.style.vertical or not word.angle for word in draft.words)
    is_typed = is_upright and all(word.source == "text_layer" and not word.overlay for word in draft.words)
    return is_typed and is_wording and len(draft.words) <= MAX_HEADING_WORDS and draft.size > MIN_HEADING_SIZE * usual


def _list_items(draft: DraftText, fragment: Fragment) -> Iterator[DraftText]:
    """Cuts a paragraph where a line begins with a bullet, or where two or more begin with a number or a dash."""
    rows = group_into_lines(fragment.readings, lambda reading: reading.box)
    marked = [n for n, row in enumerate(rows) if row[1:] and _MARKER.fullmatch(row[0].text.strip())]
    is_list = marked[1:] or (marked and _BULLET.match(rows[marked[0]][0].text))
    if not is_list or draft.kind not in ("text", "list_item"):
        yield draft
        return
    for start, end in pairwise(sorted({0, *marked, len(rows)})):
        part = part_of(fragment, {reading for row in rows[start:end] for reading in row})
        yield DraftText("list_item" if start in marked else draft.kind, part.box, part)
