"""A value and where it stands, and how a spot's text is read as the type that a field wants."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from layout.extraction.document import Document, Row, Spot
from layout.extraction.schema_tree import Shape
from layout.extraction.words import words
from layout.text.dates import Date
from layout.text.marks import RAISED
from layout.text.numbers import CURRENCY_SIGN, Number, is_amount

MARKS = dict.fromkeys(("☒", "☑", "✓", "✔", "x", "y", "yes", "true"), True)
MARKS |= dict.fromkeys(("☐", "n", "no", "false"), False)
CURRENCIES = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹", "krw": "₩"}
_QUALIFIER = re.compile(rf"(?:[kKMB]| ?(?i:cr|dr|bn|thousand|million|billion|lakh|crore|mio))(?![^\W{RAISED}])")
_NOTHING = re.compile(
    rf"[\s_.–—-]*|{CURRENCY_SIGN} ?[–—-]+|n/?a|null|none|nil|unknown|not (?:available|specified|provided)", re.I
)


@dataclass(frozen=True)
class Doubt:
    code: str
    detail: str


@dataclass(frozen=True)
class Value:
    value: Any
    spot: Spot
    start: int = 0  # in the spot's text
    is_whole: bool = True  # whether it is all that the spot says
    doubt: Doubt | None = None
    rest: tuple[Spot, ...] = ()  # those that it runs on into


@dataclass(frozen=True)
class Item:
    """One of an array's, and the row that it is taken from."""

    content: Any  # dicts, lists of `Item`, a `Value` or a `Doubt` at each leaf, and None for what is not said
    row: Row | None
    doubt: Doubt | None = None


def values_in(content: Any, deep: bool = True) -> Iterator[Value]:
    """With `deep`, those in arrays too."""
    if isinstance(content, Value):
        yield content
    elif isinstance(content, dict):
        for inner in content.values():
            yield from values_in(inner, deep)
    elif isinstance(content, list) and deep:
        for item in content:
            yield from values_in(item.content)


def says_nothing(text: str) -> bool:
    return bool(_NOTHING.fullmatch(text))


def read_cell(document: Document, spot: Spot, shape: Shape) -> Value | Doubt | None:
    if found := _typed(document, spot, shape):
        return found
    is_text = shape.takes("string") and not shape.is_date and not shape.options
    if says_nothing(spot.text) and (shape.is_numeric or not is_text):
        return None
    if is_text:
        return Value(spot.text, spot)
    wanted = "one of the enum" if shape.options else "a date" if shape.is_date else " or ".join(sorted(shape.types))
    return Doubt("wrong_type", f"The cell says {quoted(spot.text)}, and the schema wants {wanted}.")


def _number_doubt(spot: Spot, number: Number, readings: list[Decimal]) -> Doubt | None:
    if len(readings) > 1:
        either = " or ".join(str(_plain(one)) for one in readings)
        return Doubt("ambiguous_number", f"{quoted(number.digits)} may be {either}, and nothing shows which.")
    if (mark_after := _QUALIFIER.match(spot.text, number.end)) or number.side:
        printed = quoted(spot.text[number.start : mark_after.end() if mark_after else number.end])
        return Doubt("ambiguous_number", f"{printed} is read as its figure alone, so check its sign and its size.")
    return None


def read_number(document: Document, spot: Spot, number: Number, shape: Shape, hint: Any = None) -> Value | None:
    """None if the field cannot hold it. Of two readings, `hint` is taken, but is still in doubt."""
    readings, mark = number.readings, document.habits(spot).mark if number.is_ambiguous else None
    fitting = [readings[mark]] if mark else list(dict.fromkeys(readings.values()))
    fitting = [one / 100 if number.is_percent and shape.is_fraction else one for one in fitting]
    if not shape.takes("number"):
        fitting = [one for one in fitting if one == int(one)]
    if not fitting:
        return None
    doubt = _number_doubt(spot, number, fitting)
    chosen = hint if hint in fitting else fitting[0]
    return Value(_plain(chosen), spot, number.start, number.end - number.start == len(spot.text), doubt)


def read_date(document: Document, spot: Spot, date: Date, hint: str | None = None) -> Value:
    day = date.read(document.habits(spot).first)
    fitting, doubt = [day] if day else list(dict.fromkeys(date.readings.values())), None
    if len(fitting) > 1:
        printed = quoted(spot.text[date.start : date.end])
        doubt = Doubt("ambiguous_date", f"{printed} may be {' or '.join(fitting)}, and nothing shows which.")
    chosen = hint if hint in fitting else fitting[0]
    return Value(chosen, spot, date.start, date.end - date.start == len(spot.text), doubt)


def quoted(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:79]}…"


def _typed(document: Document, spot: Spot, shape: Shape) -> Value | None:
    if shape.is_date and len(spot.dates) == 1:
        return read_date(document, spot, spot.dates[0])
    if shape.is_numeric and len(spot.numbers) == 1 and not spot.dates:
        is_text = shape.takes("string") and not is_amount(spot.text)
        return None if is_text else read_number(document, spot, spot.numbers[0], shape)
    if "boolean" in shape.types and spot.text.lower() in MARKS:
        return Value(MARKS[spot.text.lower()], spot)
    return _option(spot, shape) if shape.options else None


def _option(spot: Spot, shape: Shape) -> Value | None:
    """The option that the cell is, or else the only one that it names."""
    said = f" {' '.join(words(spot.text))} "
    forms = {option: f" {' '.join(words(str(option)))} " for option in shape.options}
    same = [option for option in forms if option == spot.text] or [o for o, form in forms.items() if form == said]
    named = same or [o for o, form in forms.items() if form in said or CURRENCIES.get(form.strip(), "\0") in spot.text]
    return Value(named[0], spot, is_whole=bool(same)) if len(named) == 1 else None


def _plain(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
