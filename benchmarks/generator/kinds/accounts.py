"""Financial statements from a company's report."""

from dataclasses import replace
from decimal import Decimal

from benchmarks.generator import blocks, drawings, lookalikes
from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Role, Row, Table
from benchmarks.generator.styles import SANS, SERIF, TableStyle, choose_font, choose_table_style
from benchmarks.generator.tables import headed, record, section

STATEMENTS = {  # title: what is added, what is taken away, and the result
    "income_statement": ("income", "costs", "profit"),
    "balance_sheet": ("assets", "debts", "equity"),
}
RULES = {"header": 6, "none": 1, "rows": 2, "booktabs": 2, "grid": 0.7}
Figures = dict[str, Cell]


def accounts(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    draft.write_negatives(chance.weighted({"({})": 6, "-{}": 2, "−{}": 1, "- {}": 0.5}))
    draft.theme = replace(draft.theme, font=choose_font(chance, SANS, SERIF))
    style = choose_table_style(chance, draft.theme, chance.weighted(RULES))
    style = replace(
        style,
        pad_y=min(style.pad_y, 0.3),
        pad_x=max(style.pad_x, 0.6),
        valign="bottom",
        head=chance.weighted({"bold": 3, style.head: 2}),
        zebra=chance.maybe(0.35),
        totals=chance.choice(["double", "double", "ruled", "shaded"]),
        sections=chance.choice(["bold", "plain", "italic"]),
        text_share=chance.choice([0, 40, 50, 60]),
    )
    page: list[Block] = [blocks.text(words["company"], classes=chance.choice(["brand", "bold center", "banner bold"]))]
    align = chance.choice(["", "center"])
    titles = chance.sample(list(STATEMENTS), 2 if draft.theme.size < 8 else 1)
    for title in titles + ["segments"] * chance.maybe(0.4):
        table = _segments(draft, style) if title == "segments" else _statement(draft, title, style)
        if chance.maybe(0.6):
            page.append(blocks.prose(draft, "review", 2, 6))
        caption = [blocks.text(words[title], classes="bold large"), blocks.text(words["scale"], classes="caption")]
        page.append(Box("", [Box(align, caption), table]))
    if chance.maybe(0.3):
        page.append(
            Box("inline optional", [drawings.chart(chance, draft.theme.dark), blocks.prose(draft, "review", 3, 6)])
        )
    page += [*lookalikes.some(draft, "review", 0.7), blocks.prose(draft, "review", 1, 5, "optional")]
    return Content("accounts", page, [Box("center small", [blocks.PAGE_NUMBER])], header=lookalikes.running(draft))


def _periods(draft: Draft, title: str) -> list[Column]:
    chance, words = draft.chance, draft.words
    years = [str(draft.today.year - back) for back in range(chance.weighted({2: 6, 3: 3, 5: 1}))]
    if chance.maybe(0.3):
        years.reverse()
    overs: list[list[tuple[str, ...]]] = [[()], [(words["year_ended"],)]]
    if len(years) == 2:
        overs.append([(entity,) for entity in words.all("entities")])
    if len(years) == 2 and title == "income_statement":
        overs.append([(f"{span}\n{words['span_end']}",) for span in words.all("spans")])
        overs.append([(words.all("entities")[0], span) for span in words.all("spans")])
    unit = f"\n{draft.locale.currency}'000" if chance.maybe(0.2) else ""
    headings = [(*over, year + unit) for over in chance.choice(overs) for year in years]
    return [Column(f"period{i}", heading) for i, heading in enumerate(headings)]


def _statement(draft: Draft, title: str, style: TableStyle) -> Table:
    chance, words = draft.chance, draft.words
    periods = _periods(draft, title)
    keys = [column.key for column in periods]
    columns = [Column("label", ("",), "left", wraps=True)]
    columns += [Column("note", (words["note"],), "center")] * chance.maybe(0.35) + periods
    compared = len(keys) == 2 and chance.maybe(0.35)
    columns += [Column("variance", (words["variance"],))] * compared
    size, places = chance.choice([900, 40_000, 3_000_000]), chance.weighted({0: 4, 1: 1})
    nil, colon, negated = chance.choice("—–-"), chance.choice(["", ":"]), chance.maybe(0.4)
    signs = len(draft.locale.currency) == 1 and chance.maybe(0.8 if draft.locale.currency == "$" else 0.15)
    newer, older = sorted(periods, key=lambda column: column.heading[-1], reverse=True)[:2]

    def row(label: str, figures: Figures, role: Role, indent: int) -> Row:
        now, before = figures[newer.key].figure, figures[older.key].figure
        cells = {"label": Cell(label, indent=indent), **figures}
        if compared and now * before > 0:
            cells["variance"] = draft.percent(rounded(now / before - 1, 3))
        if role == "body" and chance.maybe(0.4):
            cells["note"] = Cell(str(chance.randint(2, 28)))
        for cell in figures.values():
            cell.text = cell.text if cell.figure else nil
            cell.currency = draft.locale.currency if signs and (len(rows) == 1 or role == "total") else ""
        return record(columns, cells, role)

    def line(sign: int) -> Figures:
        usual = float(chance.amount(size / 200, size)) * (-sign if chance.maybe(0.08) else sign)
        values = {key: 0 if chance.maybe(0.08) else usual * chance.uniform(0.7, 1.3) for key in keys}
        return {key: draft.number(rounded(Decimal(value), places)) for key, value in values.items()}

    *groups, result = STATEMENTS[title]
    rows: list[Row] = []
    subtotals = []
    for group, sign in zip(groups, (1, -1 if negated else 1), strict=True):
        rows.append(section(columns, words[group] + colon))
        lines = {label: line(sign) for label in chance.some(words.all(f"{group}_lines"), 2, 8)}
        for label, figures in lines.items():
            rows.append(row(label, figures, "body", 1))
        subtotals.append({key: draft.total([figures[key] for figures in lines.values()]) for key in keys})
        name = words[group] if draft.locale.language == "de" else words[group].lower()
        label = f"{words['total']} {name}" if chance.maybe(0.85) else ""
        rows.append(row(label, subtotals[-1], "subtotal", chance.choice([0, 2])))
    added, taken = subtotals
    net = {k: draft.total([added[k], taken[k]]) if negated else draft.total([added[k]], [taken[k]]) for k in keys}
    rows.append(row(words[result], net, "total", 0))
    return headed(columns, rows, style)


def _segments(draft: Draft, style: TableStyle) -> Table:
    """Income by region, which adds up both across and down."""
    chance, words = draft.chance, draft.words
    regions = chance.some(words.all("regions"), 2, 5)
    over = (str(draft.today.year),) * chance.maybe(0.5)
    columns = [Column("label", ("",), "left", wraps=True)]
    columns += [Column(name, (*over, name)) for name in [*regions, words["total"]]]
    rows = []
    for label in chance.some(words.all("income_lines"), 2, 5):
        cells = [
            draft.number(chance.amount(10, 90_000, 0)) if chance.maybe(0.85) else Cell("–", Decimal(0)) for _ in regions
        ]
        rows.append(Row([Cell(label), *cells, draft.total(cells)]))
    totals = [draft.total([row.cells[c] for row in rows]) for c in range(1, len(columns))]
    return headed(columns, [*rows, Row([Cell(words["total"]), *totals], "total")], style)
