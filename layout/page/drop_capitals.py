"""Joins a drop capital to its word. Lengths are in the size of the paragraph's type."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from layout.page.rendered import Word

MIN_HEIGHT = 1.6  # of a drop capital
MAX_GAP = 1.5  # from it to the lines that it indents
ONE_LETTER_WORDS = "AIOEY"


def join_drop_capitals(words: Sequence[Word]) -> list[Word]:
    result, known = list(words), Counter(word.text.casefold().strip(".,;:") for word in words)
    for capital in (word for word in words if len(word.text) == 1 and word.text.isupper() and not word.angle):
        starts = sorted((word for word in words if _is_indented_by(word, capital)), key=lambda word: word.box.cy)
        if len(starts) < 2 or starts[-1].box.cy < starts[0].box.y1 or starts[0] not in result:
            continue
        first = starts[0]
        rest = first.text.casefold().strip(".,;:")
        is_a_word = capital.text in ONE_LETTER_WORDS and known[rest] > 1 and not known[capital.text.lower() + rest]
        text = capital.text + " " * is_a_word + first.text
        result[result.index(first)] = replace(first, text=text, ink=first.ink + capital.ink)
        result.remove(capital)
    return result


def _is_indented_by(word: Word, capital: Word) -> bool:
    size, box = word.style.size, capital.box
    if box.height < MIN_HEIGHT * size or not word.text[:1].isalpha():
        return False
    return box.y0 - size / 2 < word.box.cy < box.y1 + size / 4 and -size / 2 < word.box.x0 - box.x1 < MAX_GAP * size
