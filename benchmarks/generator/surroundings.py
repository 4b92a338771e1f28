"""What stands close round a table on a page of one layout: its title, its notes, and the rest of the page."""

from benchmarks.generator import blocks, lookalikes, schedules
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Content, Table


def captioned(draft: Draft, table: Table, titles: float = 0.75, notes: float = 0.4, short: bool = False) -> Box:
    """Returns the table, with a title and with notes at these likelihoods. Either may be set just as its rows are."""
    chance, words = draft.chance, draft.words
    parts: list[Block] = [table]
    if chance.maybe(titles):
        keys = (
            ["parts", "groups", "earnings", "taxes", "activity"] if short else ["register_titles", "segments", "parts"]
        )
        number = f"{words['table']} {chance.randint(1, 30)}{chance.choice('.:')} " * (not short and chance.maybe(0.4))
        title = number + words.any(chance.choice(keys))
        align = chance.choice(["left", "left", "center"]) if table.style.full_width else "left"
        look = chance.weighted({"bold": 5, "": 3, "italic": 0.7, "bold large": 2, "band light": 0.6, "band dark": 0.5})
        above = [blocks.text(title.upper() if chance.maybe(0.2) else title, classes=f"{look} {align}")]
        under = [f"{words['year_ended']} {draft.today.year}", draft.period(364).text, words["scale"]]
        for line in chance.some(under, 0, 0 if short else chance.choice([0, 1, 2])):
            is_right = line == words["scale"] and table.style.full_width and chance.maybe(0.4)
            above.append(blocks.text(line, classes="right" if is_right else align))
        parts.insert(0, Box("", above))
    if chance.maybe(notes):
        lines = [f"{words['source']}: {words.company()}, {draft.today.year}."]
        lines += [
            f"{mark} {words.any('comments')}" for mark in chance.choice([("1", "2"), ("*", "**"), ("(a)", "(b)")])
        ]
        parts.append(blocks.text(*chance.some(lines, 1, 3), classes=chance.choice(["", "small", "italic"])))
        table.splits = False
    return Box("close", parts, f"--close:{chance.choice([0, 0.1, 0.25, 0.5, 0.9, 1.4])}em")


def facts(draft: Draft) -> Box:
    """Returns one or two blocks of labels and values."""

    def block() -> Table:
        keys = draft.chance.some(["date", "reference", "customer", "contact", "due", "number"], 1, 4)
        return blocks.fields(draft, [(draft.words[key], schedules.cell(draft, key)) for key in keys])

    return blocks.beside(*(block() for _ in range(draft.chance.randint(1, 2))))


def page(draft: Draft, variant: str, body: list[Block], letter: float = 0.3) -> Content:
    """Returns the body in a business letter, at the likelihood `letter`, or else on a page of a report."""
    chance, words = draft.chance, draft.words
    if chance.maybe(letter):
        top: list[Block] = [blocks.letterhead(draft, words["company"], words["activity"])] * chance.maybe(0.8)
        top += [facts(draft)] * chance.maybe(0.7)
        footer = blocks.footer(draft, words["company"]) * chance.maybe(0.5)
        return Content(variant, [*top, *body, *blocks.closing(draft)], footer)
    align = chance.choice(["", "justified"])
    before = [blocks.prose(draft, "review", 1, 6, align)] * chance.maybe(0.5)
    after = [blocks.prose(draft, "review", 1, 8, f"{align} optional") for _ in range(chance.randint(0, 2))]
    footer = lookalikes.running(draft, 0.5, "overlined")
    return Content(variant, [*before, *body, *after], footer, header=lookalikes.running(draft))
