"""Records a model's answer in the ledger. What matches the page is kept, and the rest is dropped."""

from collections.abc import Sequence
from dataclasses import replace

from layout.answers.dialects.answer import AnswerBlock
from layout.answers.images.pieces import PagePiece
from layout.answers.matching.blocks import BlockMatcher
from layout.answers.matching.formulas import match_formulas, restore_formulas, with_printed_formulas
from layout.answers.matching.gaps import find_gaps
from layout.answers.matching.handwriting import match_handwriting
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.normalization import match_key
from layout.answers.matching.pictures import is_picture
from layout.answers.matching.readings import Passage, WordReading
from layout.answers.matching.word_index import WordIndex

PICTURE_MARGIN = 2.5  # glyph heights: illegible ink this close to a picture is part of it

Paired = tuple[AnswerBlock, Passage]


def record_answer(
    ledger: Ledger, blocks: Sequence[AnswerBlock], piece: PagePiece, forced: bool = False, looped: bool = False
) -> None:
    """Records what matches the page of one answer. If it `looped`, nothing is accepted by its size alone."""
    ledger.answers += 1
    word_index = WordIndex([word for word in piece.words if not ledger.is_settled(word)])
    paired = [
        (block, Passage(block.kind, block.box and piece.locate(block.box), ledger.answers, forced, block.entries))
        for block in blocks
    ]
    pictures = [passage for _, passage in paired if passage.kind == "picture" and passage.box]
    texts = [(block, passage) for block, passage in paired if passage not in pictures]
    glyph = ledger.rendered.glyph
    _match_words(texts, word_index, glyph, piece.region.y0, looped)
    passages = [passage for block, passage in texts if block.closed or passage.fragments]
    match_formulas(find_gaps(passages), word_index, glyph)
    if not looped:
        drawings = list(filter(piece.region.contains_centre, ledger.rendered.pictures))
        scraps = match_handwriting(find_gaps(passages), word_index, glyph, drawings)
        ledger.excused.update(scraps)
        ledger.in_model_text.update(scraps)
    for _, passage in texts:
        _record_text(ledger, passage)
    for passage in pictures:
        _record_picture(ledger, passage, word_index)


def _match_words(texts: list[Paired], index: WordIndex, glyph: float, top: float, looped: bool) -> None:
    """Gives each passage the fragments that match word for word. Formulas and handwriting fill the gaps afterwards."""
    for block, passage in texts:
        if block.kind == "formula":
            continue
        is_table = block.kind == "table"
        entries = with_printed_formulas(block.entries) if is_table else block.entries
        originals = dict(zip(map(id, entries), block.entries, strict=True))
        fragments = BlockMatcher(entries, passage.box, index, glyph, top).match(by_size=is_table and not looped)
        passage.fragments = [restore_formulas(fragment, originals[id(fragment.entry)]) for fragment in fragments]
        top = fragments[-1].box.y0 if fragments else top


def _record_text(ledger: Ledger, passage: Passage) -> None:
    fragments, passage.fragments = passage.fragments, []
    for fragment in fragments:
        ledger.excused.update(fragment.marks)
        ledger.in_model_text.update(word for word in fragment.marks if not word.mark)  # ticks
        if readings := [reading for reading in fragment.readings if _record_reading(ledger, reading)]:
            passage.fragments.append(replace(fragment, readings=readings))
    if passage.fragments:
        ledger.passages.append(passage)


def _record_reading(ledger: Ledger, reading: WordReading) -> bool:
    """Records a reading and returns True if its words are new. Otherwise it may only correct the earlier reading."""
    if ledger.corrects and all(word.source == "text_layer" for word in reading.words):
        reading.doubtful = False
    earlier = next((ledger.readings[word] for word in reading.words if word in ledger.readings), None)
    if not earlier:
        ledger.readings.update(dict.fromkeys(reading.words, reading))
        return True
    is_from_ocr = all(word.source == "ocr" for word in reading.words)
    outvoted = is_from_ocr and match_key(earlier.text) == match_key(reading.text)
    if earlier.words == reading.words and (outvoted or not reading.doubtful):
        earlier.text = reading.text.strip() + earlier.text[len(earlier.text.rstrip()) :]
        earlier.doubtful = False
    return False


def _record_picture(ledger: Ledger, passage: Passage, word_index: WordIndex) -> None:
    box = passage.box
    if not box or passage.forced or ledger.has_picture_at(box) or not is_picture(box, ledger.rendered, ledger.grids):
        return
    glyph = ledger.rendered.glyph
    area, fringe = box.grown(glyph / 2, glyph / 2), box.grown(PICTURE_MARGIN * glyph, PICTURE_MARGIN * glyph)
    words = [w for w in word_index.words if area.contains_centre(w.box) or (not w.text and fringe.overlaps(w.box))]
    ledger.excused.update(words)
    word_index.claimed.update(words)
    ledger.passages.append(passage)
