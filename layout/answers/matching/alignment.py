"""Aligns one text with the page's words, by a beam search through every place where each word could be.

A match earns a point for each character. The path pays for each step that a reader's eye would not take.
"""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from layout.answers.matching.normalization import FORMULA, Atom
from layout.answers.matching.word_index import Run, WordIndex
from layout.page.rendered import Word

NEW_LINE_COST = 0.15
JUMP_COST = 4.0
MID_PHRASE_COST = 0.4  # starting or ending in the middle of a phrase
FUZZY_WEIGHT = 0.7  # of an exact match's points
BEAM_WIDTH = 6
MAX_FUZZY_ATOMS = 4

Cost = Callable[[Word], float]


class Match(NamedTuple):
    """The atoms from `start` up to `end` are a reading of `words`."""

    start: int
    end: int
    words: Run
    points: float


class _Path(NamedTuple):
    score: float
    match: Match
    before: "_Path | None"


def align(atoms: list[Atom], word_index: WordIndex, start_cost: Cost) -> list[Match]:
    """Returns the best-scoring sequence of matches. Fuzzy ones are tried only if exact ones leave an atom out."""
    exact, start_cost = list(_exact_matches(atoms, word_index)), cache(start_cost)
    chain = _best_path(exact, word_index, start_cost)
    missed = set(range(len(atoms))) - {index for match in chain for index in range(match.start, match.end)}
    if missed:
        chain = _best_path(exact + list(_fuzzy_matches(atoms, missed, word_index)), word_index, start_cost)
    return chain


def cuts_phrase(first: Word, last: Word, word_index: WordIndex) -> bool:
    """Returns whether either end is next to unclaimed letters. Numbers side by side are taken for tight columns."""
    beside = (word_index.free_before(first), word_index.free_after(last))
    return any(word and any(map(str.isalpha, word.text)) for word in beside)


def _exact_matches(atoms: list[Atom], word_index: WordIndex) -> Iterator[Match]:
    for start in range(len(atoms)):
        text = ""
        for end in range(start, len(atoms)):
            text += atoms[end].key
            if not word_index.begins_a_word(text):
                break
            for run in word_index.exact(text):
                if end == start or run[0].phrase == run[-1].phrase:
                    yield Match(start, end + 1, run, len(text) + 0.01)


def _fuzzy_matches(atoms: list[Atom], missed: set[int], word_index: WordIndex) -> Iterator[Match]:
    for start in sorted(missed):
        text = atoms[start].key
        yield from (Match(start, start + 1, run, len(text)) for run in word_index.unspaced(text))
    for start in range(len(atoms)):
        for end in range(start + 1, min(start + MAX_FUZZY_ATOMS, len(atoms)) + 1):
            text = "".join(atom.key for atom in atoms[start:end])
            if len(text) >= 3 and FORMULA not in text and not missed.isdisjoint(range(start, end)):
                for run, similarity in word_index.near(text):
                    if len(text) == len(run[0].text) == 3 and run[0].text.isalpha() and run[0].source == "text_layer":
                        continue  # "now" for "not" is another word
                    if len(run) == 1 or (end == start + 1 and similarity > 0.8):
                        yield Match(start, end, run, FUZZY_WEIGHT * len(text) * (2 * similarity - 1))
    yield from _inner_matches(atoms, word_index)


def _inner_matches(atoms: list[Atom], word_index: WordIndex) -> Iterator[Match]:
    """Yields the long words of the page that the text holds with other spacing."""
    offsets = [0, *accumulate(len(atom.key) for atom in atoms)]
    for run, first, last in word_index.within("".join(atom.key for atom in atoms)):
        start, end = bisect_left(offsets, first), bisect_left(offsets, last)
        if start < end:
            yield Match(start, end, run, FUZZY_WEIGHT * (last - first))


def _best_path(matches: list[Match], word_index: WordIndex, start_cost: Cost) -> list[Match]:
    """Returns the sequence of matches with the most points, after the cost of each step between them."""
    waiting: list[tuple[int, int, _Path]] = []  # by the atom at which they end
    beam: list[_Path] = []
    ending_at: dict[Word | None, _Path] = {}
    paths = []
    for number, match in enumerate(sorted(matches, key=lambda match: match.start)):
        while waiting and waiting[0][0] <= match.start:
            path = heapq.heappop(waiting)[2]
            last = path.match.words[-1]
            if last not in ending_at or ending_at[last].score < path.score:
                ending_at[last] = path
            if len(beam) < BEAM_WIDTH or path.score > beam[-1].score:
                beam = sorted([*beam, path], key=lambda path: -path.score)[:BEAM_WIDTH]
        first = match.words[0]
        penalty = MID_PHRASE_COST * bool(word_index.free_before(first))
        score, previous = -start_cost(first) - penalty, None
        if (before := ending_at.get(word_index.before.get(first))) and before.score > score:
            score, previous = before.score, before
        for before in beam:
            if before.score - penalty - NEW_LINE_COST <= score:
                break
            if (joined := before.score - _step_cost(before.match.words[-1], first, word_index)) > score:
                score, previous = joined, before
        paths.append(_Path(score + match.points, match, previous))
        heapq.heappush(waiting, (match.end, number, paths[-1]))
    return _trace_back(paths, word_index)


def _trace_back(paths: list[_Path], word_index: WordIndex) -> list[Match]:
    """Returns the matches of the path with the best final score."""

    def final(path: _Path) -> float:
        return path.score - MID_PHRASE_COST * bool(word_index.free_after(path.match.words[-1]))

    best = max((path for path in paths if final(path) > 0), key=final, default=None)
    chain = []
    while best:
        chain.append(best.match)
        best = best.before
    return chain[::-1]


def _step_cost(last: Word, first: Word, word_index: WordIndex) -> float:
    if word_index.after.get(last) is first:
        return 0
    a, b = last.box, first.box
    penalty = MID_PHRASE_COST * (bool(word_index.free_after(last)) + bool(word_index.free_before(first)))
    size = max(a.height, b.height)
    distance = (abs(b.cy - a.cy) + max(0, -a.x_overlap(b)) / 10) / size
    along = a.level_with(b) and b.x0 > a.x0
    under = not a.level_with(b) and 0 < b.cy - a.cy < 3 * size and b.x0 < a.x1 + 4 * size
    return penalty + 0.01 * distance + (NEW_LINE_COST if along or under else JUMP_COST)
