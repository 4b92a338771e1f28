"""Listings as a line printer types them: one pitch, typed rules, and detail lines between subtotals."""

from dataclasses import replace

from benchmarks.generator import blocks, lookalikes, schedules
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Content, Row
from benchmarks.generator.styles import MONO, TableStyle, choose_font
from benchmarks.generator.tables import headed, labelled, record, section

PITCH = 0.6  # ems: the width of a character


def listing(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    draft.write_negatives(chance.choice(["{}-", "-{}"]))
    font, size = choose_font(chance, MONO), chance.choice([7, 8, 8, 9, 10])
    draft.theme = replace(draft.theme, font=font, size=size, ink="#000", dark="#000", gap=draft.theme.leading)
    capitals, mark = chance.maybe(0.7), chance.choice(["-", "-", "=", ""])
    style = TableStyle(
        pad_x=PITCH * chance.choice([1, 1, 2, 3]) / 2,
        pad_y=0,
        head_align=chance.choice(["", "", "left", "center"]),
        head_wraps=chance.maybe(0.5),
        head_capitals=capitals,
        sections="plain",
        full_width=chance.maybe(0.25),
    )
    texts = [*chance.some(["date", "reference", "article"], 1, 3), "description", *["contact"] * chance.maybe(0.4)]
    figures = [*chance.some(["quantity", "price", "base", "tax", "discount"], 2, 4), "amount"]
    columns = [Column(key, (words[key],), "left" if key in texts else "right") for key in texts + figures]
    rows = _rows(draft, columns, [key for key in figures if key != "price"], mark)
    for cell in (cell for row in rows for cell in row.cells if capitals):
        cell.text = cell.text.upper()
    table = replace(headed(columns, rows, style, splits=True), classes="one-line")
    table.rows[0].typed_rule = mark

    lines = [
        (words.any("code"), words["company"], f"{words['page']} 1"),
        (draft.day().text, words["activity"], f"{chance.randrange(24):02}:{chance.randrange(60):02}"),
    ]
    top = [Box("spread", [blocks.text(text.upper() if capitals else text) for text in line]) for line in lines]
    page: list[Block] = [Box("", [*top, Box("divider", [mark * 200]) if chance.maybe(0.5) else ""]), Box("", [table])]
    if chance.maybe(0.3):
        page.append(Box("optional", [chance.choice([lookalikes.bullets, lookalikes.signatures])(draft)]))
    return Content("listing", page)


def _rows(draft: Draft, columns: list[Column], summed: list[str], mark: str) -> list[Row]:
    """Groups of entries, each under a title and over its subtotal. An entry may have a line of detail below."""
    chance, words = draft.chance, draft.words
    titled, spaced, detailed = chance.maybe(0.7), chance.maybe(0.6), chance.choice([0, 0.3, 1])
    stars, ruled = chance.choice(["", "* ", "** "]), chance.maybe(0.4)
    rows: list[Row] = []
    subtotals = []
    for _ in range(chance.randint(2, 6)):
        lines = [{c.key: schedules.cell(draft, c.key) for c in columns} for _ in range(chance.randint(1, 5))]
        group = [section(columns, f"{words.any('code')} {words.company()}")] * titled
        details: list[dict[str, Cell]] = []
        for line in lines:
            if chance.maybe(0.1):
                line["amount"] = draft.number(-line["amount"].figure)
            group.append(record(columns, line))
            if chance.maybe(detailed):
                key = columns[-2].key
                details.append({"description": Cell(words.any("serial"), indent=1), key: schedules.cell(draft, key)})
                group.append(record(columns, details[-1]))
        subtotals.append({key: draft.total([line[key] for line in lines + details if key in line]) for key in summed})
        group[-1].typed_rule = "-" * (ruled and bool(mark))
        group.append(labelled(columns, stars + words["subtotal"], subtotals[-1], "subtotal", "right"))
        group[0].classes = "spaced" * (spaced and bool(rows))
        rows += group
    total = {key: draft.total([subtotal[key] for subtotal in subtotals]) for key in summed}
    rows[-1].typed_rule = mark
    return [*rows, labelled(columns, stars + words["total"], total, "total", "right")]
