"""Tables of results, as LaTeX sets them."""

from dataclasses import replace
from decimal import Decimal

from benchmarks.generator.chance import rounded
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.tables import headed, record, section, span_down

NOTATIONS = {"plain": 10, "spread": 3, "bracketed": 1, "count": 2, "signed": 1.5, "interval": 0.7, "share": 2}
SCALES = ((1, 2), (1, 3), (100, 1), (100, 2), (12, 2))  # a column's largest value, and its decimals
TICKS = ("✓–", "✓✗", "✓ ", "+−")  # yes and no


def results(draft: Draft, style: TableStyle, wide: bool, most_rows: int = 10) -> Table:
    """A table of one of several shapes. A style with some horizontal rules may get some vertical ones too."""
    shape = draft.chance.weighted({_comparison: 7, _two_rows: 1.2, _two_columns: 1.2})
    table = shape(draft, style, wide, most_rows)
    if style.rules in ("hlines", "groups", "rows", "booktabs") and draft.chance.maybe(
        0.15 if style.rules == "booktabs" else 0.7
    ):
        _rule_some_columns(draft, table)
    if style.rules == "hlines" and draft.chance.maybe(0.2):
        table.classes += " doubled"
    return table


def _rule_some_columns(draft: Draft, table: Table) -> None:
    """Rules after the labels, and between groups of columns, but never through a spanning head."""
    chance, columns = draft.chance, list(table.columns)
    first = next((c for c, column in enumerate(columns) if column.key.startswith("measure")), 1)
    likelihood = chance.choice([0, 0.3, 1] if table.header_rows > 1 else [0, 0, 0.3])
    for c, column in enumerate(columns[1:], 1):
        starts_group = column.heading[:1] != columns[c - 1].heading[:1]
        if c == first or (starts_group and chance.maybe(likelihood)):
            columns[c] = replace(column, classes="double-left" if c == first and chance.maybe(0.1) else "rule-left")
    table.columns = columns
    table.classes = "closed" if table.style.rules == "hlines" and chance.maybe(0.3) else ""


def _two_rows(draft: Draft, style: TableStyle, wide: bool, most_rows: int) -> Table:
    """The values of a parameter, over the result for each."""
    chance, words = draft.chance, draft.words
    count, step = chance.randint(3, 9 if wide else 6), chance.choice([1, 2, 5, 10, 16])
    heads = [words.name() if step == 1 and count < 5 else str(step * (i + 1)) for i in range(count)]
    columns = [Column("method", (words.any("parameters"),), "left")]
    columns += [Column(f"measure{i}", (head,), "center") for i, head in enumerate(heads)]
    return headed(columns, [Row([Cell(words.any("measures")), *_values(draft, count, "plain", 100, 1)])], style)


def _two_columns(draft: Draft, style: TableStyle, wide: bool, most_rows: int) -> Table:
    chance, words = draft.chance, draft.words
    count = chance.randint(2, most_rows)
    align = chance.choice(["center", "right", "left"])
    columns = [Column("method", (words["method"],), "left"), Column("measure", (words.any("long_measures"),), align)]
    values = _values(draft, count, chance.weighted(NOTATIONS), *chance.choice(SCALES))
    rows = [Row([Cell(words.any("methods")), value]) for value in values]
    return headed(columns, rows, replace(style, full_width=False))


def _measures(draft: Draft, wide: bool) -> list[Column]:
    chance, words = draft.chance, draft.words
    names = words.all("measures") + words.all("long_measures")
    align = chance.weighted({"center": 6, "right": 3, "left": 1})
    headings: list[tuple[str, ...]] = [(name,) for name in chance.sample(names, chance.randint(2, 9 if wide else 4))]
    if chance.maybe(0.45):
        under = chance.sample(words.all("measures"), chance.randint(2, 3) if wide else 2)
        overs = [words.name() for _ in range(chance.randint(2, 3) if wide else 2)]
        headings = headings[: wide and chance.maybe(0.4)] + [(over, name) for over in overs for name in under]
    return [Column(f"measure{i}", heading, align) for i, heading in enumerate(headings)]


def _values(draft: Draft, count: int, notation: str, top: int, places: int) -> list[Cell]:
    """One column's results, with the best in bold and a few missing."""
    chance, write = draft.chance, draft.formats.number
    cells = []
    whole = chance.choice([40, 380, 2500])
    for _ in range(count):
        value, error = chance.amount(top / 4, top, places), chance.amount(top / 90, top / 12, places)
        part = chance.randint(1, whole)
        forms = {
            "share": Cell(f"{part} ({draft.percent(rounded(Decimal(part) / whole, min(places + 1, 3))).text})"),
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


def _comparison(draft: Draft, style: TableStyle, wide: bool, most_rows: int) -> Table:
    chance, words = draft.chance, draft.words
    grouping = chance.weighted({"none": 5, "spans": 3, "sections": 1.5, "rules": 2.5})
    measures = _measures(draft, wide)
    columns = [Column("setting", (words["setting"],), "left")] * (grouping == "spans")
    ticks = chance.some(words.all("parameters"), 2, 4 if wide else 3) if chance.maybe(0.22) else []
    marks = chance.choice(TICKS)
    columns += [Column("method", (words["method"],), "left")] * (not ticks or chance.maybe(0.6))
    columns += [*(Column(name, (name,), "center") for name in ticks), *measures]
    if wide and len(measures) < 5 and chance.maybe(0.4):
        columns.append(Column("remarks", (words["remarks"],), "left", wraps=True))
    usual = chance.weighted(NOTATIONS) if wide or len(measures) + len(ticks) < 4 else "plain"
    forms = {c.key: (chance.choice([usual, usual, usual, "plain", "count"]), *chance.choice(SCALES)) for c in measures}
    sizes = [chance.randint(2, most_rows)]
    if grouping != "none":
        sizes = [chance.randint(2, 4 if most_rows > 6 else 3) for _ in range(chance.randint(2, 2 + (most_rows > 4)))]
    rows: list[Row] = []
    for size in sizes:
        values = {key: _values(draft, size, *form) for key, form in forms.items()}
        group = []
        for i in range(size):
            texts = {"method": Cell(words.any("methods")), "remarks": Cell(words.any("comments") * chance.maybe(0.7))}
            texts |= {name: Cell(chance.choice(marks).strip()) for name in ticks}
            group.append(record(columns, texts | {key: cells[i] for key, cells in values.items()}))
        if grouping == "rules" and rows:
            group[0].classes = "group-start"
        if grouping == "spans":
            span_down(group, Cell(words.name(), classes="middle"))
        rows += [section(columns, f"{words['setting']} {words.name()}")] * (grouping == "sections") + group
    return headed(columns, rows, style)
