"""Tables of labelled rows of figures, as in accounts and statistics, to fit a given width."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.generator import headers
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Role, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.tables import labelled, record, section

LINES = ("income_lines", "costs_lines", "assets_lines", "debts_lines")
LABELS = {"lines": 5, "long": 3, "names": 3, "companies": 1.5, "years": 1.5, "months": 1, "ranges": 0.7, "codes": 0.7}
SCALES = ((90, 0), (900, 0), (90_000, 0), (4_000_000, 0), (99, 1), (900, 1), (30, 2), (20_000, 2))  # largest, decimals


def series(
    draft: Draft,
    style: TableStyle,
    count: int,
    length: int,
    deep: float = 0.4,
    totals: float = 0.45,
    labels: str = "",
    bare: float = 0,
) -> Table:
    """Returns `count` columns of figures in about `length` rows.

    `deep` is the likelihood of a header of several lines, `totals` of totals, and `bare` of no header at all.
    """
    chance, words = draft.chance, draft.words
    labels, is_deep = labels or chance.weighted(LABELS), chance.maybe(deep)
    stub = words.any(chance.choice(["description", "area", "period", "scale", "text_heads"])) * chance.maybe(0.6)
    width = f"{chance.randint(15, 27)}em" * (labels == "long")
    columns = [Column("label", (stub,), "left", labels in ("lines", "long"), width)]
    if count > 2 and chance.maybe(0.2):
        key = chance.choice(["position", "article", "state"])
        columns.insert(key == "state" or chance.maybe(0.3), Column(key, (words[key],), "left"))
    align = chance.weighted({"right": 8, "center": 1.5, "left": 0.4})
    has_currency = align == "right" and chance.maybe(0.12)
    narrow = f"{chance.randint(5, 9)}em" * (has_currency or chance.maybe(0.5))
    paths = headers.headings(draft, count, is_deep)
    columns += [Column(f"figure{i}", path, align, width=narrow) for i, path in enumerate(paths)]
    leaders = style.rules not in ("grid", "rows") and columns[0].key == "label" and chance.maybe(0.12)
    valign = "bottom" if leaders else chance.weighted({"bottom": 6, "top": 2.5, "middle": 1.5})
    style = replace(style, valign=valign, leaders=chance.choice([".", ". "]) * leaders)
    rows = _rows(draft, columns, _labeller(draft, labels), length, chance.maybe(totals))
    if count > 2 and chance.maybe(bare):
        columns = [replace(column, heading=()) for column in columns]
    if has_currency:
        _add_currency(rows, draft.locale.currency)
    table = headers.with_header(draft, columns, rows, style, is_deep and chance.maybe(0.35))
    table.classes += " hanging" * chance.maybe(0.55)
    return table


def _add_currency(rows: list[Row], sign: str) -> None:
    """Puts the sign at the left edge of the figures in the first row and in totals, as accounts do."""
    first = next(row for row in rows if row.role == "body")
    for row in rows:
        for cell in row.cells:
            if cell.value is not None and (row is first or row.role == "total"):
                cell.currency = sign


def _labeller(draft: Draft, labels: str) -> Callable[[int], str]:
    chance, words = draft.chance, draft.words
    months, step = words.all("months"), chance.choice([5, 10, 100])

    def line(longer: float) -> str:
        return words.any(chance.choice(LINES)) + f" {words.any('qualifiers')}" * chance.maybe(longer)

    makers: dict[str, Callable[[int], str]] = {
        "lines": lambda _: line(0),
        "long": lambda _: line(0.45),
        "names": lambda _: words.name(),
        "companies": lambda _: words.company(),
        "years": lambda i: str(draft.today.year - 20 + i),
        "months": lambda i: f"{months[i % 12]} {draft.today.year + i // 12}",
        "ranges": lambda i: f"{step * i}–{step * (i + 1) - 1}",
        "codes": lambda _: words.any("code"),
    }
    return makers[labels]


def _rows(draft: Draft, columns: list[Column], label: Callable[[int], str], length: int, totalled: bool) -> list[Row]:
    chance, words = draft.chance, draft.words
    usual, mixed = chance.choice(SCALES), chance.choice([0, 0.6])
    scales = {c.key: chance.choice(SCALES) if chance.maybe(mixed) else usual for c in columns if "figure" in c.key}
    nil, gaps, losses = (
        chance.choice(["–", "-", "", "", "n/a"]),
        chance.choice([0, 0, 0.06, 0.3]),
        chance.choice([0, 0.12]),
    )
    sizes = [length] if length < 6 or chance.maybe(0.55) else [chance.randint(2, 6) for _ in range(length // 5 + 1)]
    indent, space = chance.randint(0, 1) * (len(sizes) > 1), chance.choice([0, 0.4, 1])

    def figure(key: str, may_lack: bool) -> Cell:
        top, places = scales[key]
        if may_lack and chance.maybe(gaps):
            return Cell(nil)
        return draft.number(chance.amount(top / 60, top, places) * (-1 if chance.maybe(losses) else 1))

    def total(lines: list[dict[str, Cell]], text: str, role: Role) -> Row:
        stacks = {key: [line[key] for line in lines if line[key].value is not None] for key in scales}
        return labelled(columns, text, {key: draft.total(cells) for key, cells in stacks.items() if cells}, role)

    rows: list[Row] = []
    done: list[dict[str, Cell]] = []
    has_subtotals = totalled and len(sizes) > 1 and chance.maybe(0.6)
    totals_lead = not has_subtotals and len(sizes) > 1 and chance.maybe(0.35)
    for size in sizes:
        lines = []
        for i in range(len(done), len(done) + size):
            texts = {"position": str(i + 1), "article": words.any("code"), "state": words.any("states")}
            kept = chance.choice(list(scales))
            cells = {key: Cell(text) for key, text in texts.items()} | {key: figure(key, key != kept) for key in scales}
            lines.append(cells | {"label": Cell(label(i), indent=indent)})
        title = words.any(chance.choice(["regions", "groups", "parts"]))
        group = [section(columns, title)] * (len(sizes) > 1) + [record(columns, line) for line in lines]
        if totals_lead:
            group[0] = replace(total(lines, title, "subtotal"), classes="bold")
        if has_subtotals:
            group.append(total(lines, chance.choice([words["subtotal"], f"{words['total']} {title}"]), "subtotal"))
        if rows:
            headers.set_apart(group[0], space)
        rows += group
        done += lines
    if totalled:
        text = chance.weighted({words["total"]: 5, words["total"].upper(): 2, words["profit"]: 1, "": 1})
        rows.insert(0 if text and chance.maybe(0.1) else len(rows), total(done, text, "total"))
    return rows
