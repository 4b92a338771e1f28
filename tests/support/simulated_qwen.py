"""A stand-in for Qwen3-VL that answers from the image it is sent. It proves plumbing, never accuracy.

It knows a layout's texts, looks for each in the image, and transcribes only those that it finds.
"""

import hashlib
import itertools
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process

from layout.boxes import bounding_box
from layout.page.frame import Frame
from layout.page.rendered import Raster
from layout.page.words import by_phrase
from tests.support.documents import Layout
from workers.render.segment import segment_page

_PHRASES = {}  # by an image's digest: many tests send the same page, and OCR is slow


def phrases_in(image):
    if (digest := (image.size, hashlib.sha256(image.tobytes()).digest())) not in _PHRASES:
        rendered = segment_page(Raster(np.asarray(image.convert("RGB")), Frame(*image.size, "px", np.eye(3))))
        _PHRASES[digest] = [
            (" ".join(word.text for word in words), rendered.frame.place(bounding_box(word.box for word in words)))
            for words in by_phrase(rendered.words)
        ]
    return _PHRASES[digest]


def look(image, texts):
    """Where each of `texts` is in the image, from 0 to 1000."""
    seen = {}
    for phrase, box in phrases_in(image):
        if match := process.extractOne(phrase, texts, scorer=fuzz.ratio, score_cutoff=80):
            seen[match[0]] = type(box)(*(1000 * side / size for side, size in zip(box, image.size * 2, strict=True)))
    return seen


def row_html(row):
    return "<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>"


def table_html(rows):
    return "<table>" + "".join(map(row_html, rows)) + "</table>"


@dataclass
class SimulatedQwen:
    """`fault(call, table number, whether it is seen whole)` is "loop", "loop at once", "skip", "stop" or None."""

    layout: Layout
    fault: object = lambda call, number, whole: None
    boxes: bool = True

    def __call__(self, call):
        seen = look(call.image, self.layout.texts)
        yield "```html\n<html><body>"
        for number, table in enumerate(self.layout.tables):
            cells = [text for row in table.rows for text in row if text]
            rows = [[text if text in seen else "" for text in row] for row in table.rows if seen.keys() & row]
            fault = self.fault(call, number, seen.keys() >= set(cells))
            if table.title in seen and fault != "skip":
                yield f"<h2{self._bbox([seen[table.title]])}>{table.title}</h2>"
            if not rows or fault == "skip":
                continue
            yield f'<div class="table"{self._bbox([seen[text] for text in cells if text in seen])}><table>'
            if fault == "loop at once":
                yield from itertools.chain(["<tr>"], itertools.repeat("<td></td>"))
            yield from map(row_html, rows[:2] if fault else rows)
            if fault == "loop":
                yield from itertools.repeat(row_html([""] * len(rows[0])))
            if fault == "stop":
                return
            yield "</table></div>"
        for note in self.layout.notes:
            if note in seen:
                yield f'<div class="text"{self._bbox([seen[note]])}>{note}</div>'
        yield "</body></html>\n```"

    def _bbox(self, boxes):
        corners = " ".join(str(round(side)) for side in bounding_box(boxes).grown(3, 2))
        return f' data-bbox="{corners}"' if self.boxes else ""
