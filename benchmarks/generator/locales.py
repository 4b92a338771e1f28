"""How each country writes numbers, money and dates."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

A4, LETTER = (595, 842), (612, 792)  # points
NEGATIVES = {"-{}": 8, "{}-": 2, "({})": 2, "- {}": 1.5, "−{}": 1, "{} CR": 1}  # each with its weight


@dataclass(frozen=True)
class Locale:
    """The dates are `strftime` patterns, but for `%b`, the month in the document's language."""

    tag: str
    decimal: str
    groups: tuple[str, ...]
    currency: str
    symbols: tuple[str, ...]
    dates: tuple[str, ...]
    short_dates: tuple[str, ...]
    tax_rates: tuple[str, str]
    paper: tuple[int, int] = A4

    @property
    def language(self) -> str:
        return self.tag[:2]


_DOTTED, _DAY_DOT = ("%d.%m.%Y", "%d.%m.%y", "%d. %b %Y"), ("%d.%m.",)
_SLASHED, _DAY_SLASH = ("%d/%m/%Y", "%d/%m/%y", "%d %b %Y"), ("%d/%m", "%d %b")
_AMERICAN, _DUTCH = ("%m/%d/%Y", "%m/%d/%y", "%b %d, %Y", "%Y-%m-%d"), ("%d-%m-%Y", "%d %b %Y")
_EURO = ("{} €", "{}€", "{} EUR")

LOCALES = {  # each with its weight
    Locale("en-US", ".", (",",), "$", ("${}", "$ {}"), _AMERICAN, ("%m/%d", "%b %d"), (".0825", ".06"), LETTER): 5,
    Locale("en-GB", ".", (",",), "£", ("£{}",), (*_SLASHED, "%d-%b-%y"), _DAY_SLASH, (".20", ".05")): 3,
    Locale("de-DE", ",", (".",), "€", _EURO, _DOTTED, _DAY_DOT, (".19", ".07")): 3,
    Locale("de-CH", ".", ("'",), "CHF", ("CHF {}",), _DOTTED, _DAY_DOT, (".081", ".026")): 0.7,
    Locale("fr-FR", ",", (" ", " ", "."), "€", _EURO, _SLASHED, _DAY_SLASH, (".20", ".055")): 2.5,
    Locale("es-ES", ",", (".",), "€", _EURO, _SLASHED, _DAY_SLASH, (".21", ".10")): 2,
    Locale("it-IT", ",", (".",), "€", ("€ {}", "{} €"), (*_SLASHED, "%d.%m.%Y"), _DAY_SLASH, (".22", ".10")): 2,
    Locale("nl-NL", ",", (".",), "€", ("€ {}", "EUR {}"), _DUTCH, ("%d-%m", "%d %b"), (".21", ".09")): 2,
}


@dataclass(frozen=True)
class Formats:
    """One document's choice among its locale's forms. In a pattern, `{}` stands for the digits."""

    decimal: str
    group: str
    negative: str
    symbol: str
    percent: str
    long_date: str
    short_date: str

    def number(self, value: Decimal, symbol: bool = False) -> str:
        """The value with as many decimals as it has."""
        text = f"{abs(value):,f}".translate({ord(","): self.group, ord("."): self.decimal})
        sign, money = self.negative if value < 0 else "{}", self.symbol if symbol else "{}"
        sign_outside = money[0] in "$£€" or self.negative.endswith("CR")
        return sign.format(money.format(text)) if sign_outside else money.format(sign.format(text))

    def day(self, day: date, months: list[str], short: bool = False) -> str:
        return day.strftime((self.short_date if short else self.long_date).replace("%b", months[day.month - 1]))
