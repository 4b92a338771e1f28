"""What each round of a page sends: narrower when a round gains little, and never the same request twice."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from layout.answers.images import masks, pieces
from layout.answers.images.pieces import PagePiece
from layout.answers.images.tiles import Tile, tiles
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.masking import retry_masks
from layout.answers.matching.page_text import can_fill_from_page, has_only_minor_omissions
from layout.boxes import Box, group_into_lines
from layout.page.rendered import Pixels
from layout.result import Outcome
from workers.engines.profiles import Profile, Strategy

MOST_PIECES = 12  # a round, for each tile
GOOD_ROUND = 1 / 3  # of the unread writing
SCRAPS = 0.15  # of the page's writing: what is left is stray words, which a wide view hides
LAST_PARTS = 6  # the last round's strips, so that whatever the model cannot read whole is in parts


@dataclass(frozen=True)
class Step:
    """One request to make."""

    round: int
    strategy: Strategy
    piece: PagePiece
    prompt: str
    forces_table: bool
    masked: list[Box]


class Planner:
    def __init__(self, ledger: Ledger, profile: Profile, max_retries: int) -> None:
        self._ledger, self._profile, self._last = ledger, profile, max_retries
        self._ladder = list(profile.strategies)
        self._sent: set[tuple[bytes, str]] = set()
        self._wanted_before = 0
        self._are_complete = True  # whether the last round showed whole tiles, and each answer ended by itself
        self._ended_normally = True  # whether each answer of the last round did
        self._most = math.inf  # requests: after such a round, one for each retry, since the page's words are a fallback
        self.tiles = tiles(ledger.rendered)

    def batches(self) -> Iterator[list[Step]]:
        """Steps that can go together. Each batch is planned from the ledger as the one before left it."""
        rendered, prompt = self._ledger.rendered, self._profile.page_prompt
        if self._ledger.to_retry or rendered.pictures:
            strategy: Strategy = "page" if self.tiles[0].box == rendered.box else "tile"
            yield [
                Step(0, strategy, pieces.crop_piece(rendered.image, *tile), prompt, False, []) for tile in self.tiles
            ]
        for number in range(1, self._last + 1):
            if self._ledger.corrects and self._are_complete:
                self._most = min(self._most, len(self._sent) + (self._last + 1 - number) * len(self.tiles))
            is_owed = number == 1 and not self._are_complete
            if self._ledger.to_retry and (is_owed or not has_only_minor_omissions(self._ledger)):
                ended_normally, wanted = self._ended_normally, len(self._ledger.to_retry)
                self._are_complete = self._ended_normally = True
                yield from self._retry(number)
                self._are_complete &= self._ladder[0] == "mask"
                if ended_normally and self._was_in_vain(wanted):
                    return

    def heard(self, outcome: Outcome) -> None:
        self._are_complete &= outcome == "complete"
        self._ended_normally &= outcome == "complete"

    def _was_in_vain(self, wanted_before: int) -> bool:
        """Returns whether a retry ended normally and added nothing, on a page whose own words can supply the rest.

        A model that reads whole masked pages leaves that writing out by choice. One that needs strips may yet read it.
        """
        added_nothing = self._ended_normally and len(self._ledger.to_retry) >= wanted_before
        return added_nothing and self._profile.strategies[0] == "mask" and can_fill_from_page(self._ledger)

    def _retry(self, number: int) -> Iterator[list[Step]]:
        """The widest strategy still in play that has something new to send."""
        is_last = 1 < number == self._last
        self._narrow(number, is_last)

        rendered, masked, sent = self._ledger.rendered, retry_masks(self._ledger), len(self._sent)
        image = masks.white_out(rendered, masked, self._ledger.to_retry)
        if number == 1 and self._ladder[0] == "mask" and np.array_equal(image, rendered.image):
            self._ladder = self._ladder[1:] or self._ladder  # it would be the first pass again
        options = [(strategy, LAST_PARTS if is_last else 1) for strategy in self._ladder]
        for strategy, parts in (*options, (self._ladder[-1], MOST_PIECES)):
            del self._ladder[: self._ladder.index(strategy)]
            cut = [piece for tile in self.tiles for piece in self._cut(tile, strategy, image, parts)]
            yield from self._round(number, strategy, cut, masked)
            if len(self._sent) > sent:
                return

    def _narrow(self, number: int, is_last: bool) -> None:
        """Drop the widest strategy if the last round gained little, or little is left. The last round keeps one."""
        wanted = sum(word.ink for word in self._ledger.to_retry)
        stuck = wanted > (1 - GOOD_ROUND) * self._wanted_before
        if is_last:
            del self._ladder[:-1]
        elif number > 1 and (stuck or self._ledger.coverage > 1 - SCRAPS):
            self._ladder = self._ladder[1:] or self._ladder
        self._wanted_before = wanted

    def _cut(self, tile: Tile, strategy: Strategy, image: Pixels, parts: int) -> list[PagePiece]:
        rendered, inside = self._ledger.rendered, set(tile.words)
        words = [word for word in self._ledger.open if word in inside]
        if not (phrases := {word.phrase for word in words if not word.mark}):
            return []
        if strategy == "mask":
            return [pieces.band(rendered, image, tile.box, words)]
        if strategy == "crop":
            return pieces.crops(rendered, image, words)
        if strategy == "lines":
            words = [word for word in words if word.phrase in phrases]
            image = masks.isolate_words(rendered, words)
        for count in range(parts, 0, -1):
            found = pieces.strips(rendered, image, words, count, strategy == "lines", tile.box)
            if len(found) <= MOST_PIECES:
                break
        return found

    def _round(self, number: int, strategy: Strategy, cut: list[PagePiece], masked: list[Box]) -> Iterator[list[Step]]:
        """Tables go first, so that they are read if the budget ends in this round."""
        page, table = self._profile.page_prompt, self._profile.table_prompt
        cut = sorted(cut, key=lambda piece: not self._has_table(piece))
        most = min(self._most, len(self._sent) + MOST_PIECES * len(self.tiles))
        # Either of granite's prompts fails on about one lone word in four, and seldom both on the same one.
        for prompt in {"strips": (table,), "lines": (page, table)}.get(strategy, (page,)):
            batch, wanted = [], set(self._ledger.to_retry)
            for piece in cut:
                # Twin rows make the same image, and each needs its own reading: so the place counts too.
                sign = hashlib.sha256(piece.image.tobytes() + piece.ys.tobytes()).digest(), prompt
                if sign not in self._sent and len(self._sent) < most and not wanted.isdisjoint(piece.words):
                    self._sent.add(sign)
                    batch.append(Step(number, strategy, piece, prompt, prompt != page, masked))
            if batch:
                yield batch

    def _has_table(self, piece: PagePiece) -> bool:
        """Whether its words are in ruled cells, or in lines that break into three columns or more."""
        ruled = sum(any(grid.box.contains_centre(word.box) for grid in self._ledger.grids) for word in piece.words)
        found = group_into_lines(piece.words, lambda word: word.box)
        columned = sum(len(line) for line in found if len({word.phrase for word in line}) >= 3)
        return 3 * max(ruled, columned) >= len(piece.words)
