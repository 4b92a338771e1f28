"""A page of a scientific article: tables of results amid one or two columns of prose."""

from dataclasses import replace
from decimal import Decimal

from benchmarks.generator import blocks, drawings
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row, Table
from benchmarks.generator.styles import SANS, SERIF, TableStyle, choose_font, choose_table_style
from benchmarks.generator.tables import headed, record, section, span_down

RULES = {"booktabs": 7, "grid": 1.5, "rows": 1, "columns": 1, "header": 0.5}
NOTATIONS = {"plain": 10, "spread": 2, "bracketed": 1, "count": 2, "signed": 1.5, "interval": 0.5}
SCALES = ((1, 2), (1, 3), (100, 1), (100, 2), (12, 2))  # a column's largest value, and its decimals
FILLER_PARAGRAPHS = 24  # more than a page holds


def article(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    draft.write_negatives(chance.choice(["-{}", "−{}"]))
    font, size = choose_font(chance, SERIF if chance.maybe(0.8) else SANS), chance.choice([8, 9, 9, 10, 10, 11])
    draft.theme = replace(draft.theme, font=font, size=size, ink="#000", leading=1.2, gap=chance.choice([0.6, 1]))
    text_columns, caption_above = chance.choice([1, 2, 2]), chance.maybe(0.65)
    style = replace(
        choose_table_style(chance, draft.theme, chance.weighted(RULES)),
        rule_colour="#000",
        head=chance.weighted({"plain": 4, "bold": 5, "shaded": 1}),
        head_align="",
        head_capitals=False,
        pad_y=chance.choice([0.05, 0.15, 0.25]),
        zebra=False,
        full_width=chance.maybe(0.35),
        text_share=0,
        sections="italic",
    )

    def paragraph(classes: str = "") -> Box:
        return blocks.prose(draft, "findings", 3, 8, f"justified {classes}")

    page: list[Block] = []
    for n in range(chance.randint(1, 3 if text_columns == 2 else 2)):
        across = text_columns == 2 and n == 0 and chance.maybe(0.45)
        table = _results(draft, style, wide=across or text_columns == 1)
        caption = blocks.text(
            f"{words['table']} {n + 1}. {words.sentences('captions', chance.randint(1, 2))}", classes="caption"
        )
        if not across:
            page += [paragraph() for _ in range(chance.randint(0, 2))]
        page.append(Box("float across" if across else "float", [caption, table] if caption_above else [table, caption]))
    page.append(blocks.text(f"{chance.randint(3, 6)} {words['sections']}", classes="bold large optional"))
    page.append(paragraph("optional"))
    if chance.maybe(0.3):
        page.append(Box("center optional", [drawings.chart(chance, draft.theme.dark)]))
    page += [paragraph("optional") for _ in range(FILLER_PARAGRAPHS)]
    return Content("article", page, [Box("center", [str(chance.randint(2, 30))])], text_columns)


def _measures(draft: Draft, wide: bool) -> list[Column]:
    chance, words = draft.chance, draft.words
    names = words.all("measures") + words.all("long_measures")
    align = chance.weighted({"center": 6, "right": 3, "left": 1})
    headings: list[tuple[str, ...]] = [(name,) for name in chance.sample(names, chance.randint(2, 7 if wide else 3))]
    if chance.maybe(0.45):
        under = chance.sample(words.all("measures"), chance.randint(2, 3) if wide else 2)
        overs = [words.name() for _ in range(chance.randint(2, 3) if wide else 2)]
        headings = headings[: wide and chance.maybe(0.4)] + [(over, name) for over in overs for name in under]
    return [Column(f"measure{i}", heading, align) for i, heading in enumerate(headings)]


def _values(draft: Draft, count: int, notation: str, top: int, places: int) -> list[Cell]:
    """One column's results, with the best in bold and a few missing."""
    chance, write = draft.chance, draft.formats.number
    cells = []
    for _ in range(count):
        value, error = chance.amount(top / 4, top, places), chance.amount(top / 90, top / 12, places)
        forms = {
            "plain": draft.number(value),
            "count": draft.number(chance.amount(8, 60_000, 0)),
            "signed": draft.number(value - rounded(Decimal(top) / 2, places)),
            "spread": Cell(f"{write(value)} ± {write(error)}"),
            "bracketed": Cell(f"{write(value)} ({write(error)})"),
            "interval": Cell(f"[{write(value - error)}; {write(value + error)}]"),
        }
        cells.append(Cell("–") if chance.maybe(0.05) else forms[notation])
    best = max(cells, key=lambda cell: cell.figure)
    best.bold = best.value is not None
    return cells


def _results(draft: Draft, style: TableStyle, wide: bool) -> Table:
    chance, words = draft.chance, draft.words
    grouping = chance.weighted({"none": 5, "spans": 3, "sections": 1.5})
    measures = _measures(draft, wide)
    columns = [Column("setting", (words["setting"],), "left")] * (grouping == "spans")
    columns += [Column("method", (words["method"],), "left"), *measures]
    if wide and len(measures) < 5 and chance.maybe(0.4):
        columns.append(Column("remarks", (words["remarks"],), "left", wraps=True))
    usual = chance.weighted(NOTATIONS) if wide or len(measures) < 3 else "plain"
    forms = {c.key: (chance.choice([usual, usual, usual, "plain", "count"]), *chance.choice(SCALES)) for c in measures}
    sizes = (
        [chance.randint(3, 10)] if grouping == "none" else [chance.randint(2, 4) for _ in range(chance.randint(2, 3))]
    )
    rows: list[Row] = []
    for size in sizes:
        values = {key: _values(draft, size, *form) for key, form in forms.items()}
        group = []
        for i in range(size):
            texts = {"method": Cell(words.any("methods")), "remarks": Cell(words.any("comments") * chance.maybe(0.7))}
            group.append(record(columns, texts | {key: cells[i] for key, cells in values.items()}))
        if grouping == "spans":
            span_down(group, Cell(words.name()))
        rows += [section(columns, f"{words['setting']} {words.name()}")] * (grouping == "sections") + group
    return headed(columns, rows, style)
