"""Gives each ligature and each syllable of a shaped script its text, as one letter.

A PDF says what such a cluster of glyphs stands for in an ActualText. MuPDF spreads that over the glyphs, and in doing
so doubles some letters and loses others, so it is read from the page's drawing instead.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, product
from typing import Any

import pymupdf

from layout.boxes import bounding_box
from workers.render.letters import DIRECTION_MARKS, UNKNOWN, UNMAPPED, LayerLine, Letter

mupdf = pymupdf.mupdf
MAX_HEIGHT = 2  # of a word, in the size of its type
MAX_STRAY = 6  # letters, between a cluster's first and a mark of its own
NON_JOINER = "\u200c"  # part of a Persian word, though it is drawn as a space
_SHAPED = "\u0590-\u109f\u1780-\u17ff\ufb1d-\ufdff\ufe70-\ufefc"  # scripts whose glyphs are not their letters
_UNCLEAR = re.compile(f"{UNMAPPED.pattern}|[{UNKNOWN}{_SHAPED}{DIRECTION_MARKS}{NON_JOINER}]")

Place = tuple[float, float, bool]  # a glyph's origin, and whether it is blank


@dataclass(eq=False)
class Cluster:
    text: str = ""
    codes: str = ""  # of its glyphs, which the text layer has in place of the text
    places: list[Place] = field(default_factory=list)  # of its glyphs that have a width


def join_clusters(drawing: Any, lines: list[LayerLine], scale: float) -> list[LayerLine]:
    """Returns the lines with one letter for each cluster. Glyphs whose own codes are plain text stay as they are."""
    if not _UNCLEAR.search("".join([letter.text for line in lines for letter in line.letters])):
        return lines
    device = _ClusterDevice()
    mupdf.fz_run_display_list(
        drawing.this, device, mupdf.FzMatrix(), mupdf.FzRect(mupdf.fz_infinite_rect), mupdf.FzCookie()
    )
    mupdf.fz_close_device(device)
    clusters = [
        cluster for cluster in device.clusters if cluster.text and _UNCLEAR.search(cluster.codes + cluster.text)
    ]
    places = {
        _place(x * scale + dx, y * scale + dy, is_blank): cluster
        for cluster in clusters
        for x, y, is_blank in cluster.places
        for dx, dy in product((-0.01, 0.01), repeat=2)  # MuPDF's own arithmetic may round the other way
    }
    letters = [letter for line in lines for letter in line.letters]
    joined, ends = _joined(letters, places), accumulate((len(line.letters) for line in lines), initial=0)
    kept = ([joined[n] for n in range(*span) if n in joined] for span in pairwise(ends))
    return [line._replace(letters=own) for line, own in zip(lines, kept, strict=True) if own]


def _place(x: float, y: float, is_blank: bool) -> Place:
    return round(x, 1), round(y, 1), is_blank


def _joined(letters: list[Letter], places: dict[Place, Cluster]) -> dict[int, Letter]:
    """Returns the letters by their indexes, with each cluster in the place of its first."""
    members: dict[Cluster, list[int]] = {}
    for n, letter in enumerate(letters):
        if letter.box.area and (cluster := places.get(_place(*letter.origin, letter.text.isspace()))):
            members.setdefault(cluster, []).append(n)
    result: dict[int, Letter] = dict(enumerate(letters))
    for cluster, own in members.items():
        texts = cluster.text.split()
        words = [own] if len(texts) == 1 else _words(letters, own)
        boxes = [bounding_box(letters[n].box for n in word) for word in words]
        is_broken = any(min(box.width, box.height) > MAX_HEIGHT * letters[own[0]].style.size for box in boxes)
        if is_broken or len(words) != len(texts) or 2 * len(own) < len(cluster.places):
            continue  # a word runs over two lines, or the words cannot be told apart, or most of it is clipped
        for n in _marks_of(cluster, own, result):
            del result[n]
        for n in own:
            del result[n]
        for word, text, box in zip(words, texts, boxes, strict=True):
            result[word[0]] = letters[word[0]]._replace(text=text, box=box)
    return result


def _words(letters: list[Letter], own: list[int]) -> list[list[int]]:
    """Splits the indexes of a cluster's letters at each space, and at each new line."""
    words = [own[:1]]
    for a, b in pairwise(own):
        if any(letter.text.isspace() for letter in letters[a:b]) or letters[a].box.y_overlap(letters[b].box) < 0:
            words.append([])
        words[-1].append(b)
    return words


def _marks_of(cluster: Cluster, own: list[int], letters: dict[int, Letter]) -> list[int]:
    """Returns the indexes of the cluster's letters that have no width. MuPDF moves those, so their codes must tell."""
    codes = Counter(UNMAPPED.sub(UNKNOWN, unicodedata.normalize("NFKC", cluster.codes)))
    codes |= Counter(cluster.codes)
    codes -= Counter(letters[n].text for n in own)
    near = [n for n in range(own[0] - MAX_STRAY, own[-1] + MAX_STRAY + 1) if n in letters and not letters[n].box.area]
    marks = []
    for n in sorted(near, key=lambda n: min(abs(n - m) for m in own)):
        if codes[letters[n].text] > 0:
            codes[letters[n].text] -= 1
            marks.append(n)
    return marks


class _ClusterDevice(mupdf.FzDevice2):  # type: ignore[misc, name-defined]
    """A MuPDF device that notes the glyphs under each ActualText, and each glyph that stands for several letters."""

    def __init__(self) -> None:
        super().__init__()
        self.clusters: list[Cluster] = []
        self._open: list[Cluster | None] = []
        for call in ("fill_text", "begin_metatext", "end_metatext"):
            getattr(self, f"use_virtual_{call}")()

    def begin_metatext(self, _context: Any, kind: int, text: str) -> None:
        self._open.append(Cluster(text or "") if kind == mupdf.FZ_METATEXT_ACTUALTEXT else None)

    def end_metatext(self, _context: Any) -> None:
        if self._open and (cluster := self._open.pop()):
            self.clusters.append(cluster)

    def fill_text(self, _context: Any, text: Any, matrix: Any, *_paint: Any) -> None:
        tagged, span = next(filter(None, self._open), None), text.head
        a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        while span:
            glyphs, cluster = mupdf.FzTextSpan(span), tagged or Cluster()
            for item in map(glyphs.items, range(span.len)):
                if item.gid >= 0 and not tagged:  # an item with no glyph is a further letter of the one before
                    self._add_ligature(cluster)
                    cluster = Cluster()
                code = chr(item.ucs) if item.ucs >= 0 else UNKNOWN
                cluster.codes += code
                is_wide = item.gid >= 0 and item.adv and unicodedata.category(code) != "Mn"
                if is_wide and (code.strip() or cluster.text == NON_JOINER):
                    x, y = item.x, item.y
                    cluster.places.append((a * x + c * y + e, b * x + d * y + f, code.isspace()))
            if not tagged:
                self._add_ligature(cluster)
            span = span.next

    def _add_ligature(self, cluster: Cluster) -> None:
        cluster.text = unicodedata.normalize("NFKC", cluster.codes) if cluster.codes >= "\ufb1d" else cluster.codes
        if len(cluster.text) > 1:
            self.clusters.append(cluster)
