"""Typed listings, whose columns are parted by `|` or by spaces, and whose rules are lines of dashes."""

from dataclasses import replace

from benchmarks.generator import blocks, surroundings
from benchmarks.generator.draft import Draft
from benchmarks.generator.entries import entries
from benchmarks.generator.headers import broken
from benchmarks.generator.kinds.listing import PITCH
from benchmarks.generator.model import Bars, Block, Box, Content, Table
from benchmarks.generator.series import series
from benchmarks.generator.styles import MONO, TableStyle, choose_font


def typed(draft: Draft) -> Content:
    """Returns a page of typed tables, whose bars and rules are in no cell."""
    chance, words = draft.chance, draft.words
    draft.write_negatives(chance.choice(["{}-", "-{}"]))
    font, size = choose_font(chance, MONO), chance.choice([7, 8, 8, 9, 10])
    draft.theme = replace(draft.theme, font=font, size=size, ink="#000", dark="#000", gap=draft.theme.leading)
    if chance.maybe(0.35):
        draft.turn_page()
    bar, rule, capitals = chance.weighted({"|": 8, " ": 3, ":": 0.5}), chance.choice("---="), chance.maybe(0.6)
    joint = chance.choice(["", " "] if bar == " " else ["", "+", "+", bar])
    bars = Bars(bar, joint, bar != " " and chance.maybe(0.55), rule * chance.maybe(0.7))
    style = TableStyle(
        pad_x=PITCH * chance.choice([0, 1, 1, 1, 2]),
        pad_y=0,
        head_align=chance.choice(["", "left", "center"]),
        head_valign=chance.choice(["top", "bottom"]),
        sections="plain",
        full_width=False,
    )
    top = [words["company"], draft.day().text, f"{words['page']} 1"]
    page: list[Block] = [Box("spread", [blocks.text(text.upper() if capitals else text) for text in top])]
    page += [Box("divider", [rule * 250])] * chance.maybe(0.4) + [surroundings.facts(draft)] * chance.maybe(0.5)
    for _ in range(count := chance.randint(1, 3)):
        length = chance.randint(2, 18 // count)
        if chance.maybe(0.5):
            table = entries(draft, style, length, chance.choice([0, 0, 0.4]))
        else:
            table = series(draft, style, chance.randint(2, max(2, int(draft.measure / 11) - 1)), length)
        title = words.any("parts")
        above = [blocks.text(title.upper() if capitals else title)] * chance.maybe(0.5)
        page.append(Box("", [*above, _retyped(draft, table, bars, rule, capitals)]))
    return Content("typed", page)


def _retyped(draft: Draft, table: Table, bars: Bars, rule: str, capitals: bool) -> Table:
    """Returns the table as a typewriter would set it: on whole lines, and with typed rules."""
    chance, rows = draft.chance, table.rows
    letters, is_gridded = chance.randint(22, 34), chance.maybe(0.15)
    for _, c, cell in table.placed():
        if table.columns[c].wraps:
            cell.text = "\n".join(broken(line, letters) for line in cell.text.split("\n"))
        cell.text, cell.indent, cell.currency = cell.text.upper() if capitals else cell.text, 0, ""
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        row.classes = row.css = ""
        if below is None:
            row.typed_rule = bars.top_rule
        elif row.role == "head":
            row.typed_rule = rule * (below.role != "head")
        elif is_gridded or (row.role == "body" and below.role in ("subtotal", "total")):
            row.typed_rule = "-"
    columns = [replace(column, wraps=False, classes="") for column in table.columns]
    style = replace(table.style, leaders="", valign="bottom" if table.style.valign == "bottom" else "top")
    return Table(columns, rows, style, classes="one-line", bars=bars)
