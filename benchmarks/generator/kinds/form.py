"""Tax, insurance and claim forms: parts in small type that share a frame, touch, or stand a little apart."""

from collections.abc import Callable
from dataclasses import replace

from benchmarks.generator import blocks, lookalikes
from benchmarks.generator.draft import Draft
from benchmarks.generator.form_parts import Form
from benchmarks.generator.model import Block, Box, Content, Table
from benchmarks.generator.styles import SANS, SERIF, TableStyle, choose_font

PARTS: dict[str, dict[Callable[[Form], Table], float]] = {  # variant: the weight of each part
    "tax_form": {Form.numbered_lines: 5, Form.grid: 3, Form.labelled_grid: 1.5, Form.boxes: 0.7, Form.column_grid: 0.5},
    "insurance_form": {Form.grid: 6, Form.labelled_grid: 2, Form.boxes: 2, Form.column_grid: 1.5},
    "claim_form": {Form.grid: 4, Form.column_grid: 3, Form.boxes: 2, Form.labelled_grid: 1, Form.numbered_lines: 1},
}
NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")


def form(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    font, size = choose_font(chance, SANS if chance.maybe(0.88) else SERIF), chance.choice([6, 6.5, 7, 7, 7.5, 8])
    draft.theme = replace(draft.theme, font=font, size=size, leading=1.15, gap=1, margin=chance.randint(22, 40))
    variant = chance.choice(list(PARTS))
    rendered = Form(draft, _style(draft), chance.choice([0, 0.6, 0.9, 1]), chance.choice(["", "typed", "bold"]))
    makers = [Form.boxes] * chance.maybe(0.8) + [chance.weighted(PARTS[variant]) for _ in range(chance.randint(3, 5))]
    band = "band " + chance.choice(["dark", "light", "light", ""]) + " center" * chance.maybe(0.3)
    framed, gap = chance.maybe(0.7), chance.choice(["-0.75pt", "-0.75pt", "-0.75pt", "0.5em", "1.2em"])

    page: list[Block] = [_top(draft, variant)]
    titled = 0
    for make in makers:
        table, above = make(rendered), []
        if not (titled and make in (Form.grid, Form.column_grid) and chance.maybe(0.35)):
            title = f"{words['part']} {NUMERALS[titled]} – {words.any('parts')}"
            above.append(blocks.text(title.upper() if rendered.style.head_capitals else title, classes=band))
            titled += 1
            if chance.maybe(0.25):
                hint = words.sentences("hints", chance.randint(1, 4))
                above.append(Box("ruled-below" * framed, [blocks.text(hint)], "padding:0.25em 0.4em"))
        body: Table | Box = Box("", [table], "padding:0.5em") if make is Form.labelled_grid else table
        classes = "part" if framed or make is Form.boxes else ""
        page.append(Box(classes, [*above, body], f"margin-top:{gap}" if len(page) > 1 else ""))
    page += [Box("optional", [lookalikes.signatures(draft)])] if chance.maybe(0.5) else []
    page += lookalikes.some(draft, "hints", 0.4)
    return Content(variant, page, lookalikes.running(draft, 0.8, "overlined"))


def _style(draft: Draft) -> TableStyle:
    chance = draft.chance
    return TableStyle(
        rules="grid",
        rule_width=chance.choice([0.25, 0.5, 0.5, 0.75]),
        head=chance.weighted({"plain": 4, "bold": 3, "shaded": 2}),
        head_align=chance.choice(["center", "center", "left"]),
        head_aligns_text=True,
        head_valign=chance.choice(["middle", "top", "bottom"]),
        head_spans_down=True,
        head_capitals=chance.maybe(0.3),
        valign=chance.choice(["middle", "bottom"]),
        pad_x=0.3,
        pad_y=chance.choice([0.1, 0.2, 0.35, 0.5]),
    )


def _top(draft: Draft, variant: str) -> Box:
    """The form's number, title and year, in three parts with rules between."""
    words = draft.words
    sides = "border-inline:0.75pt solid;padding:0 1em" * draft.chance.maybe(0.6)
    return blocks.beside(
        Box("", [blocks.text(words.any("form_number"), classes="title"), blocks.text(words["company"])]),
        Box("center", [blocks.text(words[variant], classes="brand"), blocks.text(words.any("hints"))], sides),
        Box("right", [blocks.text(words["serial"]), blocks.text(str(draft.today.year), classes="title")]),
        shares=(1, 3, 1),
    )
