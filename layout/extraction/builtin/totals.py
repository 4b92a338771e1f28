"""An invoice's net, tax and total, chosen by their labels and by what adds up."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, product
from typing import NamedTuple

from layout.extraction.builtin.reading import SHORT_TABLE, LabelPair, TextReading, credited, past_date
from layout.extraction.builtin.values import Amount, first_flagging_conflicts, sum_of
from layout.semantics.arithmetic.rounding import CENT, sum_holds

MOST = 12  # different amounts under one kind of label
MOST_ADJUSTMENTS = 5
MOST_RATES = 6
TOTALS = ("gross", "total", "due")  # the best first


class Totals(NamedTuple):
    net: Amount | None
    tax: Amount | None
    total: Amount | None


class Amounts:
    """The labelled amounts of a document."""

    def __init__(self, reading: TextReading, pairs: list[LabelPair]) -> None:
        self._reading = reading
        self._best: dict[str, list[Amount]] = defaultdict(list)
        self._all: dict[str, list[Amount]] = defaultdict(list)
        steps: dict[Decimal, set[Decimal]] = defaultdict(set)
        for pair in map(past_date, pairs):
            if amount := credited(reading.amount_after(pair), pair.text):
                amount = _of_column(reading, amount) if pair.is_below else amount
                if pair.is_below and pair.role in TOTALS and not _is_printed(amount):
                    continue
                self._all[pair.role].append(amount)
                if pair.role == "adjustment":
                    steps[amount.value].update(_steps(pair, amount.value))
                if pair.is_sure and pair.is_last:
                    self._best[pair.role].append(amount)
        named = [one.value for one in self.every("adjustment")[:MOST_ADJUSTMENTS]]
        self._adjustments = {sum(chosen, Decimal()) for chosen in product(*(steps[value] for value in named))}
        self._of_credits = {sum(chosen, Decimal()) for chosen in product(*((Decimal(), one, -one) for one in named))}

    def best(self, *roles: str) -> list[Amount]:
        return _distinct([one for role in roles for one in self._best[role]])

    def every(self, *roles: str) -> list[Amount]:
        return _distinct(self.best(*roles) + [one for role in roles for one in self._all[role]])

    def leads_to(self, terms: list[Decimal], end: Decimal) -> bool:
        """With any of the discounts, shipping and the like that it names. A credit note signs them in any way."""
        adjustments = self._of_credits if end < 0 else self._adjustments
        return any(sum_holds(end, [*terms, adjustment], CENT) for adjustment in adjustments)

    def totals(self, lines: Decimal | None) -> Totals:
        net, tax, total = self._chosen(lines)
        if not (tax and total):
            return Totals(net, tax, total)
        if abs(tax.value) > abs(total.value):
            return Totals(net, tax.doubted("does_not_add_up", f"It is more than the total, {total.value}."), total)
        if not net or not (between := self._between(net, tax)):
            return Totals(net, tax, total)
        if not sum_holds(total.value, [net.value, tax.value], CENT):  # the subtotal is not what is taxed
            return Totals(net if total.doubts or self.best("net") else None, tax, total)
        if (less := sum_of(between)) < 0 < total.value:
            total = total.doubted("does_not_add_up", f"It leaves out the {less} that stands above the tax.")
        return Totals(net, tax, total)

    def _between(self, upper: Amount, lower: Amount) -> list[Amount]:
        """The adjustments that are printed under the one and over the other."""

        def place(one: Amount) -> tuple[int, float]:
            return (one.span.region.page, one.span.region.bbox[3]) if one.span else (0, 0)

        return [one for one in self.best("adjustment") if one.value and place(upper) < place(one) < place(lower)]

    def _chosen(self, lines: Decimal | None) -> Totals:
        total, taxes = self._total(), self._taxes()
        for one in self._totals_to_try(total):
            for tax, net in product(taxes, self.every("net", "subtotal", "total")):
                if tax.value and net.value != one.value and sum_holds(one.value, [net.value, tax.value], CENT):
                    return Totals(net, tax, one)
        nets = self.best("net") or self.best("subtotal")
        for one in self._totals_to_try(total):
            if found := self._with_charges(one, nets, taxes, lines):
                return found
        if not self.every(*TOTALS):
            for net, tax in product(nets[-1:], taxes):
                if tax.value and (printed := self._printed(net.value + tax.value)):
                    return Totals(net, tax, printed)
        return self._unproven(nets, total)

    def _with_charges(
        self, total: Amount, nets: list[Amount], taxes: list[Amount], lines: Decimal | None
    ) -> Totals | None:
        """The net and tax that lead to `total` by way of other printed amounts."""
        for tax in filter(lambda tax: tax.value, taxes):
            if fitting := [net for net in nets if self.leads_to([net.value, tax.value], total.value)]:
                return Totals(fitting[0], tax, total)
            if not nets and lines is not None and self.leads_to([lines, tax.value], total.value):
                return Totals(None, tax, total)
        return None

    def _printed(self, value: Decimal) -> Amount | None:
        """A total under a label that is not known."""
        spots = reversed(self._reading.spans)
        amounts = (self._reading.read_number(one, spot) for spot in spots for one in spot.numbers if not one.is_percent)
        return next((one for one in amounts if one.value == value), None)

    def _unproven(self, nets: list[Amount], total: Amount | None) -> Totals:
        net = first_flagging_conflicts(nets[::-1])
        tax = first_flagging_conflicts(self.best("tax_total") or self.best("tax"))
        if not (net and total):
            return Totals(net, tax, total)
        if same := next((one for one in nets if self.leads_to([one.value], total.value)), None):
            if not (tax and tax.value) and (self.best("net") or not sum_of(self.every("tax_total", "tax"))):
                return Totals(same, tax, total)
            if not self.best("net"):  # the prices have their tax in them
                return Totals(None, tax, total)
        if tax:
            told = f"The net of {net.value} and the tax of {tax.value} make {net.value + tax.value}"
        else:
            told = f"The net is {net.value} and no tax was found"
        return Totals(net, tax, total.doubted("does_not_add_up", f"{told}, but the total is {total.value}."))

    def _total(self) -> Amount | None:
        due = [one for one in self.best("due") if one.value]
        found = self._gross() or self.best("total") or due or self.every(*TOTALS)
        if not found:
            paid = first_flagging_conflicts(self.best("paid"))
            return paid and paid.doubted("other_label", "No total was found. This is what was paid.")
        settled = {abs(one.value) for one in due + self.best("paid")}
        found = sorted(found, key=lambda one: -abs(one.value))
        if abs(found[0].value) in settled or sum_of(found[1:]) == found[0].value:
            return found[0]
        if more := [one for one in due if abs(one.value) > abs(found[0].value) and not self.best("gross")]:
            return first_flagging_conflicts([found[0], *more])
        return first_flagging_conflicts(found)

    def _gross(self) -> list[Amount]:
        """A plain total that is larger is its rival."""
        gross = self.best("gross")
        return gross and gross + [
            one for one in self.best("total") if all(abs(one.value) > abs(g.value) for g in gross)
        ]

    def _totals_to_try(self, total: Amount | None) -> list[Amount]:
        """The largest first, since a tax summary has a smaller sum for each rate."""
        others = self._gross() + self.every("gross") if self.best("gross") else self.every(*TOTALS)
        least = abs(total.value) if total and not total.doubts else 0
        return sorted((one for one in others if abs(one.value) >= least), key=lambda one: -abs(one.value))

    def _taxes(self) -> list[Amount]:
        """As printed, or the sum of several rates' amounts."""
        lines = list({(one.value, one.span and one.span.row): one for one in self._best["tax"]}.values())
        sums = [replace(some[0], value=sum_of(some)) for some in (self.best("tax"), lines) if some[1:]]
        some = (one for count in (2, 3) for one in combinations(self.every("tax")[-MOST_RATES:], count))
        return self.every("tax_total", "tax") + sums + [replace(one[0], value=sum_of(one)) for one in some]


def _steps(pair: LabelPair, value: Decimal) -> set[Decimal]:
    """What an adjustment may do to a positive sum. It may be in the lines already."""
    if value < 0 or pair.says("reductions"):
        return {Decimal(), -abs(value)}
    return {Decimal(), value} if pair.says("charges") else {Decimal(), value, -value}


def _of_column(reading: TextReading, first: Amount) -> Amount:
    """Under a tax summary's header stands an amount for each rate, and perhaps their sum."""
    spot = first.span
    if not (spot and spot.row.grid and spot.row is spot.row.grid.rows[0]):
        return first
    column = [one for cell in spot.row.grid.column(spot.col)[:MOST_RATES] if (one := reading.amount(cell))]
    if not column[1:] or spot.row.grid.rows[SHORT_TABLE:]:
        return first
    return column[-1] if column[-1].value == sum_of(column[:-1]) else replace(first, value=sum_of(column))


def _is_printed(amount: Amount) -> bool:
    return bool(amount.span and any(amount.value in one.readings.values() for one in amount.span.numbers))


def _distinct(amounts: list[Amount]) -> list[Amount]:
    first: dict[Decimal, Amount] = {}
    for one in amounts:
        first.setdefault(one.value, one)
    return list(first.values())[-MOST:]
