"""A page of a scientific article: tables of results amid one or two columns of prose."""

from dataclasses import replace

from benchmarks.generator import blocks, charts, drawings, lookalikes
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Content
from benchmarks.generator.results import results
from benchmarks.generator.styles import SANS, SERIF, TableStyle, choose_font, choose_table_style, tightened

RULES = {"booktabs": 7, "hlines": 5, "groups": 1.5, "grid": 1.2, "rows": 1, "columns": 1, "header": 0.5}
FILLER_PARAGRAPHS = 24  # more than a page holds


def article(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    draft.write_negatives(chance.choice(["-{}", "−{}"]))
    crowded = chance.maybe(0.55)
    font = choose_font(chance, SERIF if chance.maybe(0.8) else SANS)
    size = chance.choice([7, 8, 8, 9] if crowded else [8, 9, 9, 10, 10, 11])
    draft.theme = replace(draft.theme, font=font, size=size, ink="#000", leading=1.2, gap=chance.choice([0.6, 1]))
    text_columns, caption_above, style = chance.choice([1, 2, 2]), chance.maybe(0.65), _style(draft)

    def paragraph(classes: str = "") -> Box:
        return blocks.prose(draft, "findings", 3, 8, f"justified {classes}")

    opens = not crowded and chance.maybe(0.35)
    page: list[Block] = [Box("across", [lookalikes.authors(draft)])] if opens else []
    for n, count in enumerate(_floats(draft, crowded, text_columns)):
        across = text_columns == 2 and n == 0 and not opens and chance.maybe(0.45)
        tables = _tables(draft, style, count, across or text_columns == 1, 6 if crowded else 10)
        caption = blocks.text(
            f"{words['table']} {n + 1}. {words.sentences('captions', chance.randint(1, 2))}", classes="caption"
        )
        if not across:
            page += [paragraph() for _ in range(chance.randint(0, 1 if crowded else 2))]
            page += [lookalikes.equations(draft)] if chance.maybe(0.25) else []
        page.append(
            Box("float across" if across else "float", [caption, *tables] if caption_above else [*tables, caption])
        )
    page.append(blocks.text(f"{chance.randint(3, 6)} {words['sections']}", classes="bold large optional"))
    others: list[Block] = [
        Box("center", [drawings.chart(chance, draft.theme.dark)]),
        charts.figure(draft, 1 if text_columns == 2 else 2),
        lookalikes.equations(draft),
        lookalikes.bullets(draft, "findings"),
    ]
    for other in chance.sample(others, chance.randint(0, 3)):
        page += [paragraph("optional"), Box("optional", [other])]
    page += [paragraph("optional") for _ in range(FILLER_PARAGRAPHS)]
    footer = lookalikes.running(draft, 0.25, "overlined") or [Box("center", [str(chance.randint(2, 30))])]
    return Content("article", page, footer, text_columns, header=lookalikes.running(draft))


def _style(draft: Draft) -> TableStyle:
    chance = draft.chance
    style = replace(
        choose_table_style(chance, draft.theme, chance.weighted(RULES)),
        rule_colour="#000",
        rule_width=chance.choice([0.25, 0.5, 0.5]),
        head=chance.weighted({"plain": 4, "bold": 5, "shaded": 1}),
        head_align="",
        head_capitals=False,
        pad_y=chance.choice([0.05, 0.15, 0.25]),
        zebra=False,
        full_width=chance.maybe(0.3),
        text_share=0,
        sections="italic",
    )
    if chance.maybe(0.5):
        style = replace(style, head_spans_down=True, head_valign="middle")
    if chance.maybe(0.25):
        style = replace(tightened(style, draft.theme), pad_x=chance.choice([0.16, 0.22, 0.3]))
    return style


def _floats(draft: Draft, crowded: bool, text_columns: int) -> list[int]:
    """How many tables share each caption."""
    chance = draft.chance
    if not crowded:
        return [1] * chance.randint(1, text_columns + 1)
    left, counts = chance.randint(3, 7 if text_columns == 2 else 5), []
    while left:
        counts.append(min(left, chance.weighted({1: 1, 2: 3, 3: 3, 4: 1})))
        left -= counts[-1]
    return counts


def _tables(draft: Draft, style: TableStyle, count: int, wide: bool, most_rows: int) -> list[Block]:
    """Tables close above one another, of which the first two may stand side by side."""
    chance, gap = draft.chance, draft.chance.choice([0.5, 0.8, 1.2, 1.8])
    paired = wide and count > 1 and chance.maybe(0.3)
    tables: list[Block] = [
        Box("float", [results(draft, style, wide and not (paired and i < 2), most_rows)], f"padding:{gap / 2}em 0")
        for i in range(count)
    ]
    return [blocks.beside(*tables[:2]), *tables[2:]] if paired else tables
