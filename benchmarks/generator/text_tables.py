"""Tables that are mostly text, with cells of up to five lines."""

import textwrap
from dataclasses import replace

from benchmarks.generator import schedules
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Cell, Column, Row, Table
from benchmarks.generator.styles import TableStyle, choose_table_style
from benchmarks.generator.tables import headed, section, span_down

PARTINGS = {"grid": 3, "rows": 3, "zebra": 2, "white": 2, "padding": 2.5}  # what sets one row off from the next
SHARES = {"sentences": 3, "lines": 2, "name": 1.5, "contact": 1.2, "status": 1, "date": 1, "reference": 1, "amount": 1}
FULL_SENTENCES = ("findings", "review", "letter", "hints")
TOPICS = (*FULL_SENTENCES, "details", "comments", "goods")
LETTER_WIDTH = 0.55  # ems, on average


def text_table(draft: Draft, most_rows: int) -> Table:
    chance, words = draft.chance, draft.words
    parting = chance.weighted(PARTINGS)
    grouping = chance.weighted({"none": 6, "spans": 3 * (parting != "zebra"), "sections": 1.2})
    style, columns = _style(draft, parting), _columns(draft, grouping == "spans")
    topics, longest = [chance.choice(TOPICS) for _ in columns], chance.randint(2, 5)
    gaps, count = chance.choice([0, 0, 0.15]), chance.randint(3, most_rows)
    rows: list[Row] = []
    while len(rows) < count:
        group = [
            Row(
                [
                    Cell() if c > 1 and chance.maybe(gaps) else _cell(draft, column, topic, longest)
                    for c, (column, topic) in enumerate(zip(columns, topics, strict=True))
                ]
            )
            for _ in range(chance.randint(1 + (not rows), 4))
        ]
        if grouping == "spans":
            span_down(group, Cell(words.any("parts"), bold=style.sections == "bold"))
        rows += [section(columns, words.any("parts"))] * (grouping == "sections") + group
    return headed(columns, rows, style, splits=True)


def _style(draft: Draft, parting: str) -> TableStyle:
    chance = draft.chance
    rules = chance.choice(["none", "header", "booktabs", "frame"]) if parting in ("zebra", "padding") else parting
    style = choose_table_style(chance, draft.theme, rules)
    return replace(
        style,
        head=chance.choice(["dark", "dark", "shaded"]) if parting == "white" else style.head,
        head_align=chance.choice(["", "", "center"]),
        head_wraps=False,
        zebra=parting == "zebra" or (parting == "white" and chance.maybe(0.4)),
        valign="top" if parting == "padding" else chance.weighted({"top": 3, "middle": 1}),
        pad_x=max(style.pad_x, 0.4),
        pad_y=chance.choice([0.3, 0.45, 0.7] if parting == "padding" else [0.1, 0.25, 0.4, 0.6]),
        small_details=False,
        text_share=0,
    )


def _columns(draft: Draft, grouped: bool) -> list[Column]:
    """A short column that names the row, then at least one of sentences."""
    chance, words = draft.chance, draft.words
    others = chance.sample(
        ["sentences", "lines", "contact", "status", "date", "amount"], chance.randint(0, 4 - grouped)
    )
    others.insert(chance.randint(0, len(others)), "sentences")
    keys = ["name"] * grouped + [chance.choice(["name", "name", "reference"]), *others]
    shares = [SHARES[key] * chance.uniform(0.85, 1.3) for key in keys]
    heads, prose = chance.sample(words.all("text_heads"), len(keys)), chance.weighted({"left": 5, "justified": 1})
    return [
        Column(
            key,
            (head if key in ("sentences", "lines", "name") else words["state" if key == "status" else key],),
            {"amount": "right", "sentences": prose}.get(key, "left"),
            key not in ("date", "reference", "amount"),
            f"{100 * share / sum(shares):.1f}%",
        )
        for key, head, share in zip(keys, heads, shares, strict=True)
    ]


def _cell(draft: Draft, column: Column, topic: str, longest: int) -> Cell:
    chance, words, theme = draft.chance, draft.words, draft.theme
    points = (draft.locale.paper[0] - 2 * theme.margin) * float(column.width.rstrip("%")) / 100
    letters, lines = max(14, int(points / theme.size / LETTER_WIDTH) - 2), chance.randint(1, longest)
    if column.key == "sentences":
        wrapped = textwrap.wrap(words.sentences(topic, chance.randint(1, 2 * lines)), letters, break_long_words=False)
        return Cell(" ".join(wrapped[:lines]).rstrip(".,") + "." * (topic in FULL_SENTENCES))
    if column.key == "lines":
        return Cell("\n".join(words.any(chance.choice(["groups", "regions", "parts"])) for _ in range(lines)))
    if column.key == "name":
        return Cell(words.any(chance.choice(["company", "parts", "costs_lines"])))
    return Cell(words.any("states")) if column.key == "status" else schedules.cell(draft, column.key)
