"""From a page's pixels to a sheet: make it upright, find its rules and writing, and label the words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np
from rapidfuzz import fuzz

from layout.matching.keys import key
from layout.page.ink import find_ink, morph
from layout.page.phrases import SMALLEST_LETTER, Phrase, find_phrases
from layout.page.rules import find_rules
from layout.page.sheet import Frame, Pixels, Sheet
from layout.page.words import Groups, Label, label_blobs, make_words, overlooked, with_ticks
from workers.render import ocr
from workers.render.upright import make_upright

SPOT_CHECKS = 5  # words of each font on which a text layer is compared with OCR, unless one agrees outright
SPOT_LETTERS = 5
MOST_FONTS = 12  # the rarer ones are taken on trust
AGREEMENT = 60  # percent: sound layers score near 100, garbled ones under 30
OUTRIGHT = 80
# What OCR takes Cyrillic and Greek letters for.
AS_LATIN = str.maketrans("абвгезикмнопрстухшьαβεζηικμνορτυχ", "a6bre3ukmhonpctyxwbabeznikmvoptux")

cv2.setNumThreads(1)  # pages are rendered side by side


def survey(image: Pixels, frame: Frame, layer: Sequence[Label] = ()) -> Sheet:
    """`layer` is the PDF's own visible words."""
    image, frame, labels = make_upright(image, frame, layer)
    ink = find_ink(cast(Pixels, cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)))
    rules, leaders, writing = find_rules(ink)
    phrases, art = find_phrases(writing, rules, ink.glyph)
    plain = ink.plain | (morph(writing, cv2.MORPH_DILATE, 5, 5) - np.uint8(1))  # white, but on and beside writing
    labelled, given = label_blobs(phrases, labels), labels
    labels = _sound(plain, labelled, labels)
    inked = {label for groups in labelled for label in groups}
    if missed := overlooked(image, phrases, (label for label in labels if label not in inked), rules):
        phrases, art = find_phrases(writing, rules, ink.glyph, missed)
        for blob in missed:
            plain[blob.box.pixels] = image[blob.box.pixels].min(axis=2)
    labels = with_ticks(phrases, labels)
    if missed or labels != given:
        labelled = label_blobs(phrases, labels)
    labelled = [_with_ocr(plain, phrase, groups, ink.glyph) for phrase, groups in zip(phrases, labelled, strict=True)]
    words = make_words(phrases, labelled, ink.glyph)
    return Sheet(image, plain, frame, ink.glyph, words, rules, tuple(leaders), (*art, *ink.panels))


def _with_ocr(plain: Pixels, phrase: Phrase, groups: Groups, glyph: float) -> Groups:
    rest = Phrase(tuple(groups.get(None, ())))
    if not phrase.legible or len(rest.blobs) < min(3, len(groups)) or rest.box.height < SMALLEST_LETTER * glyph:
        return groups
    known: Groups = {label: blobs for label, blobs in groups.items() if label}
    return known | label_blobs([rest], ocr.read_phrase(plain, rest))[0]


def _sound(plain: Pixels, labelled: list[Groups], layer: list[Label]) -> list[Label]:
    """The layer without its garbled fonts. If most of it is garbled, none of it."""
    fonts: dict[str, list[tuple[Label, Phrase]]] = defaultdict(list)
    for groups in labelled:
        for label, blobs in groups.items():
            if label and not label.turns and len(blobs) >= 3:
                fonts[label.font].append((label, Phrase(tuple(blobs))))
    common = sorted(fonts, key=lambda font: -len(fonts[font]))[:MOST_FONTS]
    garbled = {font for font in common if not _agrees(plain, fonts[font])}
    kept = [label for label in layer if label.font not in garbled]
    return kept if 2 * len(kept) > len(layer) else []


def _agrees(plain: Pixels, words: list[tuple[Label, Phrase]]) -> bool:
    """Whether a font says what the page shows. A script that OCR cannot read is taken on trust."""
    words = sorted(words, key=lambda pair: (abs(len(pair[1].blobs) - SPOT_LETTERS), -pair[1].box.height))[:SPOT_CHECKS]
    scores = []
    for label, phrase in words:
        seen = key("".join(found.text for found in ocr.read_phrase(plain, phrase)))
        if len(seen) >= 0.7 * len(phrase.blobs):
            scores.append(fuzz.ratio(seen, key(label.text.casefold().translate(AS_LATIN))))
            if scores[-1] >= OUTRIGHT:
                return True
    needed = len(words) // 2 + 1 if all(ocr.can_read(label.text) for label, _ in words) else SPOT_CHECKS - 1
    return len(scores) < needed or float(np.median(scores)) >= AGREEMENT
