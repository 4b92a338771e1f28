"""Extracts the visible words of a PDF page's text layer, with their boxes on the page's image."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import cv2

from layout.boxes import Box, bounding_box, containing_boxes
from layout.page.direction import has_right_to_left, is_right_to_left, word_from_letters
from layout.page.rendered import Pixels, Word
from layout.page.superscripts import to_superscript
from workers.render.fractions import join_stacked_fractions
from workers.render.glyph_shapes import Glyph, misshapen_digits, plain_fonts, restore_signs
from workers.render.letters import DIRECTION_MARKS, GAP, UNKNOWN, ZERO_WIDTH, LayerLine, Letter
from workers.render.vertical import join_columns
from workers.render.visibility import visible_text
from workers.render.widgets import merge_widgets

WORD_GAP = 0.2  # of the type's size
MAX_LETTER_SPACING = 0.45  # likewise
MAX_SUPERSCRIPT_SIZE, MIN_SUPERSCRIPT_RISE = 0.88, 0.18  # against the size of its line
# Each accent that stands alone, and its combining form.
ACCENTS = {"`": "\u0300", "\u02c6": "\u0302", "\u02c7": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[1]
    for accent in "\xa8\xaf\xb4\xb8\u02d8\u02d9\u02da\u02db\u02dc\u02dd"
}
_DIRECTION_MARK = re.compile(f"[{DIRECTION_MARKS}]")
_LEADER_END = re.compile(r"\.\s\.\s\.(?=\d)")
_LINKED = re.compile("https?://|mailto:", re.I)
_SPACED = re.compile(rf"(?<!\S)(?:[^\s.]{GAP})(?:\S{GAP}){{2,}}\S(?!\S)")
# A leader is a word of its own, and so is an unknown glyph before or after a figure: the figure is still exact.
_WORD = re.compile(
    rf"[.·…_]{{4,}}|_{{3}}|{UNKNOWN}(?=[-(]?\d[^\s{UNKNOWN}]*(?!\S))"
    rf"|(?:(?![.·…_]{{4}}|___|(?<=\d){UNKNOWN}(?!\S))\S)+|\S"
)


class Layer(NamedTuple):
    words: tuple[Word, ...]
    plain_fonts: frozenset[str]  # whose letters look like their codes


def read_layer(page: Any, lines: list[LayerLine], image: Pixels, textless: Pixels, scale: float) -> Layer:
    """Returns the words of `lines` that are visible in `image`. `textless` is the same page drawn without its text."""
    lines = join_columns(join_stacked_fractions(lines, textless))
    lines, ink = visible_text(page, lines, image, textless, scale)
    lines = restore_signs(lines, ink)
    misshapen = misshapen_digits(lines, ink)
    words = [word for number, line in enumerate(lines) for word in _words(line, number, ink, misshapen)]
    words = _add_links(page, merge_widgets(page, _drop_duplicates(words), scale), scale) if words else []
    return Layer(tuple(words), plain_fonts(lines, ink))


def _words(line: LayerLine, number: int, ink: Pixels, misshapen: set[Glyph]) -> Iterator[Word]:
    letters, line_text = line.letters, "".join([letter.text for letter in line.letters])
    if _DIRECTION_MARK.search(line_text):
        letters = [letter._replace(text=text) for letter in letters if (text := _DIRECTION_MARK.sub("", letter.text))]
    if has_right_to_left(line_text):
        letters = _sort_visually(letters, round(line.angle / 90) % 4)
    else:
        letters = _detach_icons(letters if line.angle else _remove_letter_spacing(letters))
        letters = _detach_leaders(letters) if _LEADER_END.search(line_text) else letters
        letters = _raise_superscripts(_combine_accents(letters), line.angle)
    is_backwards = is_right_to_left(line_text)
    for match in _WORD.finditer("".join([letter.text[0] for letter in letters])):
        word = letters[match.start() : match.end()]
        rows, columns = bounding_box(letter.box for letter in word).pixels
        if count := (area := ink[rows, columns]).size and cv2.countNonZero(area):
            x, y, width, height = cv2.boundingRect(area)
            box = Box(columns.start + x, rows.start + y, columns.start + x + width, rows.start + y + height)
            text = word_from_letters([letter.text for letter in word], is_backwards)
            odd = tuple(misshapen & {(letter.style.font, letter.text) for letter in word}) if misshapen else ()
            yield Word(box, count, text, "text_layer", word[0].style, angle=line.angle, line=number, odd_digits=odd)


def _remove_letter_spacing(letters: list[Letter]) -> list[Letter]:
    """Removes the even, narrow gaps of letter-spaced type, which would otherwise be a row of one-letter words."""
    if not (run := _SPACED.search("".join([letter.text[0] for letter in letters]))):
        return letters
    narrowest = min(letters[n].box.width for n in range(run.start() + 1, run.end(), 2))
    widest = min(MAX_LETTER_SPACING * letters[run.start()].style.size, 1.3 * narrowest)
    return [letter for letter in letters if letter.text != GAP or letter.box.width > widest]


def _detach_leaders(letters: list[Letter]) -> list[Letter]:
    """Puts a space before a figure that the last dot of a spaced leader touches, and would make a decimal."""
    result = list(letters)
    for found in reversed(list(_LEADER_END.finditer("".join([letter.text[0] for letter in letters])))):
        first, _, second, _, last = letters[found.start() : found.end()]
        is_even = abs(first.box.x0 + last.box.x0 - 2 * second.box.x0) < ZERO_WIDTH * last.style.size
        if is_even and not last.style.mono:  # on a typewriter, a decimal point keeps the leader's pitch too
            result.insert(found.end(), last._replace(text=" "))
    return result


def _detach_icons(letters: list[Letter]) -> list[Letter]:
    """Puts a space between a word and an unknown glyph of another font that touches it."""
    result = letters[:1]
    for a, b in pairwise(letters):
        is_apart = UNKNOWN in (a.text, b.text) and a.style.font != b.style.font
        result += [b._replace(text=" "), b] if is_apart else [b]
    return result


def _combine_accents(letters: list[Letter]) -> list[Letter]:
    """Combines each accent with its letter. TeX draws one as a glyph of its own, over the letter before or after."""
    result = list(letters)
    for n in reversed([n for n, letter in enumerate(letters) if letter.text in ACCENTS]):
        for m in (m for m in (n + 1, n - 1) if 0 <= m < len(result) and result[m].text.isalpha()):
            if result[m].box.x0 < letters[n].box.cx < result[m].box.x1:
                plain = result[m].text.replace("\u0131", "i")
                result[m] = result[m]._replace(text=unicodedata.normalize("NFC", plain + ACCENTS[letters[n].text]))
                del result[n]
                break
    return result


def _raise_superscripts(letters: list[Letter], angle: float) -> list[Letter]:
    runs = [list(run) for _, run in groupby(letters, lambda letter: letter.style.size)]
    if len(runs) == 1 or angle % 90:
        return letters
    axis, up = {0: (1, -1), 90: (0, 1), 180: (1, 1), 270: (0, -1)}[int(angle)]
    result = []
    for n, run in enumerate(runs):
        first, text = run[0], "".join(letter.text for letter in run)
        beside = (letter for other in runs[n - 1 : n] + runs[n + 1 : n + 2] for letter in other if letter.text.strip())
        host = next((letter for letter in beside if first.style.size < MAX_SUPERSCRIPT_SIZE * letter.style.size), None)
        is_raised = host and up * (first.origin[axis] - host.origin[axis]) > MIN_SUPERSCRIPT_RISE * host.style.size
        if is_raised and len(text) == len(run):
            marks = re.sub(r"\S+", lambda match: to_superscript(match[0]), text)
            run = [letter._replace(text=mark) for letter, mark in zip(run, marks, strict=True)]
        result += run
    return result


def _sort_visually(letters: list[Letter], turns: int) -> list[Letter]:
    """Sorts letters by position, since PDFs hold Arabic and Hebrew in any order. Accents and ligatures stay whole."""

    def extent(letter: Letter) -> tuple[float, float]:
        low, high = letter.box[turns % 2 :: 2]
        return (low, high) if turns < 2 else (-high, -low)

    wide = {n: letter for n, letter in enumerate(letters) if letter.box.area or letter.text.isalpha()}
    for n, letter in enumerate(letters):
        if n not in wide and (near := [m for m in (n - 1, n + 1, n - 2, n + 2) if m in wide]):
            side = 0 if unicodedata.combining(letter.text[0]) else 1  # of its host, at which the pen then stands
            away, host = min((abs(extent(wide[m])[side] - extent(letter)[0]), m) for m in near)
            if away < max(wide[host].box.width, wide[host].box.height):
                wide[host] = wide[host]._replace(text=wide[host].text + letter.text)
    ordered = sorted(wide.values(), key=lambda letter: sum(extent(letter)))
    spaced = ordered[:1]
    for a, b in pairwise(ordered):
        is_apart = extent(b)[0] - extent(a)[1] > WORD_GAP * b.style.size
        spaced += [b._replace(text=" "), b] if is_apart else [b]
    return spaced


def _drop_duplicates(words: list[Word]) -> list[Word]:
    """Drops the second copy of a word that is drawn twice, as bold type and shadows often are."""
    boxes = [word.box for word in words]
    return [
        word
        for n, (word, indexes) in enumerate(zip(words, containing_boxes(boxes, boxes), strict=True))
        if not any(m < n and words[m].text == word.text and word.box.contains_centre(boxes[m]) for m in indexes)
    ]


def _add_links(page: Any, words: list[Word], scale: float) -> list[Word]:
    links = [link for link in page.get_links() if _LINKED.match(link.get("uri") or "")]
    holding = containing_boxes([Box(*(link["from"] * scale)) for link in links], [word.box for word in words])
    return [
        replace(word, style=replace(word.style, link=links[indexes[0]]["uri"])) if indexes else word
        for word, indexes in zip(words, holding, strict=True)
    ]
