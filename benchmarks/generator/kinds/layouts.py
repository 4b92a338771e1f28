"""Pages that each dwell on one layout that is hard to read, in as many geometries as real pages have."""

from dataclasses import replace

from benchmarks.generator import blocks, charts, diagrams, indexes, schedules
from benchmarks.generator.draft import Draft
from benchmarks.generator.entries import entries
from benchmarks.generator.headers import quiet_style, set_apart
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row, Table
from benchmarks.generator.series import series
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.surroundings import captioned, page
from benchmarks.generator.tables import headed, record

LABEL_WIDTH, FIGURE_WIDTH = 13, 7  # ems, roughly


def headers(draft: Draft) -> Content:
    """Returns a page of tables whose headers take several lines, most of them close under a title."""
    chance = draft.chance
    if chance.maybe(0.2):
        draft.turn_page()
    if chance.maybe(0.15):
        return _in_columns(draft)
    count, style = chance.weighted({1: 3, 2: 3, 3: 1}), replace(quiet_style(draft), full_width=chance.maybe(0.7))
    tables = [series(draft, style, _figures(draft), chance.randint(3, 28 // count), 0.9) for _ in range(count)]
    return page(draft, "headers", [captioned(draft, table, 0.85) for table in tables], 0.15)


def records(draft: Draft) -> Content:
    """Returns a page with a table whose records take several lines."""
    chance, style = draft.chance, quiet_style(draft)
    if chance.maybe(0.25):
        table = series(draft, style, _figures(draft), chance.randint(5, 24), labels="long", bare=0.1)
        return page(draft, "wrapped labels", [captioned(draft, table)], 0.1)
    table = entries(draft, style, chance.randint(2, 14), chance.choice([0.25, 0.6, 1, 1]))
    return page(draft, "entries", [captioned(draft, table, 0.35, 0.15, short=True)], 0.8)


def totals(draft: Draft) -> Content:
    """Returns a page of tables whose totals stand anywhere from right under them to many lines below."""
    chance = draft.chance
    style = replace(quiet_style(draft), totals=chance.choice(["plain", "plain", "bold", "bold", "ruled", "double"]))
    body: list[Block] = []
    for _ in range(count := chance.weighted({1: 3, 2: 2})):
        length = chance.randint(2, 12 // count)
        if chance.maybe(0.5):
            table = entries(draft, style, length, chance.choice([0, 0, 0.4]), 1)
        else:
            table = series(draft, style, _figures(draft), length, totals=1, bare=0.15 * (count == 1))
        last = max(r for r, row in enumerate(table.rows) if row.role == "body")
        gap = chance.choice([0, 0.5, 1.2, 1.2, 2.4, 3.6, chance.uniform(4, 16 / count)])
        if last + 1 < len(table.rows):
            if style.rules == "none" and chance.maybe(0.5):
                set_apart(table.rows[last + 1], gap)
            else:
                table.style = replace(table.style, blank_foot=round(gap, 1), valign="top", leaders="")
                table.columns = [replace(column, classes="") for column in table.columns]
        body.append(captioned(draft, table, 0.5, 0.3, short=True))
    return page(draft, "totals", body, 0.6)


def neighbours(draft: Draft) -> Content:
    """Returns a page of tables side by side, closely stacked, or both."""
    chance = draft.chance
    variant = chance.weighted({"beside": 3, "stacked": 4, "both": 3})
    if variant != "stacked":
        draft.theme = replace(draft.theme, size=min(draft.theme.size, chance.choice([7, 8, 9])))
    share = 1 if variant == "stacked" else 0.47
    style, titles, alike = quiet_style(draft), chance.choice([0, 1, 1]), chance.maybe(0.5)
    count, length = _figures(draft, share), chance.randint(3, 9)

    def table() -> Box:
        look = style if chance.maybe(0.85) else quiet_style(draft)
        size = length if variant == "beside" and chance.maybe(0.5) else chance.randint(1, 7)
        made = series(draft, look, count if alike else _figures(draft, share), size, 0.25)
        if alike:
            made.columns = [
                replace(c, width=f"{min(64 // count, 18)}%") if "figure" in c.key else c for c in made.columns
            ]
        return captioned(draft, made, titles, 0.08, short=True)

    def stack(least: int, most: int) -> Box:
        gap = chance.choice([0.4, 0.8, 1.2, 1.8])
        return Box(
            "", [Box("", [table()], f"margin-top:{gap * bool(n)}em") for n in range(chance.randint(least, most))]
        )

    if variant == "stacked":
        return page(draft, variant, [stack(2, 4)])
    sides = [table(), table()] if variant == "beside" else [stack(1, 3), stack(2, 3)]
    chance.shuffle(sides)
    pair = blocks.beside(*sides, shares=[1, chance.uniform(0.85, 1.2)])
    return page(draft, variant, [replace(pair, css=f"gap:{chance.choice([0.8, 1.5, 2.5, 4])}em")], 0.5)


def distant(draft: Draft) -> Content:
    """Returns a page with a wide gap inside a table, between its labels and its figures."""
    chance, style = draft.chance, quiet_style(draft)
    if chance.maybe(0.25):
        draft.turn_page()
    body: list[Block] = []
    for _ in range(count := chance.randint(1, 2)):
        length = chance.randint(3, 20 // count)
        if chance.maybe(0.3):
            table = entries(draft, style, 1 + length // 2, chance.choice([0, 0.7]))
        else:
            table = series(
                draft, style, _figures(draft, 0.7), length, labels=chance.choice(["lines", "names", "codes"])
            )
        table.style = replace(table.style, text_share=0)
        far = f"{chance.randint(50, 85)}%"
        table.columns = [replace(c, width=far) if c.key in ("label", "description") else c for c in table.columns]
        body.append(captioned(draft, table))
    return page(draft, "distant", body)


def ruled(draft: Draft) -> Content:
    """Returns a page of ruled tables with lines or edges that part no columns.

    Each cell has a frame of its own, or shading with seams as word processors draw it, or its cents set apart.
    """
    chance = draft.chance
    variant = chance.weighted({"framed-cells": 3, "inset": 3, "ruled-cents": 2, "spaced-cents": 1})
    style = replace(quiet_style(draft, "grid"), pad_x=chance.choice([0.3, 0.55, 0.8]))
    if variant == "inset":
        style = replace(style, head=chance.choice(["shaded", "dark"]), zebra=chance.maybe(0.6))
    elif "cents" in variant:
        draft.write_negatives("-{}")
        style = replace(style, rules=chance.choice(["grid", "columns", "rows" if "ruled" in variant else "none"]))
    body: list[Block] = []
    for _ in range(count := chance.randint(1, 2)):
        length = chance.randint(2, 14 // count)
        if "cents" in variant or chance.maybe(0.5):
            table = entries(draft, style, length, chance.choice([0, 0.5]))
        elif chance.maybe(0.4):
            table = _two_columns(draft, replace(style, full_width=False))
        else:
            table = series(draft, style, _figures(draft), length)
        if "cents" in variant:
            table.columns = [
                replace(c, classes=f"{c.classes} ledger") if c.align == "right" and c.key != "quantity" else c
                for c in table.columns
            ]
        table.classes += f" {variant}"
        table.css += f";--spacing:{chance.choice([1, 1.5, 2.5, 4])}pt"
        body.append(captioned(draft, table))
    return page(draft, variant, body, 0.5)


def small(draft: Draft) -> Content:
    """Returns a page of prose round small tables of one or two columns, and ruled tables that are left blank."""
    chance = draft.chance
    body: list[Block] = []
    for _ in range(chance.randint(1, 3)):
        table = chance.weighted({_one_column: 1.5, _two_columns: 4, _summary: 2, _blank: 3})(draft)
        width = chance.randint(70, 100) if len(table.columns) > 2 else chance.randint(30, 75)
        css = f"width:{width}%;margin-inline:{chance.choice(['0', 'auto'])}"
        titles = 1 if body and not table.header_rows else 0.5  # or it would pass for the rest of the table above
        body.append(Box("", [captioned(draft, table, titles, 0.15, chance.maybe(0.5))], css))
        body += [blocks.prose(draft, "review", 1, 5)] * chance.maybe(0.7)
    return page(draft, "small", body)


def figures(draft: Draft) -> Content:
    """Returns a page of charts and diagrams, sometimes with a true table among them."""
    chance = draft.chance
    body: list[Block] = []
    for _ in range(chance.randint(1, 2)):
        body.append(chance.weighted({diagrams.figure: 6, charts.figure: 1})(draft))
        body += [blocks.prose(draft, "review", 1, 4)] * chance.maybe(0.4)
    if chance.maybe(0.3):
        table = series(draft, quiet_style(draft), _figures(draft), chance.randint(2, 6))
        body.insert(chance.randint(0, 1), captioned(draft, table))
    return page(draft, "figures", body, 0)


def contents(draft: Draft) -> Content:
    """Returns a page with a list of contents or an index, and no table."""
    chance = draft.chance
    make = chance.weighted({indexes.contents: 3, indexes.index: 1})
    return page(draft, make.__name__, [make(draft, chance.randint(6, 30))], 0)


def _in_columns(draft: Draft) -> Content:
    """Returns a page in two columns, on which tables stand beside prose or beside each other."""
    chance = draft.chance
    draft.theme = replace(draft.theme, size=min(draft.theme.size, 8.5))
    style = quiet_style(draft)
    body: list[Block] = []
    for _ in range(chance.randint(2, 4)):
        body += [blocks.prose(draft, "review", 3, 12, "justified") for _ in range(chance.randint(1, 3))]
        table = series(draft, style, _figures(draft, 0.55), chance.randint(3, 12), 0.8)
        body.append(captioned(draft, replace(table, splits=False)))
    return Content("columns", body, text_columns=2)


def _figures(draft: Draft, share: float = 1) -> int:
    """Returns a number of columns of figures that fits this share of the page's width."""
    most = max(1, min(12, int((draft.measure * share - LABEL_WIDTH) / FIGURE_WIDTH)))
    return draft.chance.randint(1 + (most > 3), most)


def _ruled_style(draft: Draft) -> TableStyle:
    return replace(quiet_style(draft, "grid"), zebra=False)


def _one_column(draft: Draft) -> Table:
    chance, words = draft.chance, draft.words
    topic = chance.choice(["parts", "goods", "company", "code", "comments"])
    column = Column("label", (words.any("text_heads"),), chance.choice(["left", "left", "center"]), wraps=True)
    return headed([column], [Row([Cell(words.any(topic))]) for _ in range(chance.randint(2, 7))], _ruled_style(draft))


def _two_columns(draft: Draft, style: TableStyle | None = None) -> Table:
    chance, words = draft.chance, draft.words
    style = style or replace(quiet_style(draft, "grid" * chance.maybe(0.3)), full_width=chance.maybe(0.6))
    if chance.maybe(0.55):
        return series(draft, style, 1, chance.randint(2, 6), 0.3, 0.25)
    first, second = (
        chance.choice(["article", "date", "contact", "quantity"]),
        chance.choice(["goods", "comments", "states"]),
    )
    columns = [Column("key", (words[first],), "left"), Column("text", (words.any("text_heads"),), "left", wraps=True)]
    rows = [Row([schedules.cell(draft, first), Cell(words.any(second))]) for _ in range(chance.randint(1, 6))]
    return headed(columns, rows, style)


def _summary(draft: Draft) -> Table:
    """Returns labels with amounts of money, under no header."""
    chance, words = draft.chance, draft.words
    names, symbol = words.all(chance.choice(["deduction_names", "costs_lines", "tax_names"])), chance.maybe(0.5)
    rows = [Row([Cell(name), draft.number(chance.amount(5, 9000), symbol)]) for name in chance.some(names, 2, 6)]
    if chance.maybe(0.6):
        rows.append(Row([Cell(words["total"]), draft.total([row.cells[1] for row in rows], symbol=symbol)], "total"))
    style = replace(quiet_style(draft), full_width=chance.maybe(0.6))
    return headed([Column("label", align="left"), Column("amount")], rows, style)


def _blank(draft: Draft) -> Table:
    """Returns a ruled table to be filled in, with its headings and perhaps its row labels or its first row."""
    chance, words = draft.chance, draft.words
    keys = chance.some(["date", "contact", "description", "reference", "quantity", "price", "amount"], 2, 6)
    align, given = chance.choice(["left", "center"]), chance.choice(["nothing", "nothing", "labels", "numbers", "row"])
    columns = [Column(key, (words[key],), align) for key in ["position"] * (given == "numbers") + keys]
    rows = []
    for r in range(chance.randint(2, 8)):
        filled = {"labels": keys[:1], "row": keys * (r == 0)}.get(given, [])
        rows.append(
            record(columns, {"position": Cell(str(r + 1))} | {key: schedules.cell(draft, key) for key in filled})
        )
    return replace(headed(columns, rows, _ruled_style(draft)), classes="blanks")
