"""Pay slips: several small tables, often side by side."""

from dataclasses import dataclass, replace
from decimal import Decimal

from benchmarks.generator import blocks, lookalikes, schedules
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row, Table
from benchmarks.generator.styles import TableStyle, choose_table_style
from benchmarks.generator.tables import headed, record, section

Line = dict[str, Cell]


@dataclass
class Part:
    """Earnings, taxes or deductions. A line's keys are among name, hours, base, rate, current and to_date."""

    title: str
    lines: list[Line]
    total: Line

    def rows(self, columns: list[Column]) -> list[Row]:
        return [*(record(columns, line) for line in self.lines), record(columns, self.total, "total")]


def payslip(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    draft.avoid_credit_marks()
    layout = chance.weighted({"beside": 5, "stacked": 3, "single": 2})
    draft.theme = replace(draft.theme, size=min(draft.theme.size, 9 if layout == "beside" else 10))
    style = choose_table_style(chance, draft.theme)
    style = replace(style, pad_y=min(style.pad_y, 0.35), pad_x=min(style.pad_x, 0.6))
    symbol, sign = chance.maybe(0.25), chance.choice([1, 1, -1])
    periods = chance.randint(2, 12) if chance.maybe(0.8) else 0

    earnings = _part(draft, "earnings", "gross_pay", _earnings(draft, symbol), periods, symbol)
    gross = earnings.total["current"]
    shown = layout != "beside" and sign > 0 and chance.maybe(0.6)
    taxes = _part(draft, "taxes", "total", _taxes(draft, gross.figure * sign, shown, symbol), periods, symbol)
    others = [
        {"name": Cell(name), "current": draft.number(sign * chance.amount(3, 90), symbol)}
        for name in chance.some(words.all("deduction_names"), 1, 4)
    ]
    deductions = _part(draft, "deductions", "total", others, periods, symbol)

    withheld = [draft.number(part.total["current"].figure, symbol) for part in (taxes, deductions)]
    pay = draft.number(gross.figure, symbol)
    net = draft.total([pay], withheld, symbol) if sign > 0 else draft.total([pay, *withheld], symbol=symbol)
    keys = ("gross_pay", "taxes", "deductions", "net_pay")
    result = [(words[key], cell) for key, cell in zip(keys, (pay, *withheld, net), strict=True)]
    leave: Block = _leave(draft, style) if chance.maybe(0.65) else ""
    ending: list[Block] = [blocks.strip(draft, result, style), blocks.beside(leave, "")]
    if chance.maybe(0.6):
        ending = [blocks.beside(leave, blocks.totals(draft, result, style))]
    body = _tables(draft, layout, [earnings, taxes, deductions], style)
    page = [*_top(draft, style), *body, *ending, *schedules.some(draft, style), *lookalikes.some(draft)]
    footer = blocks.footer(draft, words["company"])
    return Content("payslip", page + blocks.closing(draft), footer, header=lookalikes.running(draft, 0.15))


def _top(draft: Draft, style: TableStyle) -> list[Block]:
    words, person = draft.words, draft.words.person()
    who = [(words["employee"], Cell(person)), (words["staff_number"], Cell(words.any("serial")))]
    when = [(words["period"], draft.period(29)), (words["pay_date"], draft.day(2))]
    account = [("IBAN", Cell(words.any("iban")))]
    layouts: list[list[Block]] = [
        [blocks.beside(blocks.fields(draft, who + account), blocks.fields(draft, when))],
        [blocks.beside(blocks.address(draft, person), blocks.fields(draft, who[1:] + when + account))],
        [blocks.address(draft, person), blocks.strip(draft, who + when, style)],
    ]
    return [blocks.letterhead(draft, words["company"], words["payslip"]), *draft.chance.choice(layouts)]


def _earnings(draft: Draft, symbol: bool) -> list[Line]:
    chance, words = draft.chance, draft.words
    wage, places = chance.amount(12, 70), chance.choice([2, 2, 4])
    regular, *extras = words.all("timed_pay")
    lines = []
    for name in [regular, *chance.some(extras, 0, 4)]:
        hours = draft.number(rounded(chance.amount(80, 174, 0) if name == regular else chance.amount(1, 24, 1)))
        factor = 1 if name == regular else Decimal(chance.choice(["1", "1.25", "1.5"]))
        rate = draft.number(rounded(wage * factor, places), symbol)
        amount = draft.product([hours, rate], symbol=symbol)
        lines.append({"name": Cell(name), "hours": hours, "rate": rate, "current": amount})
    for name in chance.some(words.all("fixed_pay"), 0, 3):
        lines.append({"name": Cell(name), "current": draft.number(chance.amount(20, 900), symbol)})
    return lines


def _taxes(draft: Draft, gross: Decimal, with_rates: bool, symbol: bool) -> list[Line]:
    lines = []
    for name in draft.chance.some(draft.words.all("tax_names"), 2, 5):
        base, rate = draft.number(gross, symbol), draft.percent(draft.chance.amount(0.005, 0.13, 4))
        if with_rates:
            line = {"base": base, "rate": rate, "current": draft.product([base, rate], symbol=symbol)}
        else:
            line = {"current": draft.number(rounded(gross * rate.figure), symbol)}
        lines.append({"name": Cell(name), **line})
    return lines


def _part(draft: Draft, title: str, total_label: str, lines: list[Line], periods: int, symbol: bool) -> Part:
    """Adds the totals, and the year's figures if `periods` have been paid."""
    total = {"name": Cell(draft.words[total_label])}
    for line in lines if periods else []:
        times = draft.chance.choice([periods, draft.chance.randint(1, periods)])
        line["to_date"] = draft.number(line["current"].figure * times, symbol)
        if "hours" in line:
            line["hours_to_date"] = draft.number(line["hours"].figure * times)
    for key in ("current", "to_date") if periods else ("current",):
        total[key] = draft.total([line[key] for line in lines], symbol=symbol)
    return Part(draft.words[title], lines, total)


def _columns(draft: Draft, lines: list[Line], stub: str, spanning: bool) -> list[Column]:
    words, keys = draft.words, {key for line in lines for key in line}
    headings: dict[str, tuple[str, ...]] = {key: (words[key],) for key in ("hours", "base", "rate")}
    if "to_date" not in keys:
        headings["current"] = (words["amount"],)
    elif spanning and "rate" in keys:
        headings = {key: (words["current"], words[key]) for key in ("hours", "base", "rate")}
        headings["current"] = (words["current"], words["amount"])
        headings["hours_to_date"] = (words["to_date"], words["hours"])
        headings["to_date"] = (words["to_date"], words["amount"])
    else:
        headings |= {key: (words["amount"],) * spanning + (words[key],) for key in ("current", "to_date")}
    return [Column("name", (stub,), "left", wraps=True)] + [Column(k, h) for k, h in headings.items() if k in keys]


def _tables(draft: Draft, layout: str, parts: list[Part], style: TableStyle) -> list[Block]:
    chance, words = draft.chance, draft.words
    spanning, titles_above = chance.maybe(0.55), chance.maybe(0.5)
    if layout == "single":
        columns = _columns(draft, [line for part in parts for line in part.lines], words["description"], spanning)
        rows = [row for part in parts for row in (section(columns, part.title), *part.rows(columns))]
        return [headed(columns, rows, style)]
    tables: list[Block] = []
    for part in parts:
        columns = _columns(draft, part.lines, words["description"] if titles_above else part.title, spanning)
        table = headed(columns, part.rows(columns), style)
        tables.append(blocks.titled(part.title, table) if titles_above else table)
    if layout == "stacked":
        return tables
    if chance.maybe(0.5):
        return [tables[0], blocks.beside(*tables[1:])]
    return [blocks.beside(tables[0], Box("stack", tables[1:]), shares=(1.5, 1))]


def _leave(draft: Draft, style: TableStyle) -> Table:
    chance, words = draft.chance, draft.words
    columns = [Column("name", (words["leave"],), "left")]
    columns += [Column(key, (words[key],)) for key in ("earned", "used", "balance")]
    rows, places = [], chance.randint(0, 2)
    for name in chance.some(words.all("leave_names"), 1, 3):
        earned, used = draft.number(chance.amount(10, 120, places)), draft.number(chance.amount(1, 14, places))
        rows.append(Row([Cell(name), earned, used, draft.total([earned], [used], kind="balance")]))
    return headed(columns, rows, style)
