"""Typed bars are rules only where they part a table's cells."""

from layout.boxes import Box
from layout.page.bars import bars_as_rules
from layout.page.rendered import Rules, Style, Word


def typed(text):
    """Returns a word on each of three lines, in type with a pitch of 18 pixels."""
    return [Word(Box(8, y, 18 * len(text) - 8, y + 28), 90, text, style=Style(30, mono=True)) for y in (0, 36, 72)]


def test_the_or_of_a_program_stays_and_the_bars_round_a_cell_go():
    code = typed("||")
    assert bars_as_rules(code, Rules((), ()), 16) == (code, Rules((), ()))
    words, rules = bars_as_rules(typed("|7.50|"), Rules((), ()), 16)
    assert ([word.text for word in words if word.text], len(rules.vertical)) == (["7.50"] * 3, 2)
