"""How much of what the model says the image still has room for.

A word that is there earns credit. One that is not, or a blank row beyond those that are ruled, runs up debt.
"""

import re

from layout.answers.dialects.events import CellStart, Close, Event, Open, RowEnd, Text
from layout.answers.images.pieces import PagePiece
from layout.answers.matching.normalization import split_atoms
from layout.boxes import Box
from layout.page.rendered import RenderedPage
from workers.detection.blank_budget import measure
from workers.detection.word_budget import WordBudget

BLANK_CREDIT = 0.05  # a blank cell proves little, so one invented label outweighs a row of them
SPARE_ROWS = 2
SPARE_CELLS = 16  # or this many cells' worth of rows, in a narrow table
SPARE_COLUMNS = 8
SPARE_DOTS = 1.3  # times the longest leader
COMMAND_CREDIT = 0.5
COMMAND_RUN = 24  # LaTeX commands in a row, as the dots of a matrix are
LONGEST_WORD = 60
_COMMAND = re.compile(r"\\[A-Za-z]")
_LATEX = re.compile(r"[\\^]|_[ {]")


class Evidence:
    def __init__(self, rendered: RenderedPage, piece: PagePiece) -> None:
        self.credit = self.debt = 0.0
        self.true_words = 0
        self._piece, self._glyph = piece, rendered.glyph
        self._word_budget, self._blank_budget = WordBudget(piece.words), measure(rendered, piece)
        self._marks, self._leaders = sum(word.mark for word in piece.words), self._blank_budget.leaders
        self._held = self._filler = self._before = ""
        self._box: Box | None = None
        self._pictures: list[Box] = []
        self._in_latex = False  # for the rest of the element, once it has shown any
        self._commands = 0
        self._has_room = True  # the element's box
        self._columns = self._blank_rows = self._said = 0
        self._width = 1
        self._row_has_text = False

    @property
    def in_real_leader(self) -> bool:
        """Whether the answer is in a run of dots or dashes no longer than one that is on the page."""
        longest = self._blank_budget.dashes if self._filler[-1:] in ("_", "-") else SPARE_DOTS * self._blank_budget.dots
        return 3 < len(self._filler) <= longest and self._filler[-1] in "._-·…"

    def add(self, event: Event) -> None:
        if isinstance(event, Text):
            self._add_text(event.text)
            return
        self._settle(self._held)
        self._end_filler()
        self._held = self._word_budget.previous = ""
        match event:
            case Open():
                self._open(event)
            case Close():
                self._box, self._in_latex, self._has_room = None, False, True
            case CellStart():
                self._columns += 1
                extra = self._blank_rows + 1 - self._blank_budget.blank_rows
                ruled = self._row_has_text or extra <= SPARE_ROWS or extra * self._width <= SPARE_CELLS
                self._weigh(
                    BLANK_CREDIT, ruled and self._columns <= self._blank_budget.columns + SPARE_COLUMNS, against=1
                )
            case RowEnd():
                self._blank_rows = 0 if self._row_has_text else self._blank_rows + 1
                self._width, self._columns, self._row_has_text = max(1, self._columns), 0, False

    def _open(self, event: Open) -> None:
        box = self._piece.locate(event.box) if event.box else None
        self._box = box.grown(self._glyph / 2, self._glyph / 4) if box and event.kind != "table" else None
        self._columns = self._said = 0
        self._in_latex = event.kind == "formula"
        self._has_room = not box or min(box.width, box.height) > 1
        if event.kind == "picture" and box and event.box:
            fresh = not any(other.contains_centre(box) for other in self._pictures)
            self._weigh(1, fresh and self._piece.shows_ink(event.box), against=1)
            self._pictures.append(box)

    def _add_text(self, text: str) -> None:
        if text.isalnum() and text.isascii() and not self._filler and len(self._held) < LONGEST_WORD:
            self._held += text  # more of the same word
            return
        self._in_latex = self._in_latex or bool(_LATEX.search(self._held[-1:] + text))
        for character in text:
            if character.isalnum():
                self._end_filler()
            elif not character.isspace():
                self._add_filler(character)
        self._held += text
        parts = split_atoms(self._held)
        growing = parts and len(self._held) < LONGEST_WORD and any(map(str.isalnum, self._held[-2:]))
        cut = parts[-1].start if growing else len(self._held)
        self._settle(self._held[:cut])
        self._held = self._held[cut:]

    def _add_filler(self, character: str) -> None:
        self._filler = self._filler[-1000:] + character
        is_alone = len(self._filler) == 1 and not self._held.strip() and not self._word_budget.previous
        if is_alone and self._marks and self._has_room:
            self._marks -= 1  # a cell that holds a dash or a tick
            self.credit += 1

    def _end_filler(self) -> None:
        if self._leaders and self.in_real_leader and self._filler[-1] not in "_-":
            self._leaders -= 1
            self.credit += 1
        self._filler = ""

    def _settle(self, text: str) -> None:
        for word, start, end in split_atoms(text) if text else ():
            if self._in_latex and _COMMAND.search(
                self._before + text[start:end] if not start else text[start - 1 : end]
            ):
                self._commands += 1
                self._weigh(
                    COMMAND_CREDIT, self._commands <= COMMAND_RUN and self._word_budget.has_symbols, against=len(word)
                )
                continue
            # Counting down a form's margin says true numbers in false places, so an element must start in its box.
            borne_out = self._word_budget.draw(word, None if self._said else self._box)
            borne_out = borne_out or (self._in_latex and self._word_budget.draw_symbols(word))
            borne_out = borne_out or self._word_budget.draw_blind(word, self._box)
            self._weigh(len(word), borne_out, against=len(word))
            self._row_has_text |= borne_out
            self._commands *= not borne_out
            self.true_words += borne_out
            self._said += 1
        self._before = text[-1:] or self._before

    def _weigh(self, credit: float, borne_out: bool, against: float) -> None:
        if borne_out:
            self.credit += credit
        else:
            self.debt += against
