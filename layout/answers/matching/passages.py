"""Tying a whole answer to the page: first what matches word for word, then the formulas and handwriting between."""

from collections.abc import Sequence

from layout.answers.dialects.answer import Block
from layout.answers.matching.blocks import BlockMatcher
from layout.answers.matching.formulas import as_printed, as_written, tie_formulas
from layout.answers.matching.gaps import gaps_in
from layout.answers.matching.handwriting import tie_handwriting
from layout.answers.matching.readings import Passage
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box
from layout.page.rendered import RenderedPage, Word


def tie(
    blocks: Sequence[tuple[Block, Passage]], word_index: WordIndex, rendered: RenderedPage, region: Box, looped: bool
) -> list[Word]:
    """Gives each passage its fragments, and returns the scraps of ink that came with them."""
    glyph, top = rendered.glyph, region.y0
    for block, passage in blocks:
        if block.kind == "formula":
            continue
        entries = as_printed(block.entries) if block.kind == "table" else block.entries
        written = {id(entry): own for entry, own in zip(entries, block.entries, strict=True)}
        found = BlockMatcher(entries, passage.box, word_index, glyph, top).match(
            by_size=not looped and block.kind == "table"
        )
        passage.fragments = [as_written(fragment, written[id(fragment.entry)]) for fragment in found]
        top = found[-1].box.y0 if found else top
    passages = [passage for block, passage in blocks if block.closed or passage.fragments]
    tie_formulas(gaps_in(passages), word_index, glyph)
    return (
        []
        if looped
        else tie_handwriting(gaps_in(passages), word_index, glyph, [*filter(region.holds, rendered.pictures)])
    )
