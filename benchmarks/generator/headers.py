"""Headers of up to four lines or so: wrapped headings, group headings, and lines of units or column numbers."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import VERTICAL_RULES, TableStyle, choose_table_style
from benchmarks.generator.tables import headed

RULES = {"none": 5, "header": 3, "booktabs": 2.5, "hlines": 1, "rows": 1.5, "grid": 2.5, "columns": 1.5, "frame": 0.6}
MEASURES = ("amount", "quantity", "base", "tax", "balance", "price", "hours", "income", "costs", "paid", "variance")
MEASURES_IN_WORDS = (*MEASURES, "long_measures", "gross_pay", "assets", "debts", "rate", "total", "tax_names")


def quiet_style(draft: Draft, rules: str = "") -> TableStyle:
    """Returns a style in which the header is often set just as the body is."""
    chance = draft.chance
    style = choose_table_style(chance, draft.theme, rules or chance.weighted(RULES))
    return replace(
        style,
        head=chance.weighted({"plain": 6, "bold": 5, "italic": 0.5, "coloured": 0.5, "shaded": 1.5, "dark": 1}),
        head_align=chance.weighted({"": 5, "center": 4, "left": 2 * (style.rules in VERTICAL_RULES)}),
        head_valign=chance.weighted({"bottom": 4, "top": 3, "middle": 3}),
        head_spans_down=True,
        head_wraps=False,
        head_capitals=chance.maybe(0.12),
        pad_y=chance.weighted({0: 3, 0.05: 2, 0.12: 3, 0.22: 3, 0.35: 2, 0.55: 1}),
        zebra=chance.maybe(0.1),
        sections=chance.choice(["bold", "bold", "italic", "plain", "shaded"]),
        text_share=0,
    )


def broken(text: str, letters: int, most_lines: int = 4) -> str:
    """Returns the text on lines of about so many letters, without any lines that are too many."""
    return "\n".join(textwrap.wrap(text, letters, break_long_words=False, break_on_hyphens=False)[:most_lines])


def headings(draft: Draft, count: int, deep: bool) -> list[tuple[str, ...]]:
    """Returns the headings of so many columns of figures. Unless `deep`, each takes one line."""
    chance, words = draft.chance, draft.words
    letters, lines = chance.randint(7, 15), chance.choice([2, 2, 3, 3, 4]) if deep else 1

    def phrase(width: int = letters, most: int = lines, likelihood: float = 0.65) -> str:
        text = words.any(chance.choice(MEASURES_IN_WORDS))
        return broken(text + f" {words.any('qualifiers')}" * (deep and chance.maybe(likelihood)), width, most)

    def leaves(size: int) -> list[str]:
        years = [draft.today.year - back for back in range(size)][:: chance.choice([1, -1])]
        forms = ["{}", "{}", "{}", "FY{}", *[words["months"] + " 30,\n{}"] * deep]
        form = chance.choice(forms)
        pools = [[form.format(year) for year in years]] * 3 + [[phrase(most=min(lines, 2)) for _ in years]] * 2
        pools += [words.all("breakdowns"), words.all("months"), ["Q1", "Q2", "Q3", "Q4"]]
        return chance.choice([pool for pool in pools if len(pool) >= size])[:size]

    if not deep or count < 2 or chance.maybe(0.42):
        is_series = chance.maybe(0.1 if deep else 0.4)
        return [(text,) for text in (leaves(count) if is_series else [phrase() for _ in range(count)])]
    size = count if chance.maybe(0.22) else chance.randint(2, min(4, max(2, count // 2)))
    groups = max(1, count // size - chance.maybe(0.2))
    pools = [[phrase(letters * size, 2) for _ in range(groups)]] * 2 + [words.all("regions"), words.all("entities")]
    pools += [[f"{span}\n{words['span_end']}" for span in words.all("spans")], [words["year_ended"]]]
    under, overs = leaves(size), chance.choice([pool for pool in pools if len(pool) >= groups])[:groups]
    if groups > 1 and not any(letter.isdigit() for letter in under[0]) and chance.maybe(0.4):
        overs = [str(draft.today.year - back) for back in range(groups)]
    top = (phrase(60, 1),) * (groups > 1 and chance.maybe(0.2))
    alone = [(phrase(),) for _ in range(count - groups * size)]
    before = chance.choice([0, 0, chance.randint(0, len(alone))])
    return [*alone[:before], *((*top, over, leaf) for over in overs for leaf in under), *alone[before:]]


def with_header(draft: Draft, columns: Sequence[Column], rows: list[Row], style: TableStyle, units: bool) -> Table:
    """Returns the table, with its own spacing round the header. With `units`, a line of them ends the header."""
    chance = draft.chance
    table = headed(columns, rows, style, splits=True)
    depth = table.header_rows
    if not depth:
        return table
    if style.rules == "none" and chance.maybe(0.2):
        table.classes += " underscored"
    if units:
        table.rows.insert(depth, _unit_row(draft, columns, style))
    if style.rules not in ("grid", "rows"):
        pitch = chance.choice([0, 0, style.pad_y, style.pad_y, 0.3])
        for row in table.rows[: table.header_rows]:
            row.css += f";--pad-y:{pitch}em"
        if chance.maybe(0.3):
            set_apart(rows[0], chance.uniform(0.2, 1.3))
    return table


def set_apart(row: Row, ems: float) -> None:
    """Leaves space above a row."""
    row.classes += " apart"
    row.css += f";--apart:{ems:.2f}em"


def _unit_row(draft: Draft, columns: Sequence[Column], style: TableStyle) -> Row:
    chance, words = draft.chance, draft.words
    first = next(c for c, column in enumerate(columns) if column.key.startswith("figure"))
    count, form = len(columns) - first, chance.choice(["({})", "({})", "{}", "{}", "[{}]"])
    before = [Cell() for _ in range(first)]
    shape = chance.weighted({"same": 3, "own": 3, "across": 2 * (count > 1), "numbers": 1.5})
    if shape == "across":
        cells = [*before, Cell(words["scale"], col_span=count, align="center")]
    elif shape == "numbers":
        cells = [Cell(form.format(c + 1), align=style.head_align) for c in range(len(columns))]
    else:
        units = [words["measure_units"] if shape == "same" else words.any("measure_units") for _ in range(count)]
        gaps = [c > 0 and shape == "own" and chance.maybe(0.2) for c in range(count)]
        cells = before + [
            Cell("" if gap else form.format(u), align=style.head_align) for u, gap in zip(units, gaps, strict=True)
        ]
    is_ruled_off = style.rules != "none" and chance.maybe(0.6 if shape == "numbers" else 0.15)
    return Row(cells, "head", "rule-above" * is_ruled_off, chance.choice(["", "", "font-weight:normal"]))
