"""Statistical tables: many narrow columns of figures under heads of two or three levels."""

from dataclasses import replace
from itertools import product

from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import choose_table_style
from benchmarks.generator.tables import headed, section

RULES = {"booktabs": 4, "hlines": 2, "columns": 3, "grid": 2, "rows": 1.5, "header": 1, "white": 1}
SHAPES = ((2, 3), (3, 2), (2, 4), (3, 3), (4, 2), (2, 5), (4, 3), (2, 2, 2), (2, 2, 3), (2, 3, 2), (1, 3, 3), (1, 4, 2))


def census(draft: Draft, most_rows: int) -> Table:
    chance, words = draft.chance, draft.words
    style = choose_table_style(chance, draft.theme, chance.weighted(RULES))
    style = replace(
        style,
        pad_x=chance.choice([0.2, 0.3, 0.45]),
        pad_y=min(style.pad_y, 0.2),
        valign="bottom",
        head_align=chance.choice(["", "center"]),
        text_share=0,
        leaders=chance.choice([".", ". "]) if style.rules not in ("grid", "white") and chance.maybe(0.3) else "",
    )
    headings = _headings(draft)
    columns = [Column("label", (words["area"] * chance.maybe(0.6),), "left", wraps=True)]
    columns += [Column(f"figure{i}", heading) for i, heading in enumerate(headings)]
    largest = 900 if len(headings) > 9 else 90_000
    scales = {heading[-1]: chance.choice([(largest, 0), (99, 1)]) for heading in headings}
    nil, gaps, indent = chance.choice(["–", "..", "(X)", "-", ""]), chance.choice([0, 0.04, 0.15]), chance.randint(0, 1)
    sections, centred, totalled = chance.randint(1, 4), chance.maybe(0.3), chance.maybe(0.4)

    def figure(top: int, places: int) -> Cell:
        return Cell(nil) if chance.maybe(gaps) else draft.number(chance.amount(top / 80, top, places))

    rows: list[Row] = []
    for title in chance.sample(words.all("regions"), sections):
        group = [
            Row([Cell(words.name(), indent=indent), *(figure(*scales[heading[-1]]) for heading in headings)])
            for _ in range(chance.randint(2, max(3, most_rows // sections)))
        ]
        if totalled:
            stacks = ([r.cells[c] for r in group if r.cells[c].value is not None] for c in range(1, len(columns)))
            sums = [draft.total(cells) if cells else Cell("–") for cells in stacks]
            group.append(Row([Cell(words["total"]), *sums], "total"))
        if sections > 1:
            group.insert(0, section(columns, title))
            group[0].cells[0].align = "center" if centred else "left"
        rows += group
    return headed(columns, rows, style, splits=True)


def _headings(draft: Draft) -> list[tuple[str, ...]]:
    chance, words = draft.chance, draft.words
    *overs, under = chance.choice(SHAPES)
    years = [str(draft.today.year - back) for back in range(4, -1, -1)]
    pools = chance.sample([words.all("regions"), years, words.all("groups")], len(overs))
    leaves = words.all("breakdowns") if years in pools or chance.maybe(0.5) else years
    levels = [pool[:count] for pool, count in zip([*pools, leaves], [*overs, under], strict=True)]
    return [(words["quantity"],)] * chance.maybe(0.35) + list(product(*levels))
