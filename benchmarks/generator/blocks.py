"""What stands around the tables: letterheads, addresses, labels with values, prose and footers."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

from benchmarks.generator import drawings
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Cell, Column, Row, Table
from benchmarks.generator.styles import TableStyle
from benchmarks.generator.tables import headed

Pairs = Sequence[tuple[str, Cell]]
PAGE_NUMBER = '<span class="page-number"></span>'  # filled in by paginate.js


def text(*lines: str, classes: str = "") -> Box:
    return Box(classes, ["<br>".join(map(escape, lines))])


def beside(*blocks: Block, shares: Sequence[float] = ()) -> Box:
    """Blocks side by side, with equal shares of the width unless told."""
    shares = shares or [1] * len(blocks)
    return Box("beside", [Box("", [block], f"flex:{share}") for block, share in zip(blocks, shares, strict=True)])


def titled(title: str, table: Table) -> Box:
    return Box("", [text(title, classes="subtitle"), table])


def address(draft: Draft, name: str, title: str = "", classes: str = "") -> Box:
    lines = text(name, draft.words.any("street"), draft.words.any("postal"))
    return Box(classes, [text(title, classes="subtitle"), lines] if title else [lines])


def letterhead(draft: Draft, sender: str, title: str) -> Box:
    chance, words = draft.chance, draft.words
    banner = chance.maybe(0.3)
    logo = drawings.logo(chance, "#fff" if banner else draft.theme.dark) if chance.maybe(0.8) else ""
    contact = [words["street"], words["postal"], words["phone"]]
    details = text(*contact) if chance.maybe(0.6) else text(" · ".join(contact), classes="small")
    parts = [
        Box("inline", [logo, Box("", [text(sender, classes="brand"), details])]),
        text(title.upper() if chance.maybe(0.4) else title, classes="title"),
    ]
    chance.shuffle(parts)
    return Box("spread " + ("banner" if banner else chance.choice(["", "", "underlined"])), parts)


def fields(draft: Draft, pairs: Pairs, style: TableStyle | None = None, align: str = "") -> Table:
    """Labels down the left, and their values beside them."""
    chance = draft.chance
    colon = chance.choice(["", " :" if draft.locale.language == "fr" else ":"])
    bold = style is None and chance.maybe(0.4)
    style = style or TableStyle(pad_x=0.6, pad_y=chance.choice([0, 0.1, 0.25]), full_width=False)
    columns = [Column("label", align="left"), Column("value", align=align or chance.choice(["left", "left", "right"]))]
    return Table(columns, [Row([Cell(label + colon, bold=bold), value]) for label, value in pairs], style, fields=True)


def totals(draft: Draft, pairs: Pairs, style: TableStyle) -> Table:
    """Labels and amounts, of which the last is the result."""
    rules = draft.chance.choice(["none", "none", style.rules if style.rules in ("grid", "rows") else "frame"])
    table = fields(draft, pairs, replace(style, rules=rules, zebra=False, blank_foot=0), "right")
    table.rows[-1].role = "total"
    return table


def strip(draft: Draft, pairs: Pairs, style: TableStyle) -> Table:
    """A table of one row, with each label over its value."""
    align = draft.chance.choice(["left", "center"])
    columns = [Column(label, (label,), align) for label, _ in pairs]
    return headed(columns, [Row([value for _, value in pairs])], replace(style, head_align="", blank_foot=0))


def prose(draft: Draft, key: str, least: int, most: int, classes: str = "") -> Box:
    return text(draft.words.sentences(key, draft.chance.randint(least, most)), classes=f"prose {classes}")


def closing(draft: Draft) -> list[Block]:
    """Some of a message, a notice with an icon, a signature and a code."""
    chance = draft.chance
    blocks: list[Block] = [prose(draft, "letter", 1, 4, "optional")] if chance.maybe(0.6) else []
    if chance.maybe(0.3):
        notice: list[Block] = [drawings.icon(chance, draft.theme.dark), prose(draft, "letter", 1, 3)]
        blocks.append(Box("inline optional " + chance.choice(["boxed", "tinted"]), notice))
    signed = Box("", [drawings.signature(chance), text(draft.words.person(), classes="overlined")])
    marks: list[Block] = [signed, drawings.matrix_code(chance), drawings.barcode(chance)]
    return [*blocks, Box("spread optional", chance.some(marks, 0, 2))]


def footer(draft: Draft, sender: str) -> list[Block]:
    chance, words = draft.chance, draft.words
    facts = beside(
        text(sender, words["street"], words["postal"]),
        text(words["phone"], f"info@{words.name().lower()}.example"),
        text(words["bank"], f"IBAN {words['iban']}", f"{words['tax']} ZZ{words.any('serial')}"),
    )
    number = Box(chance.choice(["right", "center"]), [f"{words['page']} {PAGE_NUMBER}"])
    parts: list[Block] = [facts, prose(draft, "small_print", 2, 6), number]
    return [Box("small " + chance.choice(["", "overlined", "overlined", "banner"]), chance.some(parts, 1, 3))]
