"""Lines with amounts standing in them, one under another: a table, whether or not an analyser saw one."""

import re
from collections.abc import Iterator, Sequence

from layout.boxes import Box, hull, lines
from layout.page.sheet import Word
from layout.page.words import by_phrase

Row = list[list[Word]]  # its phrases

WIDEST_GAP = 4.0  # glyphs between two rows
LONGEST_HEADING = 5  # words
_AMOUNT = re.compile(r"[-(−]?[$€£¥]? ?-?(\d{1,3}([,.' ]\d{3})*|\d+)[.,]\d\d ?(\)|-|CR|DR|€)?|[$€£¥] ?\d[\d,]*")


def amount_tables(words: Sequence[Word], glyph: float) -> Iterator[list[Row]]:
    block: list[Row] = []
    above: Row = []
    for row in [*lines(by_phrase(words), lambda phrase: hull(word.box for word in phrase)), []]:
        is_near = bool(row and above) and _box(row).y0 - _box(above).y1 < WIDEST_GAP * glyph
        has_amount = any(_AMOUNT.fullmatch(" ".join(word.text for word in phrase)) for phrase in row)
        if block and not (has_amount and is_near):
            if sum(len(one) > 1 for one in block) > 1:
                yield block
            block, is_near = [], False
        if has_amount:
            is_headed = is_near and len(above) > 1 and all(len(phrase) <= LONGEST_HEADING for phrase in above)
            block += [above, row] if is_headed and not block else [row]
        above = row


def _box(row: Row) -> Box:
    return hull(word.box for phrase in row for word in phrase)
