"""Till receipts on a narrow roll."""

from dataclasses import replace
from decimal import Decimal

from benchmarks.generator import blocks, drawings, lookalikes
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.headers import set_apart
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row, Table
from benchmarks.generator.styles import FONTS, MONO, SANS, TableStyle, choose_font
from benchmarks.generator.tables import headed, labelled, record, total_row

ROLLS = {164: (6.5, 7, 7.5), 204: (7, 8, 8.5), 227: (7.5, 8, 9, 10)}  # 58, 72 and 80 mm in points: their type sizes
TAX_CODES = "AB"


def receipt(draft: Draft) -> Content:
    chance, roll = draft.chance, _choose_roll(draft)
    style = TableStyle(
        pad_x=0.35,
        pad_y=chance.choice([0, 0, 0.1, 0.25]),
        valign=chance.choice(["top", "top", "bottom"]),
        totals=chance.choice(["plain", "bold", "bold", "ruled"]),
        text_share=90,
    )
    layout = chance.weighted({"line_below": 3, "line_above": 1.5, "amount_below": 2, "count": 3, "price": 1.5})
    columns = _columns(draft, layout)
    rows, amounts = _items(draft, columns, layout)
    payment = _payment(draft, [cell for cells in amounts for cell in cells])
    mark = chance.choice(["-", "-", "=", "*", "- ", ""])
    divider = Box("divider", [mark * 120]) if mark else Box("overlined", [])

    body: list[Block]
    if chance.maybe(0.5):
        rows += [labelled(columns, k, {"amount": v}, "subtotal" if i else "total") for i, (k, v) in enumerate(payment)]
        body = [headed(columns, rows, style)]
    else:
        paid = blocks.fields(draft, payment, style, "right")
        paid.rows[0].role = "total"
        body = [headed(columns, rows, style), divider, paid]
    if any(column.key == "code" for column in columns) and chance.maybe(0.7):
        body += [divider, _taxes(draft, amounts, style)]
    return _on_roll(draft, roll, body, divider)


def till(draft: Draft) -> Content:
    """Returns a receipt on which each quantity stands one space before its item, and the totals end the table."""
    chance, words, roll = draft.chance, draft.words, _choose_roll(draft)
    space = 0.6 if FONTS[draft.theme.font][0] == MONO else 0.3
    style = TableStyle(
        pad_x=space * chance.choice([0.5, 0.5, 0.5, 1]),
        pad_y=chance.choice([0, 0, 0.1, 0.3]),
        valign=chance.choice(["top", "top", "top", "bottom"]),
        totals=chance.choice(["plain", "plain", "bold", "ruled"]),
        text_share=90,
    )
    keys = ["quantity", "description", *["price"] * chance.maybe(0.3), "amount"]
    has_header, capitals, symbol = chance.maybe(0.2), chance.maybe(0.5), chance.maybe(0.25)
    columns = [Column(key, (words[key],) * has_header) for key in keys]
    columns[1] = replace(columns[1], align="left", wraps=True)
    times, asides = chance.choice(["", "", "", "x", " x", " X"]), chance.choice([0, 0, 0.3])
    rows, amounts = [], []
    for _ in range(chance.randint(1, chance.choice([4, 14]))):
        count, price = chance.weighted({1: 12, 2: 4, 3: 2, 4: 1, 12: 0.3}), chance.amount(0.8, 40)
        name = words.any("groceries") + f"\n{words.name()}" * chance.maybe(asides)
        amounts.append(draft.number(count * price, symbol))
        cells = {"quantity": Cell(f"{count}{times}", Decimal(count)), "price": draft.number(price)}
        rows.append(
            record(columns, cells | {"description": Cell(name.upper() if capitals else name), "amount": amounts[-1]})
        )
    mark = chance.choice(["-", "=", "*", "", ""])
    divider = Box("divider", [mark * 120]) if mark else Box("", [])
    place, align = chance.choice([("quantity", "left"), ("description", "left"), ("description", "right")])
    paid = [total_row(columns, place, Cell(label, align=align), cell) for label, cell in _payment(draft, amounts)]
    paid[0].role, rows[-1].typed_rule = "total", mark
    set_apart(paid[0], chance.choice([0, 0, 0.6, 1.2, 2.4]))
    table = replace(headed(columns, rows + paid, style), css=f"--detail-indent:{chance.choice([0, 1.2])}em")
    return _on_roll(draft, roll, [replace(table, classes="unbroken-rules")], divider)


def _choose_roll(draft: Draft) -> int:
    """Returns the width of a roll, and sets the draft's type to suit it."""
    chance = draft.chance
    draft.avoid_credit_marks()
    roll = chance.choice(list(ROLLS))
    font = choose_font(chance, MONO if chance.maybe(0.6) else SANS)
    draft.theme = replace(
        draft.theme, font=font, size=chance.choice(ROLLS[roll]), margin=chance.randint(6, 12), gap=0.6
    )
    return roll


def _on_roll(draft: Draft, roll: int, body: list[Block], divider: Box) -> Content:
    """Puts the shop and the date above a receipt's body, and thanks below it."""
    chance, words = draft.chance, draft.words
    logo = drawings.logo(chance, "#000") if chance.maybe(0.4) else ""
    shop: list[Block] = [
        logo,
        blocks.text(words["shop"], classes="bold large"),
        blocks.text(words["street"], words["postal"]),
    ]
    moment = f"{draft.day().text} {chance.randint(7, 21):02}:{chance.randrange(60):02}"
    facts: Block = Box("spread", [blocks.text(moment), blocks.text(f"{words['till']} {chance.randint(1, 12)}")])
    if chance.maybe(0.4):
        facts = blocks.fields(draft, [(words["date"], Cell(moment)), (words["reference"], Cell(words.any("serial")))])
    code = chance.choice([drawings.barcode(chance), drawings.matrix_code(chance), ""])
    ending = Box("center stack", [blocks.text(words["thanks"]), code, blocks.prose(draft, "small_print", 0, 2)])
    if chance.maybe(0.25):
        body += [divider, chance.choice([lookalikes.bullets, lookalikes.notice])(draft)]
    top = Box("center", [*shop, blocks.text(words["phone"])])
    return Content("receipt", [top, facts, divider, *body, divider, ending], roll=roll)


def _columns(draft: Draft, layout: str) -> list[Column]:
    keys = {"count": ["quantity", "description"], "price": ["description", "quantity", "price"]}
    has_header = layout in keys and draft.chance.maybe(0.35)
    columns = [
        Column(key, (draft.words[key],) * has_header, "left" if key == "description" else "right", key == "description")
        for key in [*keys.get(layout, ["description"]), "amount"]
    ]
    return columns + [Column("code")] * (layout != "price" and draft.chance.maybe(0.5))


def _items(draft: Draft, columns: list[Column], layout: str) -> tuple[list[Row], list[list[Cell]]]:
    """The rows, and their amounts by tax code."""
    chance, words = draft.chance, draft.words
    capitals, symbol, times = chance.maybe(0.65), chance.maybe(0.15), chance.choice(["x", "x", "@", "X"])
    has_lines = layout not in ("count", "price")
    rows: list[Row] = []
    amounts: list[list[Cell]] = [[] for _ in TAX_CODES]
    for _ in range(chance.randint(2, 18)):
        name, code = words.any("groceries"), chance.randrange(len(TAX_CODES))
        weighed = has_lines and chance.maybe(0.1)
        count = draft.number(chance.amount(0.2, 2, 3) if weighed else chance.weighted({1: 12, 2: 4, 3: 2, 6: 1}))
        price = draft.number(chance.amount(0.4, 18))
        if layout == "price":
            amount = draft.product([count, price], symbol=symbol)
        else:
            amount = draft.number(rounded(count.figure * price.figure), symbol)
        label = {"description": Cell(name.upper() if capitals else name)}
        figures = {"quantity": count, "price": price, "amount": amount, "code": Cell(TAX_CODES[code])}
        working = {"description": Cell(f"{count.text}{' kg' * weighed} {times} {price.text}", indent=1)}
        lines = [label | figures]
        if has_lines and count.figure != 1:
            orders = {"line_below": [*lines, working], "line_above": [working, *lines]}
            lines = orders.get(layout, [label, working | figures])
        amounts[code].append(amount)
        if chance.maybe(0.08):
            amounts[code].append(saving := draft.number(-rounded(amount.figure / 5), symbol))
            lines.append({"description": Cell(words["discount"], indent=1), "amount": saving})
        rows += [record(columns, line) for line in lines]
    return rows, amounts


def _payment(draft: Draft, amounts: list[Cell]) -> blocks.Pairs:
    words, symbol = draft.words, draft.chance.maybe(0.4)
    total = draft.total(amounts, symbol=symbol)
    if draft.chance.maybe(0.5):
        return [(words["total"].upper(), total), (words["by_card"], draft.number(total.figure, symbol))]
    cash = draft.number(rounded((total.figure // 10 + 1) * 10), symbol)
    change = draft.total([cash], [total], symbol)
    return [(words["total"].upper(), total), (words["cash"], cash), (words["change"], change)]


def _taxes(draft: Draft, amounts: list[list[Cell]], style: TableStyle) -> Table:
    """The tax that the prices include, by code."""
    words, rows = draft.words, []
    for code, rate, cells in zip(TAX_CODES, draft.locale.tax_rates, amounts, strict=True):
        if gross := sum(cell.figure for cell in cells):
            net = draft.number(rounded(gross / (1 + Decimal(rate))))
            tax = draft.number(gross - net.figure)
            rows.append(Row([Cell(f"{code} {draft.percent(rate).text}"), net, tax, draft.total([net, tax])]))
    columns = [Column("rate", (words["rate"],), "left"), *(Column(k, (words[k],)) for k in ("base", "tax", "total"))]
    return headed(columns, rows, style)
