"""Entering a model's answer in the ledger: what the page bears out is kept, and the rest is dropped."""

from collections.abc import Sequence
from dataclasses import replace

from layout.answers.dialects.answer import Block
from layout.answers.images.pieces import Piece
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.normalization import key
from layout.answers.matching.passages import tie
from layout.answers.matching.pictures import is_picture
from layout.answers.matching.readings import Passage, Reading
from layout.answers.matching.word_index import WordIndex

PICTURE_FRINGE = 2.5  # glyphs: ink that nothing can read, this close to a picture, is more of it


def record(ledger: Ledger, blocks: Sequence[Block], piece: Piece, forced: bool = False, looped: bool = False) -> None:
    """Keep what the page bears out of one answer. One that `looped` gets no benefit of the doubt."""
    ledger.answers += 1
    word_index = WordIndex([word for word in piece.words if not ledger.is_settled(word)])
    found = [
        (block, Passage(block.kind, block.box and piece.locate(block.box), ledger.answers, forced, block.entries))
        for block in blocks
    ]
    pictures = [passage for _, passage in found if passage.kind == "picture" and passage.box]
    texts = [(block, passage) for block, passage in found if passage not in pictures]
    scraps = tie(texts, word_index, ledger.rendered, piece.region, looped)
    ledger.excused.update(scraps)
    ledger.said.update(scraps)
    for _, passage in texts:
        _record_text(ledger, passage)
    for passage in pictures:
        _record_picture(ledger, passage, word_index)


def _record_text(ledger: Ledger, passage: Passage) -> None:
    fragments, passage.fragments = passage.fragments, []
    for fragment in fragments:
        ledger.excused.update(fragment.marks)
        ledger.said.update(word for word in fragment.marks if not word.mark)  # ticks
        if readings := [reading for reading in fragment.readings if _accept(ledger, reading)]:
            passage.fragments.append(replace(fragment, readings=readings))
    if passage.fragments:
        ledger.passages.append(passage)


def _accept(ledger: Ledger, reading: Reading) -> bool:
    """Enter a reading of new words. One of doubted words only mends the earlier reading, in its place."""
    if ledger.corrects and all(word.source == "text_layer" for word in reading.words):
        reading.doubtful = False
    earlier = next((ledger.readings[word] for word in reading.words if word in ledger.readings), None)
    if not earlier:
        ledger.readings.update(dict.fromkeys(reading.words, reading))
        return True
    outvoted = key(earlier.text) == key(reading.text) and all(word.source == "ocr" for word in reading.words)
    if earlier.words == reading.words and (outvoted or not reading.doubtful):
        earlier.text = reading.text.strip() + earlier.text[len(earlier.text.rstrip()) :]
        earlier.doubtful = False
    return False


def _record_picture(ledger: Ledger, passage: Passage, word_index: WordIndex) -> None:
    box = passage.box
    if not box or any(p.kind == "picture" and p.box and p.box.holds(box) for p in ledger.passages):
        return
    if passage.forced or not is_picture(box, ledger.rendered, ledger.grids):
        return
    glyph = ledger.rendered.glyph
    area, fringe = box.grown(glyph / 2, glyph / 2), box.grown(PICTURE_FRINGE * glyph, PICTURE_FRINGE * glyph)
    words = [w for w in word_index.words if area.holds(w.box) or (not w.text and fringe.overlaps(w.box))]
    ledger.excused.update(words)
    word_index.taken.update(words)
    ledger.passages.append(passage)
