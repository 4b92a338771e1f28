"""What each round of a page sends: narrower when a round gains little, and never the same image twice."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from layout import pieces
from layout.boxes import Box, lines
from layout.masks import white_out
from layout.matching.ledger import Ledger
from layout.page.sheet import Pixels
from layout.pieces import Piece
from workers.engines.profiles import Profile, Strategy

MOST_PIECES = 12  # a round
GOOD_ROUND = 1 / 3  # of the unread writing
STRIP = 0.2  # of the page's long side, at most
SHRINK = (1, 0.6, 0.35, 0.1)  # of a strip's height, tried in turn for images not yet sent


@dataclass(frozen=True)
class Round:
    number: int
    strategy: Strategy
    prompt: str
    pieces: list[Piece]
    masked: list[Box]


class Planner:
    def __init__(self, ledger: Ledger, profile: Profile, max_retries: int) -> None:
        self._ledger, self._profile, self._last = ledger, profile, max_retries
        self._ladder = list(profile.strategies)
        self._sent: set[tuple[bytes, str]] = set()
        self._wanted_before = 0

    def rounds(self) -> Iterator[Round]:
        """Each round is planned from the ledger as the round before left it. A blank page has none."""
        sheet = self._ledger.sheet
        if self._ledger.wanted or sheet.art:
            yield from filter(None, [self._round(0, "page", [pieces.whole(sheet.image, sheet.words)], [])])
        for number in range(1, self._last + 1):
            if not self._ledger.wanted or not (retry := self._retry(number)):
                return
            yield retry

    def _retry(self, number: int) -> Round | None:
        """None if every image that could help has been sent."""
        wanted = sum(word.ink for word in self._ledger.wanted)
        if number > 1 and number == self._last:
            del self._ladder[:-1]
        elif number > 1 and wanted > (1 - GOOD_ROUND) * self._wanted_before:
            self._ladder = self._ladder[1:] or self._ladder
        self._wanted_before = wanted

        masked = self._ledger.masks()
        image = white_out(self._ledger.sheet, masked, self._ledger.wanted)
        options = [(strategy, 1.0) for strategy in self._ladder] + [(self._ladder[-1], scale) for scale in SHRINK[1:]]
        for strategy, scale in options:
            if found := self._round(number, strategy, self._cut(strategy, image, scale), masked):
                del self._ladder[: self._ladder.index(strategy)]
                return found
        return None

    def _cut(self, strategy: Strategy, image: Pixels, scale: float) -> list[Piece]:
        sheet, words = self._ledger.sheet, self._ledger.open
        if strategy == "mask":
            return [pieces.whole(image, words)]
        if strategy == "crop":
            return pieces.crops(sheet, image, words)
        height = STRIP * scale * max(sheet.box.width, sheet.box.height)
        return pieces.strips(sheet, image, words, height, tight=strategy == "lines")

    def _round(self, number: int, strategy: Strategy, cut: list[Piece], masked: list[Box]) -> Round | None:
        prompt = self._profile.strip_prompt if strategy == "strips" else self._profile.page_prompt
        fresh = {(hashlib.sha256(piece.image.tobytes()).digest(), prompt): piece for piece in cut}
        # Tables go first, so that they are read if the budget ends in this round.
        chosen = sorted(fresh.keys() - self._sent, key=lambda k: (not self._has_table(fresh[k]), fresh[k].region.y0))
        self._sent.update(chosen[:MOST_PIECES])
        return Round(number, strategy, prompt, [fresh[k] for k in chosen[:MOST_PIECES]], masked) if chosen else None

    def _has_table(self, piece: Piece) -> bool:
        """Whether its words are in ruled cells, or in lines that break into three columns or more."""
        ruled = sum(any(grid.box.holds(word.box) for grid in self._ledger.grids) for word in piece.words)
        found = lines(piece.words, lambda word: word.box)
        columned = sum(len(line) for line in found if len({word.phrase for word in line}) >= 3)
        return 3 * max(ruled, columned) >= len(piece.words)
