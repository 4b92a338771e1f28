"""The account of a page: which of its words have been read, and by which answer.

A word is claimed once. That is what keeps a repeated row out of the result, and real twins in it.
"""

from collections.abc import Sequence
from dataclasses import replace

from layout.boxes import Box
from layout.dialects.answer import Block
from layout.masks import mask_boxes
from layout.matching import supply
from layout.matching.keys import key
from layout.matching.passages import tie
from layout.matching.pictures import is_picture
from layout.matching.pool import Pool
from layout.matching.readings import Passage, Reading
from layout.matching.strays import are_strays, furniture
from layout.page.grids import find_grids
from layout.page.sheet import Sheet, Word
from layout.page.ticks import EMPTY
from layout.page.zones import Zone
from layout.pieces import Piece

LOOSE_PHRASES = 4
PICTURE_FRINGE = 2.5  # glyphs: ink that nothing can read, this close to a picture, is more of it


class Ledger:
    def __init__(self, sheet: Sheet, corrects: bool = False) -> None:
        """With `corrects`, a text layer has the last word, so a reading that differs from it needs no retry."""
        self.sheet, self.corrects = sheet, corrects
        self.grids = find_grids(sheet.rules, sheet.glyph)
        self.zones: Sequence[Zone] = ()
        self.passages: list[Passage] = []
        self.had_only_strays = False  # when the rest was supplied
        self._readings: dict[Word, Reading] = {}
        self._excused: set[Word] = set()  # in a picture, or a sign that came with its text
        self._said: set[Word] = set()  # in the model's text, though tied to no reading
        self._answers = 0

    @property
    def open(self) -> list[Word]:
        """The words that a retry shows: those unread or in doubt, and the marks among them."""
        return [word for word in self.sheet.words if not self._is_settled(word)]

    @property
    def wanted(self) -> list[Word]:
        return [word for word in self.open if not word.mark]

    @property
    def unread(self) -> list[Word]:
        return [word for word in self.wanted if word not in self._readings]

    @property
    def coverage(self) -> float:
        total = sum(word.ink for word in self.sheet.words if not word.mark and word not in self._excused)
        return 1 - sum(word.ink for word in self.unread) / total if total else 1.0

    def record(self, blocks: Sequence[Block], piece: Piece, forced: bool = False, looped: bool = False) -> None:
        """Keep what the page bears out of one answer. One that `looped` gets no benefit of the doubt."""
        self._answers += 1
        pool = Pool([word for word in piece.words if not self._is_settled(word)])
        found = [
            (block, Passage(block.kind, block.box and piece.locate(block.box), self._answers, forced, block.entries))
            for block in blocks
        ]
        pictures = [passage for _, passage in found if passage.kind == "picture" and passage.box]
        texts = [(block, passage) for block, passage in found if passage not in pictures]
        scraps = tie(texts, pool, self.sheet, piece.region, looped)
        self._excused.update(scraps)
        self._said.update(scraps)
        for _, passage in texts:
            fragments, passage.fragments = passage.fragments, []
            for fragment in fragments:
                self._excused.update(fragment.marks)
                self._said.update(word for word in fragment.marks if not word.mark)  # ticks
                if readings := [reading for reading in fragment.readings if self._accept(reading)]:
                    passage.fragments.append(replace(fragment, readings=readings))
            if passage.fragments:
                self.passages.append(passage)
        for passage in pictures:
            self._record_picture(passage, pool)

    @property
    def lacks_only_strays(self) -> bool:
        """Whether the text layer or OCR can supply all that is wanted, so that another request would gain nothing."""
        return self.corrects and len(unread := self.unread) == len(self.wanted) and are_strays(self.sheet, unread)

    @property
    def has_loose_writing(self) -> bool:
        """Whether enough is unread, outside ruled tables, to be worth finding its tables and paragraphs."""
        loose = (word for word in self.unread if not any(grid.box.holds(word.box) for grid in self.grids))
        return len({word.phrase for word in loose if word.text}) >= LOOSE_PHRASES

    @property
    def to_place(self) -> list[Word]:
        """The words that the result must have, besides those that are unread."""
        return [w for w in self.sheet.words if w not in self._said and (w.mark or w in self._readings)]

    def supply(self, zones: Sequence[Zone]) -> None:
        """Take what is still unread from the text layer or OCR, the labels in pictures too."""
        is_all, self._answers = not self.passages, self._answers + 1
        self.had_only_strays = self.lacks_only_strays
        self._said.update(supply.already_said(self.unread, set(self._readings.values()), self.sheet.glyph))
        self._excused = {word for word in self._excused if word.mark or not word.text}
        self._excused |= self._said
        unread = [word for word in self.open if word.text and not word.overlay and word not in self._readings]
        phrases = {word.phrase for word in unread if not word.mark}
        words = [w for w in unread if w.phrase in phrases or w.text == EMPTY or (is_all and w.text.strip("._"))]
        self.zones, margins = zones, furniture(self.sheet, set(self.unread))
        for passage in supply.passages(words, zones, self._answers):
            if all(word in margins or word.mark for word in passage.fragments[0].words) and margins:
                passage.kind = "furniture"
            self.passages.append(passage)
            self._readings.update((r.words[0], r) for fragment in passage.fragments for r in fragment.readings)
        tables = [zone.box for zone in zones if zone.kind == "table"]
        boxes = [z.box for z in zones if is_all and z.kind == "picture" and not any(t.holds(z.box) for t in tables)]
        boxes = [box for box in boxes if is_picture(box, self.sheet, (), self._readings)]
        written = [one.box for p in self.passages for one in p.fragments if any(r.stands for r in one.readings)]
        for box in (*boxes, *(box for box in self.sheet.pictures if not any(one.holds(box) for one in written))):
            if not any(p.kind == "picture" and p.box and p.box.holds(box) for p in self.passages):
                self.passages.append(Passage("picture", box, self._answers, False, [], supplied=True))

    def masks(self) -> list[Box]:
        """Boxes over all that has been read. A ruled table with nothing left to read goes whole."""
        wanted = self.wanted

        def is_done(box: Box) -> bool:
            return not any(box.overlaps(word.box) for word in wanted)

        areas = [grid.box.grown(4, 4) for grid in self.grids if is_done(grid.box)]
        areas += [p.box for p in self.passages if p.kind == "picture" and p.box]
        groups = []
        for passage in self.passages:
            words = [word for fragment in passage.fragments for word in (*fragment.words, *fragment.marks)]
            groups.append([w for w in words if self._is_settled(w) and not any(area.holds(w.box) for area in areas)])
        return areas + mask_boxes(groups, wanted)

    def _is_settled(self, word: Word) -> bool:
        reading = self._readings.get(word)
        return not reading.doubtful if reading else word in self._excused

    def _accept(self, reading: Reading) -> bool:
        """Enter a reading of new words. One of doubted words only mends the earlier reading, in its place."""
        if self.corrects and all(word.source == "text_layer" for word in reading.words):
            reading.doubtful = False
        earlier = next((self._readings[word] for word in reading.words if word in self._readings), None)
        if not earlier:
            self._readings.update(dict.fromkeys(reading.words, reading))
            return True
        outvoted = key(earlier.text) == key(reading.text) and all(word.source == "ocr" for word in reading.words)
        if earlier.words == reading.words and (outvoted or not reading.doubtful):
            earlier.text = reading.text.strip() + earlier.text[len(earlier.text.rstrip()) :]
            earlier.doubtful = False
        return False

    def _record_picture(self, passage: Passage, pool: Pool) -> None:
        box = passage.box
        if not box or any(p.kind == "picture" and p.box and p.box.holds(box) for p in self.passages):
            return
        if passage.forced or not is_picture(box, self.sheet, self.grids):
            return
        glyph = self.sheet.glyph
        area, fringe = box.grown(glyph / 2, glyph / 2), box.grown(PICTURE_FRINGE * glyph, PICTURE_FRINGE * glyph)
        words = [w for w in pool.words if area.holds(w.box) or (not w.text and fringe.overlaps(w.box))]
        self._excused.update(words)
        pool.taken.update(words)
        self.passages.append(passage)
