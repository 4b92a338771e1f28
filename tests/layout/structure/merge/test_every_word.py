"""Every word of a page reaches the result exactly once, or is named as unread, whatever a model or an analyser says."""

import random
from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.answers.matching.page_text import fill_from_page
from layout.boxes import Box
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.rendered import RenderedPage, Rules, Style, Word
from layout.page.words import assign_phrases
from layout.page.zones import Zone
from layout.structure.report.page import page_result
from tests.support.answers import ledger_of
from tests.support.simulated_qwen import table_html

GLYPH, SIDE, PITCH, WIDTH = 16, 900, 36, 200
TEXTS = [
    "Rent",
    "Total due",
    "1,204.50",
    "- 17.25",
    "$ 9.10",
    "-",
    "• Item",
    "0.00",
    "(93.70)",
    "Notes: see below",
    "%",
]


def page(rng):
    rows = [
        [rng.choice([*TEXTS, "", "", "?", f"ref{rng.randrange(999)}"]) for _ in range(4)]
        for _ in range(rng.randint(1, 9))
    ]
    words = []
    for r, row in enumerate(rows):
        for c, cell in enumerate(row):
            x = 50 + c * WIDTH + rng.randrange(8)
            for text in cell.split():
                box, x = Box(x, 110 + r * PITCH, x + 10 * len(text), 126 + r * PITCH), x + 10 * len(text) + 7
                words.append(Word(box, 50) if text == "?" else Word(box, 50, text, "text_layer", Style(22)))
    words += [Word(Box(100, 100, 700, 400), 900, "DRAFT", "text_layer", overlay=True)] * rng.randrange(2)
    bottom = 100 + len(rows) * PITCH
    across = tuple(Box(40, y, 840, y + 1) for y in range(100, bottom + 1, PITCH) if rng.random() < 0.9)
    down = tuple(Box(x, 100, x + 1, bottom) for x in range(40, 841, WIDTH) if rng.random() < 0.9)
    rules = Rules(across * rng.randrange(2), down * rng.randrange(2))
    image, frame = np.full((SIDE, SIDE, 3), 255, np.uint8), Frame(SIDE, SIDE, "px", np.eye(3))
    return rows, RenderedPage(image, image[..., 0], frame, GLYPH, assign_phrases(words, rules, GLYPH), rules, (), ())


def answer(rng, rows):
    """With rows left out, repeated and shuffled, and cells changed."""
    slips = ["", "1,284.50", "Invented words", "17.25"]
    rows = [[rng.choice(slips) if rng.random() < 0.15 or text == "?" else text for text in row] for row in rows]
    rows = [row for row in rows for _ in range(rng.choice([0, 1, 1, 1, 2]))]
    if rng.random() < 0.2:
        rng.shuffle(rows)
    prose = "".join(f"<p>{' '.join(row)}</p>" for row in rows)
    return rng.choice([table_html(rows), table_html(rows), prose, '<img data-bbox="0 0 1000 500">'])


def zones(rng, rows):
    cells = tuple(
        (Slot(r, c), Box(40 + c * WIDTH, 100 + r * PITCH, 40 + (c + 1) * WIDTH, 100 + (r + 1) * PITCH))
        for r in range(rng.randint(1, len(rows)))
        for c in range(rng.randint(2, 4))
    )
    area = Box(0, rng.randrange(300), rng.randrange(300, SIDE), rng.randrange(300, SIDE))
    choices = [
        Zone("table", Box(*cells[0][1][:2], *cells[-1][1][2:]), cells),
        Zone("picture", area),
        Zone("text", area),
    ]
    return rng.sample(choices, rng.randrange(4))


@settings(max_examples=150)
@given(st.integers(0, 10**9), st.integers(0, 2))
def test_every_word_is_in_the_result_once_or_is_unread(seed, answers):
    rng = random.Random(seed)
    rows, rendered = page(rng)
    ledger = ledger_of(rendered, *(answer(rng, rows) for _ in range(answers)), corrects=True)
    blind = [word for word in ledger.unread if not word.text]
    fill_from_page(ledger, zones(rng, rows))
    result = page_result(ledger, 1, [], "not_read")
    texts = [cell.text for table in result.tables for cell in table.cells]
    texts += [element.text or "" for element in result.page.elements]
    found, wanted = Counter(" ".join(texts).split()), Counter(word.text for word in rendered.words if word.text)
    assert not wanted - found
    assert found == wanted or len(blind) < sum(
        not word.text for word in rendered.words
    )  # a model may read what OCR cannot
    assert all(any(Box(*region.bbox).contains_centre(word.box) for region in result.page.unread) for word in blind)
