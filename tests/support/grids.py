"""Pages of words that are laid out with no PDF, and grids over them."""

import numpy as np

from layout.boxes import Box
from layout.page.frame import Frame
from layout.page.grids import Slot
from layout.page.rendered import RenderedPage, Rules, Style, Word
from layout.page.words import assign_phrases
from layout.structure.tables.candidate import Candidate
from layout.structure.tables.page_index import PageIndex

GLYPH, LETTER = 16, 11
LABELS = ["Rent", "Office chairs", "Paper", "Window cleaning", "Postage", "Travel by rail"]
ROWS = [["Item", "Net", "Tax"], ["Rent", "900.00", "180.00"], ["Paper", "14.50", "2.90"], ["Postage", "31.20", "6.24"]]


def page_of(rows, pitch=34, width=260):
    """Labels at the left, and each other column flush right."""
    words = []
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            x, y = 300 + col * width - LETTER * len(text) if col else 60, 60 + row * pitch
            for part in text.split():
                words.append(Word(Box(x, y, x + LETTER * len(part) - 4, y + GLYPH), 50, part, "text_layer", Style(22)))
                x += LETTER * (len(part) + 1)
    image, rules = np.broadcast_to(np.uint8(255), (2200, 1700, 3)), Rules((), ())
    frame = Frame(1700, 2200, "px", np.eye(3))
    rendered = RenderedPage(image, image[..., 0], frame, GLYPH, assign_phrases(words, rules, GLYPH), rules, (), ())
    return PageIndex(rendered, [], [])


def texts_of(table):
    return [[table.contents[slot].text for slot in slots] for slots in table.rows.values()]


def grid(page, places, header_rows=1):
    """`places` has the row and column of each text."""
    cells = {}
    for word in page.words:
        if word.text in places:
            cells.setdefault(Slot(*places[word.text]), []).append(word)
    return Candidate(page, "whitespace", cells, header_rows=header_rows)


def places_of(rows):
    return {text: (row, col) for row, texts in enumerate(rows) for col, text in enumerate(texts) if text}
