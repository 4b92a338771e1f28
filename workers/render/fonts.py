"""Whether a PDF's fonts say what the page shows, by OCR of a few words in each."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz import fuzz

from layout.answers.matching.normalization import key
from layout.page.ink import contrast
from layout.page.rendered import SURE, Pixels, Word
from workers.render.letters import UNKNOWN
from workers.render.ocr.networks import alphabet, recognise

SPOT_CHECKS = 5  # words of each font, unless the first agrees outright
SPOT_LETTERS = 5
MOST_FONTS = 24  # the rarer ones are taken on trust
AGREEMENT = 50  # percent: sound layers score near 100, garbled ones under 30
OUTRIGHT = 90  # a garbled figure can score 80 by its zeros
# What OCR takes Cyrillic and Greek letters for.
AS_LATIN = str.maketrans("абвгезикмнопрстухшьαβεζηικμνορτυχ", "a6bre3ukmhonpctyxwbabeznikmvoptux")


def sound_words(words: Sequence[Word], image: Pixels, bare: Pixels) -> list[Word]:
    """Those with no unknown glyph, in a font that is not garbled."""
    words = [word for word in words if UNKNOWN not in word.text]
    fonts = defaultdict(list)
    for word in words:
        if word.style.font and not word.angle % 90:
            fonts[word.style.font].append(word)
    common = sorted(fonts, key=lambda font: -len(fonts[font]))[:MOST_FONTS]
    garbled = {font for font in common if not _agrees(fonts[font], image, bare)}
    return [word for word in words if word.style.font not in garbled]


def _agrees(words: list[Word], image: Pixels, bare: Pixels) -> bool:
    """A font that claims Latin letters must show them: old Hindi fonts, and barcode fonts, show other things.

    One that claims a script that OCR lacks is taken on trust, unless it plainly shows Latin.
    """
    distinct = {word.text: word for word in words if len(word.text) >= 3 and not _is_flat(word)}.values()
    samples = sorted(distinct, key=lambda word: (abs(len(set(word.text)) - SPOT_LETTERS), -word.style.size))
    scores = []
    for word in samples[:SPOT_CHECKS]:
        area = word.box.grown(1, 1).pixels
        crop = np.rot90(~contrast(image[area], bare[area]), round(word.angle / 90))
        found = recognise(np.pad(crop, round(0.22 * len(crop)) + 1, constant_values=255))
        seen, said = "".join(one.text for one in found), word.text.casefold().translate(AS_LATIN)
        is_clear = sum(one.confidence > SURE and one.text.isalnum() for one in found) >= 0.7 * len(word.text)
        if is_clear or (_can_read(word.text) and len(key(said)) >= 3):
            scores.append(fuzz.ratio(key(seen), key(said)))
            if min(scores) >= OUTRIGHT and key(said):
                return True
    return len(scores) <= len(samples[:SPOT_CHECKS]) // 2 or float(np.median(scores)) >= AGREEMENT


def _is_flat(word: Word) -> bool:
    return min(word.box.width, word.box.height) < 7  # pixels: a leader, or type too small for OCR to judge


def _can_read(text: str) -> bool:
    return all(one in alphabet() and not "\u0370" <= one <= "\u052f" for one in text if one.isalpha())
