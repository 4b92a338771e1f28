"""How much of what the model says the image still has room for.

The image's words are a stock that the answer draws on. A word that is there earns credit, once.
A word that is not, or a blank row beyond those that are ruled, runs up debt.
"""

from collections import Counter, defaultdict
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from layout.boxes import Box, lines, spans, touching
from layout.dialects.events import Cell, Close, Event, Open, RowEnd, Text
from layout.matching.claims import characters
from layout.matching.keys import atoms, key
from layout.matching.pool import NEAR
from layout.page.grids import blank_rows
from layout.page.sheet import Sheet
from layout.pieces import Piece

BLANK_CREDIT = 0.05  # a blank cell proves little, so one invented label outweighs a row of them
SPARE_ROWS = 2
SPARE_CELLS = 16  # or this many cells' worth of rows, in a narrow table
SPACING_SLIP = 5  # characters: shorter than this, a match inside other words is chance
TALL_COLUMN = 10.0  # glyphs
TIGHTEST_ROW = 2.2  # glyphs
SPARE_COLUMNS = 8
BLIND_ALLOWANCE = 1.6  # characters, for each that the ink with no second reading seems to hold
FORMULA_ALLOWANCE = 6.0  # characters of LaTeX, for each that a formula's box holds
LONGEST_FORMULA = 600
COMMAND_USES = 12  # of one LaTeX command in one formula
TRUSTED_BOXES = 3  # elements found inside their boxes, before a stray box counts against one
LONGEST_WORD = 60


class Evidence:
    def __init__(self, sheet: Sheet, piece: Piece) -> None:
        self.credit = self.debt = 0.0
        self._piece, self._glyph = piece, sheet.glyph
        self._places: dict[str, list[Box]] = defaultdict(list)
        self._neighbours: set[frozenset[str]] = set()
        self._openers: set[str] = set()
        self._index_words()
        self._stock = Counter({text: len(places) for text, places in self._places.items()})
        self._letters = "".join(key(word.text) for word in piece.words)
        self._respaced: Counter[str] = Counter()
        self._vocabulary = list(self._places)
        self._blind_words = tuple(word for word in piece.words if not word.text and not word.mark)
        self._blind = BLIND_ALLOWANCE * characters(self._blind_words)
        self._marks = sum(word.mark for word in piece.words)

        rules = [rule for rule in sheet.rules.horizontal if rule.overlaps(piece.region)]
        self._ruled_blank_rows = max(
            _longest_blank_run(rules, piece, sheet.glyph), _room_between_uprights(sheet, piece)
        )
        self._most_columns = _most_columns(sheet, piece) + SPARE_COLUMNS
        dots = [leader.dots for leader in sheet.leaders if leader.box.overlaps(piece.region)]
        self._leaders, self._longest_leader = len(dots), 1.3 * max(dots, default=0)
        self._longest_line = 2 * max((rule.width for rule in rules), default=0) / sheet.glyph

        self._held = self._previous = self._filler = ""
        self._box: Box | None = None
        self._pictures: list[Box] = []
        self._formula = 0.0
        self._commands: Counter[str] = Counter()
        self._columns = self._blank_rows = self._boxes_right = self._said = 0
        self._width = 1
        self._row_has_text = False

    @property
    def in_real_leader(self) -> bool:
        """Whether the answer is in a run of dots or dashes no longer than one that is on the page."""
        longest = self._longest_line if self._filler[-1:] in ("_", "-") else self._longest_leader
        return 3 < len(self._filler) <= longest and self._filler[-1] in "._-·…"

    @property
    def _trusted_box(self) -> Box | None:
        return self._box if self._boxes_right >= TRUSTED_BOXES else None

    def add(self, event: Event) -> None:
        if isinstance(event, Text):
            self._add_text(event.text)
            return
        self._settle(self._held)
        self._end_filler()
        self._held = self._previous = ""
        match event:
            case Open():
                self._open(event)
            case Close():
                self._box, self._formula = None, 0
            case Cell():
                self._columns += 1
                extra = self._blank_rows + 1 - self._ruled_blank_rows
                ruled = self._row_has_text or extra <= SPARE_ROWS or extra * self._width <= SPARE_CELLS
                self._weigh(BLANK_CREDIT, ruled and self._columns <= self._most_columns, against=1)
            case RowEnd():
                self._blank_rows = 0 if self._row_has_text else self._blank_rows + 1
                self._width, self._columns, self._row_has_text = max(1, self._columns), 0, False

    def _index_words(self) -> None:
        found = [(atom.key, word) for word in self._piece.words for atom in atoms(word.text)]
        for text, word in found:
            self._places[text].append(word.box)
        self._openers = {text for text, _ in found[:1]}
        for (a, first), (b, second) in pairwise(found):
            if first.phrase == second.phrase:
                self._neighbours.add(frozenset((a, b)))
            else:
                self._openers.add(b)

    def _open(self, event: Open) -> None:
        box = self._piece.locate(event.box) if event.box else None
        self._box = box.grown(self._glyph / 2, self._glyph / 4) if box and event.kind != "table" else None
        self._columns = self._said = 0
        self._formula = 0
        if event.kind == "formula":
            inked = tuple(word for word in self._piece.words if not box or box.overlaps(word.box))
            self._formula = min(FORMULA_ALLOWANCE * characters(inked), LONGEST_FORMULA)
            self._commands.clear()
        if event.kind == "picture" and box and event.box:
            fresh = not any(other.holds(box) for other in self._pictures)
            self._weigh(1, fresh and self._piece.shows_ink(event.box), against=1)
            self._pictures.append(box)

    def _add_text(self, text: str) -> None:
        for character in text:
            if character.isalnum():
                self._end_filler()
            elif not character.isspace():
                self._filler = self._filler[-1000:] + character
                if len(self._filler) == 1 and not self._held.strip() and not self._previous and self._marks:
                    self._marks -= 1  # a cell that holds a dash or a tick
                    self.credit += 1
        self._held += text
        parts = atoms(self._held)
        growing = parts and len(self._held) < LONGEST_WORD and any(map(str.isalnum, self._held[-2:]))
        cut = parts[-1].start if growing else len(self._held)
        self._settle(self._held[:cut])
        self._held = self._held[cut:]

    def _end_filler(self) -> None:
        if self._leaders and self.in_real_leader and self._filler[-1] not in "_-":
            self._leaders -= 1
            self.credit += 1
        self._filler = ""

    def _settle(self, text: str) -> None:
        for atom in atoms(text):
            borne_out = self._draw(atom.key) or self._draw_blind(atom.key)
            self._weigh(len(atom.key), borne_out, against=len(atom.key))
            self._row_has_text |= borne_out
            self._said += 1

    def _draw(self, text: str) -> bool:
        if text not in self._places and len(text) >= SPACING_SLIP and text in self._letters:
            self._respaced[text] += 1  # the model or OCR ran words together
            self._previous = ""
            return self._respaced[text] <= self._letters.count(text)
        if text not in self._places and len(text) >= 3:
            scorer = Levenshtein.normalized_similarity
            near = process.extractOne(text, self._vocabulary, scorer=scorer, score_cutoff=NEAR)
            text = near[0] if near else text
        previous, self._previous = self._previous, text
        in_order = not previous or text in self._openers or frozenset((previous, text)) in self._neighbours
        if not self._stock[text] or not in_order or not self._is_in_box(text):
            return False
        self._stock[text] -= 1
        return True

    def _is_in_box(self, text: str) -> bool:
        """Counting down a form's margin says true numbers in false places. Only an element's start is checked."""
        if not self._box or self._said:
            return True
        inside = any(self._box.holds(place) for place in self._places[text])
        self._boxes_right += inside
        return inside or not self._trusted_box

    def _draw_blind(self, text: str) -> bool:
        length = len(text)
        self._commands[text] += 1
        if self._formula >= length and self._commands[text] <= COMMAND_USES:
            self._formula -= length
            return True
        if (box := self._trusted_box) and not any(box.overlaps(word.box) for word in self._blind_words):
            return False
        self._blind -= length
        return self._blind >= 0

    def _weigh(self, credit: float, borne_out: bool, against: float) -> None:
        if borne_out:
            self.credit += credit
        else:
            self.debt += against


def _longest_blank_run(rules: list[Box], piece: Piece, glyph: float) -> int:
    bands = blank_rows(rules, [word.box for word in piece.words if not word.mark], glyph)
    runs = touching([band.grown(-1, glyph / 2) for band in bands])
    return max((len({round(bands[index].cy / glyph) for index in run}) for run in runs), default=0)


def _room_between_uprights(sheet: Sheet, piece: Piece) -> int:
    """The blank rows that would fit in a ledger that rules its columns and not its rows."""
    things = [*(word.box for word in piece.words), *sheet.rules.horizontal]
    gaps = [0.0]
    for rule in sheet.rules.vertical:
        if rule.height > TALL_COLUMN * sheet.glyph and rule.overlaps(piece.region):
            filled = spans((box.y0, box.y1) for box in things if rule.grown(0, sheet.glyph).y_overlap(box) > 0)
            gaps += [below - above for (_, above), (below, _) in pairwise(filled)]
    return int(max(gaps) / (TIGHTEST_ROW * sheet.glyph))


def _most_columns(sheet: Sheet, piece: Piece) -> int:
    written = max((len({w.phrase for w in line}) for line in lines(piece.words, lambda word: word.box)), default=0)
    uprights = [rule for rule in sheet.rules.vertical if rule.overlaps(piece.region)]
    ruled = max((sum(other.y0 <= rule.cy <= other.y1 for other in uprights) for rule in uprights), default=0)
    return max(written, ruled)
