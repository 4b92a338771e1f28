"""A document being written: its seeded choices, and the makers of its figures."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from benchmarks.generator.chance import Chance
from benchmarks.generator.locales import LOCALES, NEGATIVES, Formats
from benchmarks.generator.model import Cell, Sum
from benchmarks.generator.styles import choose_theme
from benchmarks.generator.vocabulary import Vocabulary


class Draft:
    """`total` and `product` work a figure out and record how, so that the truth has the document's arithmetic."""

    def __init__(self, seed: str) -> None:
        self.chance = chance = Chance(seed)
        self.locale = locale = chance.weighted(LOCALES)
        self.words = Vocabulary(chance, locale.language)
        self.theme = choose_theme(chance)
        self.formats = Formats(
            decimal=locale.decimal,
            group=chance.choice(locale.groups) if chance.maybe(0.88) else "",
            negative=chance.weighted(NEGATIVES),
            symbol=chance.choice(locale.symbols),
            percent="{}%" if locale.language == "en" else chance.choice(["{} %", "{}%"]),
            long_date=chance.choice(locale.dates),
            short_date=chance.choice(locale.short_dates),
        )
        if locale.language != "en":
            self.avoid_credit_marks()
        self.today = date(2012, 1, 1) + timedelta(chance.randrange(5000))
        self.sums: list[Sum] = []

    @property
    def measure(self) -> float:
        """The width between the page's margins, in ems."""
        return (self.locale.paper[0] - 2 * self.theme.margin) / self.theme.size

    def turn_page(self) -> None:
        """Makes the page landscape."""
        self.locale = replace(self.locale, paper=self.locale.paper[::-1])

    def write_negatives(self, pattern: str) -> None:
        self.formats = replace(self.formats, negative=pattern)

    def avoid_credit_marks(self) -> None:
        """For documents in which "CR" would make no sense."""
        if self.formats.negative.endswith("CR"):
            self.write_negatives("-{}")

    def day(self, offset: int = 0, short: bool = False) -> Cell:
        return Cell(self.formats.day(self.today + timedelta(offset), self.words.all("months"), short))

    def period(self, days: int) -> Cell:
        return Cell(f"{self.day(-days).text} - {self.day().text}")

    def number(self, value: Decimal | int, symbol: bool = False) -> Cell:
        return Cell(self.formats.number(Decimal(value), symbol), Decimal(value))

    def percent(self, fraction: Decimal | str) -> Cell:
        value = Decimal(fraction)
        digits = self.formats.percent.format(self.formats.number(abs(value).scaleb(2)))
        return Cell(self.formats.negative.format(digits) if value < 0 else digits, value)

    def total(
        self,
        of: Sequence[Cell],
        minus: Sequence[Cell] = (),
        symbol: bool = False,
        kind: Literal["total", "balance"] = "total",
    ) -> Cell:
        return self._worked_out(Sum(kind, Cell(), list(of), list(minus)), symbol)

    def product(self, of: Sequence[Cell], minus: Sequence[Cell] = (), symbol: bool = False) -> Cell:
        return self._worked_out(Sum("product", Cell(), list(of), list(minus)), symbol)

    def _worked_out(self, working: Sum, symbol: bool) -> Cell:
        working.cell = self.number(working.result(), symbol)
        self.sums.append(working)
        return working.cell
