"""Pages of official reports: tables of text or of statistics, each between a caption and a note."""

from dataclasses import replace
from html import escape

from benchmarks.generator import blocks, lookalikes
from benchmarks.generator.census import census
from benchmarks.generator.draft import Draft
from benchmarks.generator.model import Block, Box, Content
from benchmarks.generator.styles import SANS, SERIF, choose_font
from benchmarks.generator.text_tables import text_table


def register(draft: Draft) -> Content:
    chance, words = draft.chance, draft.words
    variant = chance.weighted({"register": 3, "statistics": 2})
    size = chance.choice([7.5, 8, 9, 9, 10] if variant == "register" else [6.5, 7, 7.5, 8])
    draft.theme = replace(draft.theme, font=choose_font(chance, SANS, SERIF), size=size)
    count, chapter = chance.weighted({1: 3, 2: 2}), chance.randint(1, 9)
    look = chance.choice(["bold", "bold center", "italic", "subtitle"])
    page: list[Block] = []
    for n in range(count):
        if chance.maybe(0.5):
            page.append(blocks.prose(draft, "review", 2, 6, "justified"))
        table = text_table(draft, 12 // count) if variant == "register" else census(draft, 36 // count)
        title = [f"{words['table']} {chapter}.{n + 1}: {words.any('register_titles')}"]
        title += [words["scale"]] * (variant == "statistics" and chance.maybe(0.5))
        page.append(Box("", [blocks.text(*title, classes=f"caption {look}"), table]))
        notes = [f"{words['source']}: {words.company()}, {draft.today.year}."] * chance.maybe(0.7)
        notes += [f"{words['note']}: {words.sentences('small_print', chance.randint(1, 4))}"] * chance.maybe(0.5)
        if notes:
            css = f"margin-top:{chance.choice([0.2, 0.5, 0.9])}em;font-size:max(6pt,{chance.choice([0.8, 1])}em)"
            page.append(Box("optional", ["<br>".join(map(escape, notes))], css))
    page += [*lookalikes.some(draft, "review", 0.8), blocks.prose(draft, "review", 2, 8, "justified optional")]
    return Content(variant, page, lookalikes.running(draft, 0.6, "overlined"), header=lookalikes.running(draft))
