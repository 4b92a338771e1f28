"""What OCR has to read: a page less its own text."""

from dataclasses import dataclass

import cv2

from layout.page.ink import Ink, morph
from layout.page.line_ink import CLUTTER, RULE, LineInk, ink_of
from layout.page.phrases import Writing
from layout.page.rendered import Pixels, Rules, Word
from layout.page.text_lines import TextLine
from workers.render.ocr.words import read_line

LARGE = 4.5  # glyphs: in type this size, the strokes of a letter pass for rules


@dataclass(frozen=True, eq=False)
class Surface:
    grey: Pixels
    other: Pixels  # the map of rules and clutter
    writing: Writing
    rules: Rules
    glyph: float

    def ink_of(self, line: TextLine) -> LineInk:
        is_large = min(line.height, line.length) > LARGE * self.glyph
        return ink_of(line, self.grey, None if is_large else self.other)

    def read(self, line: TextLine) -> list[Word]:
        return read_line(self.ink_of(line), self.glyph)


def surface_of(grey: Pixels, ink: Ink, writing: Writing, rules: Rules) -> Surface:
    other = morph(ink.mask & ~writing.mask, cv2.MORPH_DILATE, 3, 3) & ~writing.mask
    other *= CLUTTER
    for rule in rules.horizontal:
        area = other[rule.grown(0, 2).pixels]
        area[area > 0] = RULE
    for box in writing.ticks:
        other[box.grown(2, 2).pixels] = CLUTTER
    return Surface(grey, other, writing, rules, ink.glyph)
