"""From a page's pixels to a sheet: straighten it, find its rules and writing, and label the words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import cv2
import numpy as np
from rapidfuzz import fuzz

from layout.matching.keys import key
from layout.page.ink import find_ink, morph
from layout.page.phrases import SMALLEST_LETTER, Phrase, find_phrases
from layout.page.rules import find_rules
from layout.page.sheet import Frame, Pixels, Sheet
from layout.page.skew import deskew
from layout.page.words import Label, label_blobs, make_words, overlooked, with_ticks
from workers.render import ocr

SPOT_CHECKS = 5  # phrases on which a text layer is compared with OCR
SPOT_LETTERS = 15
AGREEMENT = 60  # percent: sound layers score near 100, garbled ones under 30


def straighten(image: Pixels, frame: Frame, layer: Sequence[Label]) -> tuple[Pixels, Frame]:
    if layer:
        return image, frame
    image, back = deskew(image)
    return image, replace(frame, from_pixels=frame.from_pixels @ np.vstack([back, [0, 0, 1]]))


def survey(image: Pixels, frame: Frame, layer: Sequence[Label] = ()) -> Sheet:
    """`layer` is the PDF's own visible words. A page that has none is treated as a scan."""
    image, frame = straighten(image, frame, layer)
    ink = find_ink(cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
    rules, leaders, writing = find_rules(ink)
    phrases, art = find_phrases(writing, rules, ink.glyph)
    plain = np.where(morph(writing, cv2.MORPH_DILATE, 5, 5), ink.plain, np.uint8(255))  # no rules or leaders
    labels = list(layer) if _layer_is_sound(plain, phrases, layer) else []
    if missed := overlooked(image, phrases, labels, rules):
        phrases, art = find_phrases(writing, rules, ink.glyph, missed)
        for blob in missed:
            plain[blob.box.pixels] = image[blob.box.pixels].min(axis=2)
    labels = with_ticks(phrases, labels)
    for phrase, groups in zip(phrases, label_blobs(phrases, labels), strict=True):
        rest = Phrase(tuple(groups.get(None, ())))
        if phrase.legible and len(rest.blobs) >= min(3, len(groups)) and rest.box.height >= SMALLEST_LETTER * ink.glyph:
            labels += ocr.read_phrase(plain, rest)
    words = make_words(phrases, labels, ink.glyph)
    return Sheet(image, plain, frame, ink.glyph, words, rules, tuple(leaders), (*art, *ink.panels))


def _layer_is_sound(plain: Pixels, phrases: list[Phrase], layer: Sequence[Label]) -> bool:
    """Whether the layer says what the page shows. A script that OCR cannot read is taken on trust."""
    labelled = zip(phrases, label_blobs(phrases, layer), strict=True)
    covered = [(phrase, groups) for phrase, groups in labelled if None not in groups and len(phrase.blobs) >= 4]
    covered = sorted(covered, key=lambda pair: abs(len(pair[0].blobs) - SPOT_LETTERS))[:SPOT_CHECKS]
    scores = []
    for phrase, groups in covered:
        seen = key("".join(label.text for label in ocr.read_phrase(plain, phrase)))
        if len(seen) >= 0.7 * len(phrase.blobs):
            scores.append(fuzz.ratio(seen, key("".join(label.text for label in groups if label))))
    return 2 * len(scores) <= len(covered) or float(np.median(scores)) >= AGREEMENT
