"""The numbers in a margin leave the sentences, and those of a table or a list stay with their rows."""

from dataclasses import replace

import pytest

from layout.boxes import Box
from layout.page.line_numbers import set_aside_line_numbers
from layout.page.rendered import Rules, Word
from tests.support.answers import natively
from tests.support.documents import Layout, draw, save

PROSE = [
    "The buyer agreed to take the whole harvest at a price of",
    "1,200 pounds a tonne and to collect it before the end of",
    "October. Only 14 tonnes were collected by that date, and",
    "the rest lay in the barn until it spoiled. The seller asks for",
    "the price of the remainder, and for the cost of clearing out",
    "the barn in the spring.",
]
ITEMS = [f"supply and fit new {thing} to the main hall and the lobby" for thing in ("doors", "lamps", "locks") * 2]


def line(text, x, row):
    words = []
    for part in text.split(" "):
        words += [Word(Box(x, 24 * row, x + 6 * len(part), 24 * row + 10), 1, part, "text_layer")] if part else []
        x += 6 * len(part) + 5
    return words


def numbered(lines, x=20, first=1, step=1):
    numbers = [word for n in range(len(lines)) if not (n + first) % step for word in line(str(n + first), x, n)]
    return numbers + [word for n, text in enumerate(lines) for word in line(text, 60, n)]


def set_aside(words, rules=()):
    return [word.text for word in set_aside_line_numbers(words, Rules(tuple(rules), ())) if word.in_margin]


@pytest.mark.parametrize(
    ("words", "numbers"),
    [
        (numbered(PROSE), "1 2 3 4 5 6"),
        (numbered(PROSE, x=450, first=98), "98 99 100 101 102 103"),
        (numbered(PROSE * 3, step=5), "5 10 15"),
        (numbered(PROSE) + line("In the county court", 20, -1), "1 2 3 4 5 6"),
    ],
)
def test_line_numbers_are_found_in_either_margin(words, numbers):
    assert set_aside(words) == [numbers]


@pytest.mark.parametrize(
    ("words", "rules"),
    [
        (numbered(ITEMS), ()),
        (numbered([f"{item.capitalize()}." for item in ITEMS]), ()),
        (numbered([f"{text}        12.50" for text in PROSE]), ()),
        (numbered(PROSE) + line("No.", 18, -1) + line("Finding", 60, -1), ()),
        (numbered(PROSE), [Box(10, 24 * n + 16, 450, 24 * n + 17) for n in range(6)]),
    ],
)
def test_the_numbers_of_a_list_or_a_table_stay(words, rules):
    assert set_aside(words, rules) == []


def test_line_numbers_are_no_draft_to_be_read_again_as_one_word():
    words = [replace(word, is_draft=word.text.isdecimal()) for word in numbered(PROSE)]
    assert [word.is_draft for word in set_aside_line_numbers(words, Rules((), ())) if word.in_margin] == [False]


def test_a_numbered_page_is_one_paragraph_and_keeps_its_numbers_apart(tmp_path):
    document = draw(Layout())
    for n, text in enumerate(PROSE, 1):
        document[0].insert_text((50, 100 + 20 * n), str(n))
        document[0].insert_text((80, 100 + 20 * n), text)
    *body, numbers = natively(save(document, tmp_path / "page.pdf")).pages[0].elements
    assert [element.text for element in body] == [" ".join(PROSE)]
    assert (numbers.kind, numbers.text) == ("furniture", "1 2 3 4 5 6")
