"""Deciding what to believe of one text. What has no ink under it is dropped."""

from collections.abc import Callable
from itertools import pairwise

from layout.answers.matching.alignment import Cost, Match, best_chain, ragged_ends
from layout.answers.matching.normalization import FORMULA, Atom, atoms_and_formulas, key, numbers_differ
from layout.answers.matching.readings import Reading
from layout.answers.matching.word_index import Run, WordIndex
from layout.page.rendered import Word

MOSTLY = 0.6  # of a text's characters
SURE_RUN = 3  # words in a row that do not match by chance
SHORT = 3  # characters: too few to tell a misreading from another word
FIT = (0.45, 2.2)  # a text's length, over the length that its ink suggests


def claim(text: str, word_index: WordIndex, start_cost: Cost, expected: Callable[[Word], bool]) -> list[Reading]:
    """Take from `pool` the words that `text` is a reading of. `expected` says where it should be."""
    parts = atoms_and_formulas(text)
    chain = _credible(best_chain(parts, word_index, start_cost), parts, word_index, expected)
    word_index.taken.update(word for match in chain for word in match.words)
    readings = []
    for match in _with_gaps_filled(chain, parts, word_index):
        start = parts[match.start].start
        said, seen = text[start : parts[match.end - 1].end], " ".join(word.text for word in match.words)
        stands = any(word.is_debris for word in match.words) or FORMULA in (
            p.key for p in parts[match.start : match.end]
        )
        readings.append(
            Reading(match.words, said, not stands and numbers_differ(said, seen), start=start, stands=stands)
        )
    return readings


def characters(words: Run) -> float:
    """About how many characters the ink holds."""
    return sum(len(key(word.text)) or max(1, word.box.width / (0.55 * word.box.height)) for word in words)


def fits(length: int, words: Run) -> bool:
    return FIT[0] * characters(words) - 1 <= length <= FIT[1] * characters(words) + 1


def _credible(
    chain: list[Match], parts: list[Atom], word_index: WordIndex, expected: Callable[[Word], bool]
) -> list[Match]:
    """Leave out matches by chance: stray words of an invented sentence, a digit from the middle of another."""
    stretches: list[list[Match]] = []
    used: set[Word] = set()
    for match in chain:
        if used.isdisjoint(match.words):
            used.update(match.words)
            if stretches and word_index.after.get(stretches[-1][-1].words[-1]) is match.words[0]:
                stretches[-1].append(match)
            else:
                stretches.append([match])
    length = sum(len(part.key) for part in parts)
    mostly = sum(len(key(word.text)) for word in used) >= MOSTLY * length

    def is_credible(stretch: list[Match]) -> bool:
        first, last = stretch[0].words[0], stretch[-1].words[-1]
        whole = not ragged_ends(first, last, word_index)
        if mostly:
            return whole or length > SHORT or expected(first)
        return len(stretch) >= SURE_RUN or (whole and sum(match.points for match in stretch) > SHORT + 1)

    return [match for stretch in stretches if is_credible(stretch) for match in stretch]


def _with_gaps_filled(chain: list[Match], parts: list[Atom], word_index: WordIndex) -> list[Match]:
    """Tie unmatched atoms to the ink beside their neighbours, where the second reading cannot judge them."""
    filled = []
    for before, after in pairwise([None, *chain, None]) if chain else ():
        start, end = before.end if before else 0, after.start if after else len(parts)
        if start < end and all(part.key != FORMULA for part in parts[start:end]):
            length = sum(len(part.key) for part in parts[start:end])
            ink = _unjudged(before and before.words[-1], word_index.open_after)
            ink += tuple(w for w in _unjudged(after and after.words[0], word_index.open_before) if w not in ink)
            if ink and fits(length, ink):
                word_index.taken.update(ink)
                filled.append(Match(start, end, ink, 0))
        if after:
            filled.append(after)
    return filled


def _unjudged(word: Word | None, step: Callable[[Word], Word | None]) -> Run:
    """The words next to `word` that have no second reading, or only OCR's of a few characters."""
    found: Run = ()
    while word and (word := step(word)):
        is_code = len(word.text) > 1 and word.text.isalpha() and word.text.isupper()  # DR is not CR
        if word.text and (found or is_code or word.source != "ocr" or len(key(word.text)) > SHORT):
            break
        found += (word,)
    return found
