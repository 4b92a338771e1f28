"""Invoices, credit notes and orders."""

from dataclasses import replace
from decimal import Decimal

from benchmarks.generator import blocks, lookalikes, schedules
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row, Table
from benchmarks.generator.styles import TableStyle, choose_table_style, tightened
from benchmarks.generator.tables import headed, labelled, record, section, span_down

Item = dict[str, Cell]


def invoice(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    variant = chance.weighted({"invoice": 7, "credit_note": 1.5, "order": 1.5})
    grouping = chance.weighted({"none": 7, "sections": 2, "deliveries": 1})
    style = choose_table_style(chance, draft.theme)
    if grouping == "deliveries":
        style = replace(style, zebra=False)
    elif style.rules in ("columns", "frame") and chance.maybe(0.6):
        style = replace(style, blank_foot=chance.randint(3, 12), valign="top", zebra=False)
    elif chance.maybe(0.2):
        style = replace(style, blank_foot=chance.randint(6, 22), valign="top", zebra=False)
    if chance.maybe(0.12):
        style = tightened(style, draft.theme)
    all_detailed = chance.maybe(0.15)
    style = replace(style, small_details=style.small_details or all_detailed)
    symbol = chance.maybe(0.35)
    columns = _columns(draft, grouping)
    count = chance.weighted({chance.randint(1, 4): 4, chance.randint(5, 11): 5, chance.randint(12, 30): 1.3})
    sign = -1 if variant == "credit_note" and chance.maybe(0.7) else 1
    items = _items(draft, columns, count, sign, symbol, 1 if all_detailed else chance.choice([0, 0, 0.3, 0.9]))
    rows, amounts = _rows(draft, columns, items, grouping, symbol)
    totals, taxes = _totals(draft, items, amounts, symbol or chance.maybe(0.5), style)

    under: Block = ""
    if chance.maybe(0.7 if style.blank_foot else 0.2 if taxes else 0.45):
        rows += _total_rows(draft, columns, totals)
    elif chance.maybe(0.15):
        under = blocks.strip(draft, totals, style)
    else:
        under = blocks.totals(draft, totals, style)
    aside: Block = taxes or (blocks.prose(draft, "letter", 1, 2) if chance.maybe(0.4) else "")
    is_wide = isinstance(under, Table) and not under.fields
    foot = [aside, under] if is_wide else [blocks.beside(aside, under, shares=(chance.uniform(1, 1.5), 1))]
    if not is_wide and under and chance.maybe(0.7 if taxes else 0.3):
        foot = [Box("", foot, f"margin-top:{chance.choice([0, 0.2, 0.5])}em")]
    top = [blocks.letterhead(draft, words["company"], words[variant]), *_parties(draft, style)]
    body = Box("", [headed(columns, rows, style, splits=True)])
    ending = [*schedules.some(draft, style), *lookalikes.some(draft), *blocks.closing(draft)]
    footer = blocks.footer(draft, words["company"])
    return Content(variant, [*top, body, *foot, *ending], footer, header=lookalikes.running(draft, 0.15))


def _parties(draft: Draft, style: TableStyle) -> list[Block]:
    chance, words = draft.chance, draft.words
    extras = [
        (words["due"], draft.day(30)),
        (words["customer"], Cell(words.any("serial"))),
        (words["reference"], Cell(words.any("code"))),
        (words["contact"], Cell(words.person())),
    ]
    facts = [(words["number"], Cell(words.any("serial"))), (words["date"], draft.day()), *chance.some(extras, 1, 3)]
    frame, buyer = chance.choice(["", "", "", "boxed", "tinted"]), words.any("company")
    both = [blocks.address(draft, buyer, words[key], frame) for key in ("bill_to", "ship_to")]
    layouts: list[list[Block]] = [
        [blocks.beside(*both), blocks.strip(draft, facts, style)],
        [blocks.beside(*both, blocks.fields(draft, facts), shares=(1, 1, 1.3))],
        [blocks.beside(blocks.address(draft, buyer), Box("to-right", [blocks.fields(draft, facts)]))],
        [blocks.fields(draft, facts), blocks.beside(*both)],
    ]
    return chance.choice(layouts) + ([blocks.prose(draft, "letter", 1, 2)] if chance.maybe(0.3) else [])


def _columns(draft: Draft, grouping: str) -> list[Column]:
    chance, words = draft.chance, draft.words
    figures = chance.weighted({"right": 8, "center": 1, "left": 0.7})
    currency = f" ({draft.locale.currency})" if chance.maybe(0.2) else ""

    def column(key: str, align: str, likelihood: float = 1, suffix: str = "") -> list[Column]:
        return [Column(key, (words[key] + suffix,), align, key == "description")] if chance.maybe(likelihood) else []

    lead = column("delivery", "left") if grouping == "deliveries" else column("position", "center", 0.4)
    what = column("article", "left", 0.45) + column("date", "left", 0.12) + column("description", "left")
    count = column("quantity", chance.choice([figures, "center"])) + column("unit", "left", 0.35)
    taxed = column("tax", figures, 0.35)
    if taxed and chance.maybe(0.35):
        taxed = [
            Column(key, (words["tax"], words[head]), figures) for key, head in (("tax", "rate"), ("duty", "amount"))
        ]
    price = column("price", figures, 1, currency) + column("discount", figures, 0.3)
    middle = count + what if chance.maybe(0.2) else what + count
    return lead + middle + price + taxed + column("line_total", figures, 1, currency)


def _items(draft: Draft, columns: list[Column], count: int, sign: int, symbol: bool, detailed: float) -> list[Item]:
    """`detailed` is the chance that an item has a line of detail under its description."""
    chance, words = draft.chance, draft.words
    keys = {column.key for column in columns}
    places = chance.weighted({0: 6, 1: 1, 2: 2})
    step, dearest = chance.choice([1, 1, 10]), chance.choice([60, 400, 4000])
    items = []
    for i in range(count):
        quantity = rounded(chance.amount(1, 40, places if chance.maybe(0.3) else 0), places)
        detail = f"\n{words.any('details')}" if chance.maybe(detailed) else ""
        item = {
            "position": Cell(str((i + 1) * step)),
            "article": Cell(words.any("code") if chance.maybe(0.9) else ""),
            "date": draft.day(i - count),
            "description": Cell(words.any("goods") + detail),
            "quantity": draft.number(quantity),
            "unit": Cell(words.any("units")),
            "price": draft.number(chance.amount(0.8, dearest) * (-sign if i and chance.maybe(0.04) else sign), symbol),
            "tax": draft.percent(draft.locale.tax_rates["tax" in keys and chance.maybe(0.3)]),
        }
        discounts = []
        if "discount" in keys and chance.maybe(0.3):
            discounts.append(item.setdefault("discount", draft.percent(chance.choice([".03", ".05", ".10", ".125"]))))
        item["line_total"] = draft.product([item["quantity"], item["price"]], discounts, symbol)
        if "duty" in keys:
            item["duty"] = draft.product([item["line_total"], item["tax"]], symbol=symbol)
        items.append(item)
    return items


def _rows(
    draft: Draft, columns: list[Column], items: list[Item], grouping: str, symbol: bool
) -> tuple[list[Row], list[Cell]]:
    """The items' rows, and the figures that add up to the net amount."""
    chance, words = draft.chance, draft.words
    titles = chance.some(words.all("groups"), 2, 3)
    size = len(items) if grouping == "none" else min(8, -(-len(items) // len(titles)))
    subtotals = grouping == "sections" and size > 1 and chance.maybe(0.6)
    rows, amounts = [], []
    for n, start in enumerate(range(0, len(items), size)):
        group = items[start : start + size]
        lines, figures = [record(columns, item) for item in group], [item["line_total"] for item in group]
        if grouping == "deliveries":
            span_down(lines, Cell(words.any("serial")))
        if grouping == "sections":
            lines.insert(0, section(columns, titles[n % len(titles)]))
        if subtotals:
            figures = [draft.total(figures, symbol=symbol)]
            lines.append(labelled(columns, words["subtotal"], {"line_total": figures[0]}, "subtotal", "right"))
        rows += lines
        amounts += figures
    return rows, amounts


def _totals(
    draft: Draft, items: list[Item], amounts: list[Cell], symbol: bool, style: TableStyle
) -> tuple[list[tuple[str, Cell]], Table | None]:
    """The lines from the net amount to what is owed, and sometimes a table of the tax by rate."""
    chance, words = draft.chance, draft.words
    lines = [(words["subtotal"], draft.total(amounts, symbol=symbol))]
    by_rate = []
    tabulated = chance.maybe(0.4)
    for rate in sorted({item["tax"].figure for item in items}):
        taxed = [item for item in items if item["tax"].figure == rate]
        percent, nets = draft.percent(rate), [item["line_total"] for item in taxed]
        if "duty" in items[0]:
            tax = draft.total([item["duty"] for item in taxed], symbol=symbol)
        else:
            tax = draft.number(rounded(sum(net.figure for net in nets) * rate), symbol)
        lines.append((f"{words['tax']} {percent.text}", tax))
        if tabulated:
            by_rate.append(Row([percent, draft.total(nets), draft.number(tax.figure)]))
    if lines[0][1].figure > 0 and chance.maybe(0.3):
        lines.append((words["shipping"], draft.number(chance.amount(4, 60), symbol)))
    gross = draft.total([cell for _, cell in lines], symbol=symbol)
    lines.append((words["gross"], gross))
    if gross.figure > 0 and chance.maybe(0.25):
        paid = draft.number(-rounded(gross.figure * Decimal("0.3")), symbol)
        lines += [(words["paid"], paid), (words["owed"], draft.total([gross, paid], symbol=symbol))]
    columns = [Column(key, (words[key],)) for key in ("rate", "base", "tax")]
    return lines, headed(columns, by_rate, replace(style, full_width=False, blank_foot=0)) if tabulated else None


def _total_rows(draft: Draft, columns: list[Column], totals: blocks.Pairs) -> list[Row]:
    align = draft.chance.choice(["right", "right", "left"])
    rows = [labelled(columns, label, {"line_total": cell}, "subtotal", align) for label, cell in totals]
    if draft.chance.maybe(0.4) and len(columns) > 3:
        for row in rows:
            row.cells[0].col_span = 2
            row.cells.insert(0, Cell(col_span=len(columns) - 3))
    rows[-1].role = "total"
    return rows
