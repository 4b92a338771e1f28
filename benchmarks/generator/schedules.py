"""Small tables that business documents add to their main one: alone, side by side, or closely stacked."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.generator import blocks
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Table
from benchmarks.generator.styles import TableStyle, choose_table_style, tightened
from benchmarks.generator.tables import headed, record

SUBJECTS = (  # the keys of a title, and of its columns
    ("paid", ("date", "reference", "customer", "amount")),
    ("owed", ("due", "number", "base", "tax", "amount")),
    ("taxes", ("description", "base", "rate", "amount")),
    ("balance", ("date", "debit", "credit", "balance")),
    ("shipping", ("delivery", "date", "contact", "quantity")),
    ("deductions", ("description", "current", "to_date")),
    ("discount", ("article", "quantity", "price", "rate")),
)
TEXTS = ("date", "due", "reference", "customer", "number", "delivery", "article", "description", "contact")


def some(draft: Draft, style: TableStyle, likelihood: float = 0.35) -> list[Block]:
    """Perhaps one arrangement of small tables."""
    if not draft.chance.maybe(likelihood):
        return []
    style = replace(style, blank_foot=0, text_share=0)
    return draft.chance.weighted({_side_by_side: 4, _stacked: 4, _one_row: 2})(draft, style)


def cell(draft: Draft, key: str) -> Cell:
    """A value for the column that has this key in the vocabulary. It is an amount unless known to be otherwise."""
    chance, words = draft.chance, draft.words
    makers: dict[str, Callable[[], Cell]] = {
        "date": lambda: draft.day(-chance.randrange(90)),
        "due": lambda: draft.day(chance.randrange(90)),
        "article": lambda: Cell(words.any("code")),
        "description": lambda: Cell(words.any(chance.choice(["groups", "tax_names", "deduction_names"]))),
        "contact": lambda: Cell(words.person()),
        "quantity": lambda: draft.number(chance.amount(1, 400, 0)),
        "rate": lambda: draft.percent(chance.amount(0.005, 0.25, 3)),
    }
    if key in makers:
        return makers[key]()
    return Cell(words.any("serial")) if key in TEXTS else draft.number(chance.amount(3, 9000))


def _table(draft: Draft, keys: tuple[str, ...], count: int, style: TableStyle, widths: bool = False) -> Table:
    """With `widths`, the columns are equally wide, so that those of like tables line up."""
    width = f"{100 // len(keys)}%" if widths else ""
    columns = [Column(key, (draft.words[key],), "left" if key in TEXTS else "right", width=width) for key in keys]
    lines = [{key: cell(draft, key) for key in keys} for _ in range(count)]
    rows = [record(columns, line) for line in lines]
    if count > 1 and keys[-1] in ("amount", "to_date") and draft.chance.maybe(0.4):
        total = {keys[0]: Cell(draft.words["total"]), keys[-1]: draft.total([line[keys[-1]] for line in lines])}
        rows.append(record(columns, total, "total"))
    return headed(columns, rows, style)


def _side_by_side(draft: Draft, style: TableStyle) -> list[Block]:
    """Two unrelated tables, whose rows are level with each other's or are not."""
    chance = draft.chance
    style = replace(style, full_width=chance.maybe(0.75), head_wraps=False)
    other, level, has_titles = style, chance.maybe(0.55), chance.maybe(0.6)
    if not level:
        other = choose_table_style(chance, draft.theme) if chance.maybe(0.4) else style
        other = replace(other, pad_y=style.pad_y + chance.choice([0.12, 0.2, 0.35]))
    count, tables = chance.randint(2, 7), []
    for (title, keys), look in zip(chance.sample(SUBJECTS, 2), (style, other), strict=True):
        keys = (keys[0], *chance.some(keys[1:-1], 0, 2), keys[-1])
        table = _table(draft, keys, count if chance.maybe(0.5) else chance.randint(1, 7), look)
        table.classes = "one-line"
        tables.append(blocks.titled(draft.words[title], table) if has_titles else Box("", [table]))
    chance.shuffle(tables)
    return [replace(blocks.beside(*tables), css=f"gap:{chance.choice([1.2, 2, 3, 4.5])}em")]


def _stacked(draft: Draft, style: TableStyle) -> list[Block]:
    """Short tables with few rules or none, each under its own title and header."""
    chance = draft.chance
    style = replace(
        choose_table_style(chance, draft.theme, chance.weighted({"none": 3, "header": 1})),
        head=chance.weighted({"plain": 2, "bold": 4, "coloured": 1}),
        pad_y=min(style.pad_y, 0.2),
        zebra=False,
    )
    alike, gap = chance.maybe(0.5), chance.choice([0.3, 0.6, 1, 1.3])
    if not alike and chance.maybe(0.25):
        style = tightened(style, draft.theme)
    subjects = chance.sample(SUBJECTS, chance.randint(2, 4))
    stack = [
        blocks.titled(
            draft.words[title], _table(draft, subjects[0][1] if alike else keys, chance.randint(1, 4), style, alike)
        )
        for title, keys in subjects
    ]
    return [stack[0], *(replace(box, css=f"margin-top:{gap}em") for box in stack[1:])]


def _one_row(draft: Draft, style: TableStyle) -> list[Block]:
    title, keys = draft.chance.choice(SUBJECTS)
    table = _table(draft, keys, 1, replace(style, full_width=draft.chance.maybe(0.6)))
    return [blocks.titled(draft.words[title], table) if draft.chance.maybe(0.5) else table]
