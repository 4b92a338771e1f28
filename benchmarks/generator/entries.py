"""Tables of dated or numbered entries, each of which may take several lines.

Further lines of text or dates belong to their entry's cells. A further line with an amount of its own is a row.
"""

from dataclasses import replace

from benchmarks.generator import headers, schedules
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.tables import labelled, record, total_row

FIGURES = (("amount",), ("quantity", "price", "amount"), ("base", "tax", "amount"), ("debit", "credit", "balance"))


def entries(draft: Draft, style: TableStyle, length: int, longer: float, totals: float = 0.5) -> Table:
    """Returns `length` entries. `longer` is the likelihood that one has more lines, and `totals` that any follow."""
    chance, words = draft.chance, draft.words
    columns, topic = _columns(draft), chance.choice(["goods", "goods", "spending", "company"])
    twice = [c.key for c in columns if c.key in ("date", "reference", "contact") and longer and chance.maybe(0.4)]
    columns = [
        replace(c, heading=(f"{words[c.key]}\n{words['due' if c.key == 'date' else 'number']}",))
        if c.key in twice and chance.maybe(0.6)
        else c
        for c in columns
    ]
    most, charges = chance.choice([1, 1, 2, 4]), chance.choice([0, 0, 0, 0.5]) * longer
    details = chance.sample(["details", "details", "trace", "period", "foreign", "code", "letter"], 2)
    last, rows = columns[-1].key, []
    amounts: list[Cell] = []
    for i in range(length):
        line = {c.key: schedules.cell(draft, c.key) for c in columns} | {"position": Cell(str(i + 1))}
        line["date"] = draft.day(3 * (i - length) + chance.randrange(3))
        _work_out(draft, line, amounts[-1] if amounts else None)
        more = [_detail(draft, chance.choice(details)) for _ in range(chance.randint(1, most) * chance.maybe(longer))]
        line["description"] = Cell("\n".join([words.any(topic), *more]))
        for key in twice:
            line[key].text += "\n" + schedules.cell(draft, "date" if key == "date" else "reference").text
        rows.append(record(columns, line))
        amounts.append(line[last])
        if last != "balance" and chance.maybe(charges):
            amounts.append(draft.number(chance.amount(1, 90) * chance.choice([1, -1])))
            label = Cell(words.any(chance.choice(["discount", "shipping", "tax"])), indent=chance.randint(0, 1))
            rows.append(replace(record(columns, {"description": label, last: amounts[-1]}), classes="joined"))
    if chance.maybe(totals):
        rows += _totals(draft, columns, amounts)
    valign = "top" if twice else chance.weighted({"top": 8, "middle": 1.5, "bottom": 0.5})
    style = replace(style, valign=valign, text_share=chance.choice([0, 0, 35, 50]), zebra=style.zebra and not charges)
    table = headers.with_header(draft, columns, rows, style, False)
    table.classes += " named" * (longer > 0 and chance.maybe(0.2))
    gap = chance.choice([0, 0, 2 * style.pad_y])  # at its widest, lines are as far apart as entries
    table.css = f"--detail-gap:{gap}em;--detail-indent:{chance.choice([0, 0, 0.6, 1.5])}em"
    return table


def _columns(draft: Draft) -> list[Column]:
    chance, words = draft.chance, draft.words
    before = chance.some(["position", "date", "reference", "article"], chance.maybe(0.85), 2)
    after = chance.some(["contact", "due"], 0, chance.maybe(0.3))
    place, deep = "low" * chance.maybe(0.22), chance.maybe(0.4)
    columns = [Column(key, (words[key],), "left", key == "description") for key in [*before, "description", *after]]
    for key in chance.choice(FIGURES):
        heading = f"{words[key]} {words.any('qualifiers')}" if deep and chance.maybe(0.6) else words[key]
        columns.append(Column(key, (headers.broken(heading, 12 if deep else 30, 3),), classes=place))
    return columns


def _work_out(draft: Draft, line: dict[str, Cell], before: Cell | None) -> None:
    """Makes an entry's last figure follow from its others, and a balance from the one before."""
    if "price" in line:
        line["quantity"] = draft.number(draft.chance.amount(1, 30, 0))
        line["amount"] = draft.product([line["quantity"], line["price"]])
    elif "tax" in line:
        line["tax"] = draft.number(rounded(line["base"].figure / 5))
        line["amount"] = draft.total([line["base"], line["tax"]])
    elif "balance" in line:
        del line[draft.chance.choice(["debit", "credit"])]
        if before:
            credit, debit = ([line[key]] if key in line else [] for key in ("credit", "debit"))
            line["balance"] = draft.total([before, *credit], debit, kind="balance")


def _detail(draft: Draft, key: str) -> str:
    chance, words = draft.chance, draft.words
    if key == "period":
        return draft.period(chance.choice([7, 30, 365])).text
    if key == "foreign":
        return f"{draft.number(chance.amount(2, 900)).text} USD @ {draft.number(chance.amount(0.7, 1.5, 4)).text}"
    return f"{words['article']}: {words.any(key)}" if key == "code" else words.any(key)


def _totals(draft: Draft, columns: list[Column], amounts: list[Cell]) -> list[Row]:
    chance, words = draft.chance, draft.words
    if columns[-1].key == "balance":
        return [labelled(columns, words["closing"], {"balance": draft.number(amounts[-1].figure)}, "total")]
    align, colon, net = chance.choice(["left", "right", "right"]), chance.choice(["", "", ":"]), draft.total(amounts)
    pairs = [(words["total"], net)]
    if chance.maybe(0.4):
        tax = draft.number(chance.amount(5, 900))
        pairs = [(words["subtotal"], net), (words["tax"], tax), (words["gross"], draft.total([net, tax]))]
    place = chance.choice(["description", columns[-2].key]) if align == "right" else columns[0].key
    rows = [total_row(columns, place, Cell(label + colon, align=align), cell) for label, cell in pairs]
    rows[-1].role = "total"
    return rows
