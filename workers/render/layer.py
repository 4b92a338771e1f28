"""The words that a PDF page has as text and shows, with their boxes on its image."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import cv2
import pymupdf

from layout.boxes import Box, holders, hull
from layout.page.direction import has_right_to_left, spelt
from layout.page.rendered import Pixels, Word
from layout.page.superscripts import raised
from layout.page.ticks import EMPTY, TICKED
from workers.render.letters import GAP, UNKNOWN, Letter, Line
from workers.render.visibility import shown

BUTTONS = (pymupdf.mupdf.PDF_WIDGET_TYPE_CHECKBOX, pymupdf.mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
WORD_GAP = 0.2  # of the type's size
LETTER_SPACING = 0.45  # likewise, at most
SMALLER, HIGHER = 0.88, 0.18  # a superscript's size and rise, against the size of its line
# Each accent that stands alone, and its combining form.
ACCENTS = {"`": "\u0300", "\u02c6": "\u0302", "\u02c7": "\u030c"} | {
    accent: unicodedata.normalize("NFKD", accent)[1]
    for accent in "\xa8\xaf\xb4\xb8\u02d8\u02d9\u02da\u02db\u02dc\u02dd"
}
_LINKED = re.compile("https?://|mailto:", re.I)
_SPACED = re.compile(rf"(?<!\S)(?:[^\s.]{GAP})(?:\S{GAP}){{2,}}\S(?!\S)")
# A leader is a word of its own, and so is an unknown glyph before or after a figure: the figure is still exact.
_WORD = re.compile(
    rf"[.·…_]{{4,}}|_{{3}}|{UNKNOWN}(?=[-(]?\d[^\s{UNKNOWN}]*(?!\S))"
    rf"|(?:(?![.·…_]{{4}}|___|(?<=\d){UNKNOWN}(?!\S))\S)+|\S"
)


def text_layer(page: Any, lines: list[Line], image: Pixels, bare: Pixels, scale: float) -> tuple[Word, ...]:
    """`bare` is `image` drawn with no text."""
    lines, ink = shown(page, lines, image, bare, scale)
    words = [word for number, line in enumerate(lines) for word in _words(line, number, ink)]
    return tuple(_with_links(page, _with_widgets(page, _once_each(words), scale), scale)) if words else ()


def _words(line: Line, number: int, ink: Pixels) -> Iterator[Word]:
    letters = line.letters
    if has_right_to_left("".join([letter.text for letter in letters])):
        letters = _from_the_left(letters, round(line.angle / 90) % 4)
    else:
        letters = _with_superscripts(
            _with_accents(_apart_from_icons(letters if line.angle else _unspaced(letters))), line.angle
        )
    for found in _WORD.finditer("".join([letter.text[0] for letter in letters])):
        word = letters[found.start() : found.end()]
        rows, columns = hull(letter.box for letter in word).pixels
        if count := (area := ink[rows, columns]).size and cv2.countNonZero(area):
            x, y, width, height = cv2.boundingRect(area)
            box = Box(columns.start + x, rows.start + y, columns.start + x + width, rows.start + y + height)
            text = spelt([letter.text for letter in word])
            yield Word(box, count, text, "text_layer", word[0].style, angle=line.angle, line=number)


def _unspaced(letters: list[Letter]) -> list[Letter]:
    """Letter-spaced type has an even, narrow gap after every character, and is not a row of words."""
    if not (run := _SPACED.search("".join([letter.text for letter in letters]))):
        return letters
    narrowest = min(letters[n].box.width for n in range(run.start() + 1, run.end(), 2))
    widest = min(LETTER_SPACING * letters[run.start()].style.size, 1.3 * narrowest)
    return [letter for letter in letters if letter.text != GAP or letter.box.width > widest]


def _apart_from_icons(letters: list[Letter]) -> list[Letter]:
    """An unknown glyph of another font is no part of the word that it touches."""
    result = letters[:1]
    for a, b in pairwise(letters):
        is_apart = UNKNOWN in (a.text, b.text) and a.style.font != b.style.font
        result += [b._replace(text=" "), b] if is_apart else [b]
    return result


def _with_accents(letters: list[Letter]) -> list[Letter]:
    """TeX draws an accent as a glyph of its own, over the letter before or after it."""
    result = list(letters)
    for n in reversed([n for n, letter in enumerate(letters) if letter.text in ACCENTS]):
        for m in (m for m in (n + 1, n - 1) if 0 <= m < len(result) and result[m].text.isalpha()):
            if result[m].box.x0 < letters[n].box.cx < result[m].box.x1:
                plain = result[m].text.replace("\u0131", "i")
                result[m] = result[m]._replace(text=unicodedata.normalize("NFC", plain + ACCENTS[letters[n].text]))
                del result[n]
                break
    return result


def _with_superscripts(letters: list[Letter], angle: float) -> list[Letter]:
    runs = [list(run) for _, run in groupby(letters, lambda letter: letter.style.size)]
    if len(runs) == 1 or angle % 90:
        return letters
    axis, up = {0: (1, -1), 90: (0, 1), 180: (1, 1), 270: (0, -1)}[int(angle)]
    result = []
    for n, run in enumerate(runs):
        own, text = run[0], "".join(letter.text for letter in run)
        beside = [one for other in (runs[n - 1 : n], runs[n + 1 : n + 2]) for near in other for one in near]
        host = next((one for one in beside if one.text.strip() and own.style.size < SMALLER * one.style.size), None)
        if host and up * (own.origin[axis] - host.origin[axis]) > HIGHER * host.style.size and len(text) == len(run):
            marks = re.sub(r"\S+", lambda found: raised(found[0]), text)
            run = [letter._replace(text=mark) for letter, mark in zip(run, marks, strict=True)]
        result += run
    return result


def _from_the_left(letters: list[Letter], turns: int) -> list[Letter]:
    """PDFs hold Arabic and Hebrew in any order, so only the places count. Accents and ligatures stay together."""

    def extent(letter: Letter) -> tuple[float, float]:
        low, high = letter.box[turns % 2 :: 2]
        return (low, high) if turns < 2 else (-high, -low)

    wide = {n: letter for n, letter in enumerate(letters) if extent(letter)[1] - extent(letter)[0] > 0.01}
    for n, letter in enumerate(letters):
        if n not in wide and (near := [m for m in (n - 1, n + 1, n - 2, n + 2) if m in wide]):
            side = 0 if unicodedata.combining(letter.text) else 1  # of its host, at which the pen then stands
            away, host = min((abs(extent(wide[m])[side] - extent(letter)[0]), m) for m in near)
            if away < max(wide[host].box.width, wide[host].box.height):
                wide[host] = wide[host]._replace(text=wide[host].text + letter.text)
    ordered = sorted(wide.values(), key=lambda letter: sum(extent(letter)))
    spaced = ordered[:1]
    for a, b in pairwise(ordered):
        is_apart = extent(b)[0] - extent(a)[1] > WORD_GAP * b.style.size
        spaced += [b._replace(text=" "), b] if is_apart else [b]
    return spaced


def _once_each(words: list[Word]) -> list[Word]:
    """Bold type and shadows are often made by drawing a word twice."""
    boxes = [word.box for word in words]
    return [
        word
        for n, (word, over) in enumerate(zip(words, holders(boxes, boxes), strict=True))
        if not any(m < n and words[m].text == word.text and word.box.holds(boxes[m]) for m in over)
    ]


def _with_widgets(page: Any, words: list[Word], scale: float) -> list[Word]:
    """A tick box is one word, whatever is drawn in it. So is a comb field, which has a box for each character."""
    fields = _boxed_fields(page, scale)
    inside: list[list[Word]] = [[] for _ in fields]
    kept: list[Word] = []
    for word, over in zip(words, holders([box for _, box in fields], [word.box for word in words]), strict=True):
        is_own = over and (fields[over[0]][0] or (len(word.text) == 1 and not word.angle))
        (inside[over[0]] if is_own else kept).append(word)
    for (state, box), found in zip(fields, inside, strict=True):
        if state:
            kept.append(Word(box, int(box.width + box.height), state, "text_layer"))
        elif found := sorted(found, key=lambda word: word.box.x0):
            text, ink = "".join(word.text for word in found), sum(word.ink for word in found)
            kept.append(replace(found[0], box=hull(word.box for word in found), text=text, ink=ink))
    return kept


def _boxed_fields(page: Any, scale: float) -> list[tuple[str, Box]]:
    """The tick boxes, each with its state, and the comb fields."""
    return [
        (
            _state(page, widget) if widget.field_type in BUTTONS else "",
            Box(*(widget.rect * page.rotation_matrix * scale)),
        )
        for widget in page.widgets()
        if widget.field_type in BUTTONS or widget.field_flags & pymupdf.PDF_TX_FIELD_IS_COMB
    ]


def _with_links(page: Any, words: list[Word], scale: float) -> list[Word]:
    links = [link for link in page.get_links() if _LINKED.match(link.get("uri") or "")]
    found = holders([Box(*(link["from"] * scale)) for link in links], [word.box for word in words])
    return [
        replace(word, style=replace(word.style, link=links[over[0]]["uri"])) if over else word
        for word, over in zip(words, found, strict=True)
    ]


def _state(page: Any, widget: Any) -> str:
    """The boxes for Yes and No may share a field and its value, so what the box itself shows comes first."""
    kind, shown = page.parent.xref_get_key(widget.xref, "AS")
    return EMPTY if (shown[1:] if kind == "name" else widget.field_value) in ("Off", "", None, False) else TICKED
