"""A bank or card statement: the transactions that lead from its opening balance to its closing one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product
from statistics import median_high
from typing import NamedTuple

from layout.extraction.builtin.labels import labels_in, listed, words
from layout.extraction.builtin.reading import LabelPair, TextReading, past_date
from layout.extraction.builtin.transactions import Anchor, Section, balance_of, sections_of
from layout.extraction.builtin.values import Amount, Entry, Form, Found, Text, sum_of
from layout.text.dates import find_dates

MOST_BALANCES = 6  # of each kind, that are tried
AFTER_PERIOD, HALF_YEAR = 45, 180  # days
MOST_SUMS = 1000  # that are kept while the sections' signs are sought
_ACCOUNT = re.compile(
    r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b|(?:[Xx*•]+[ -]?)*\d[\dXx*]*(?:[ -][\dXx*]+\b)*"
)


class Path(NamedTuple):
    """What each section's printed amounts are multiplied by. With 0, the section is left out."""

    cost: int
    signs: tuple[int, ...]


def statement(reading: TextReading) -> Form:
    pairs = reading.pairs("statement")
    sections = sections_of(reading, _anchor(reading, pairs))
    looks_like_card = _looks_like_card(reading, sections)
    tries = []
    for is_card in (looks_like_card, not looks_like_card):
        openings, closings = _balances(reading, pairs, is_card)
        paths = _paths(sections, is_card)
        for opening, closing in product(openings, closings):
            if (path := paths.get(closing.value - opening.value)) and (any(path.signs) or not sections):
                tries.append((path.cost + (is_card != looks_like_card), is_card, opening, closing, path.signs))
    if tries:
        _, is_card, start, end, signs = min(tries, key=lambda one: one[0])
        form = _form(reading, pairs, sections, signs, is_card, (start, end))
        _note_the_rest(form, reading, pairs, [one for one, sign in zip(sections, signs, strict=True) if not sign])
        _flag_turned_signs(form, sections, signs, is_card)
        if is_card and not looks_like_card:
            detail = "The balances add up only if they are owed, and the statement does not say that they are."
            form.flag("opening_balance", "uncertain_rows", detail)
        return form
    openings, closings = _balances(reading, pairs, looks_like_card)
    ends = next(iter(openings), None), next(iter(closings), None)
    signs = tuple(next(_signs(one, looks_like_card))[1] for one in sections)
    form = _form(reading, pairs, sections, signs, looks_like_card, ends)
    _flag_unbalanced(form, ends)
    return form


def _flag_turned_signs(form: Form, sections: list[Section], signs: tuple[int, ...], is_card: bool) -> None:
    for one, sign in zip(sections, signs, strict=True):
        if one.side and sign == -next(_signs(one, is_card))[1]:
            detail = f"The balances add up only if {one.grid.name} is not the {one.side}s that its title says."
            form.flag("transactions", "uncertain_rows", detail)
        elif not one.side and one.has_minus and sign < 0 and not is_card:
            detail = f"The balances add up only if the signs in {one.grid.name} are turned round."
            form.flag("transactions", "uncertain_rows", detail)


def _flag_unbalanced(form: Form, ends: tuple[Amount | None, Amount | None]) -> None:
    for name, balance in zip(("opening", "closing"), ends, strict=True):
        if not balance:
            form.flag(f"{name}_balance", "missing", f"No {name} balance was found, so the transactions are unchecked.")
    if ends[0] and ends[1]:
        reached = sum_of([ends[0], *(entry["amount"] for entry in form.entries)])
        detail = f"The transactions lead from {ends[0].value} to {reached}, but the closing balance is {ends[1].value}."
        form.flag("transactions", "does_not_add_up", detail)


def _form(
    reading: TextReading,
    pairs: list[LabelPair],
    sections: list[Section],
    signs: tuple[int, ...],
    is_card: bool,
    ends: tuple[Amount | None, Amount | None],
) -> Form:
    kept = [(section, sign) for section, sign in zip(sections, signs, strict=True) if sign]
    entries: list[Entry] = [
        {
            "date": one.date,
            "description": one.description,
            "amount": replace(one.amount, value=value),
            "balance": balance_of(one.balance, is_card),
        }
        for section, sign in kept
        for one, value in zip(section.transactions, _values(section, sign, is_card), strict=True)
    ]
    values: Entry = {
        "account": _account(pairs),
        "currency": reading.currency(pairs, ends[1]),
        "opening_balance": ends[0],
        "closing_balance": ends[1],
    }
    form = Form(values, "transactions", entries, list(dict.fromkeys(section.grid for section, _ in kept)))
    if undated := [n for n, entry in enumerate(entries) if not entry["date"]]:
        detail = f"{len(undated)} of the transactions have no date, or none whose year the statement shows."
        form.flag(f"transactions/{undated[0]}/date", "missing", detail)
    return form


def _values(section: Section, sign: int, is_card: bool) -> Iterator[Decimal]:
    """Where a running balance moves by just the amount, that gives its sign."""
    last = None
    for one in section.transactions:
        balance = balance_of(one.balance, is_card)
        if one.is_signed:
            yield one.amount.value
        elif last and balance and not section.has_minus and abs(balance.value - last.value) == one.amount.value:
            yield balance.value - last.value
        else:
            yield sign * one.amount.value
        last = balance


def _signs(section: Section, is_card: bool) -> Iterator[tuple[int, int]]:
    """Each with its cost, the likeliest first."""
    printed = sum_of(one.amount for one in section.transactions if not one.is_signed)
    has_credits = any(one.is_signed and one.amount.value > 0 for one in section.transactions)
    if section.side in ("debit", "credit") and printed:
        usual = 1 if (printed > 0) == (section.side == "credit") else -1
        yield from ((0, usual), (4, -usual))
    else:
        usual = -1 if is_card or (has_credits and not section.has_minus) else 1
        yield from ((0, usual), (2, -usual))
    yield 3, 0


def _paths(sections: list[Section], is_card: bool) -> dict[Decimal, Path]:
    """The likeliest way to each sum."""
    paths = {Decimal(): Path(0, ())}
    for section in sections:
        steps = [
            (cost, sign, sum(_values(section, sign, is_card), Decimal()) if sign else Decimal())
            for cost, sign in _signs(section, is_card)
        ]
        longer = [(path.cost + cost, at + step, path, sign) for at, path in paths.items() for cost, sign, step in steps]
        paths = {}
        for cost, at, path, sign in sorted(longer, key=lambda one: one[0])[:MOST_SUMS]:
            paths.setdefault(at, Path(cost, (*path.signs, sign)))
    return paths


def _balances(reading: TextReading, pairs: list[LabelPair], is_card: bool) -> tuple[list[Amount], list[Amount]]:
    """Those that may be the opening one, and those that may be the closing one."""

    def under(role: str) -> list[Amount]:
        own = sorted((one for one in pairs if one.role == role), key=lambda one: (not one.is_sure, one.is_below))
        found = [(one, amount) for one in own if one.is_last and (amount := reading.amount_after(past_date(one)))]
        if role == "balance" and all(days := [_days(reading, one.label, one)[:1] for one, _ in found]):
            found = [found[n] for n in sorted(range(len(found)), key=days.__getitem__)]  # the newest may be on top
        return [one for pair, amount in found if (one := balance_of(amount, is_card or pair.says("owed")))]

    def some(amounts: list[Amount]) -> list[Amount]:
        return [one for n, one in enumerate(amounts[:50]) if all(one.value != o.value for o in amounts[:n])][
            :MOST_BALANCES
        ]

    plain = under("balance")
    openings = under("opening") or under("brought")[:1] or plain[:1] * bool(plain[1:] or under("closing"))
    return some(openings), some(under("closing") or under("carried")[-1:] + plain[::-1][: max(1, len(plain) - 1)])


def _note_the_rest(form: Form, reading: TextReading, pairs: list[LabelPair], left_out: list[Section]) -> None:
    openings, closings = _balances(reading, pairs, False)
    if openings[1:] and closings[1:]:
        detail = "The statement has the balances of several accounts or periods. Only one's are given."
        form.flag("account", "rival_values", detail)
    for grid in dict.fromkeys(one.grid for one in left_out if one.side or one.grid in form.grids):
        detail = f"Rows of {grid.name} look like transactions and are left out, as the balances add up without them."
        form.flag("transactions", "uncertain_rows", detail)


def _looks_like_card(reading: TextReading, sections: list[Section]) -> bool:
    rows = {row for section in sections for row in section.grid.rows}
    texts = (spot.text for spot in reading.spans if spot.row not in rows and len(spot.text) < 80)
    return any(label.role == "card" for text in texts for label in labels_in(text, "statement"))


def _anchor(reading: TextReading, pairs: list[LabelPair]) -> Anchor | None:
    """The end of the statement's period, or else the middle one of its dates."""
    labelled = [
        (len(days) > 1, words(pair.label)[0] not in listed("dates"), max(days))
        for pair in pairs
        if pair.role in ("date", "closing") and not pair.is_below and (days := _days(reading, pair.text[:50], pair))
    ]
    if labelled:  # a period before a statement's date, and that before the date of anything
        return Anchor(max(labelled)[-1], AFTER_PERIOD)
    days = [reading.read_date(one, spot).value for spot in reading.spans for one in spot.dates]
    return Anchor(median_high(days), HALF_YEAR) if days else None


def _days(reading: TextReading, text: str, pair: LabelPair) -> list[str]:
    return [reading.read_date(one, pair.span).value for one in find_dates(text)]


def _account(pairs: list[LabelPair]) -> Text | None:
    """The first under the best label. A bank's own IBAN may be at the foot."""
    for role in ("account", "iban", "any_account"):
        matches = ((_ACCOUNT.match(one.text), one) for one in pairs if one.role == role)
        if found := [Found(match[0], one.span) for match, one in matches if match and len(match[0]) >= 4]:
            return found[0]
    return None
