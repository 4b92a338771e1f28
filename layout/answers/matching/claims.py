"""Claims the page's words for one text of the model's. Text with no ink under it is dropped."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from layout.answers.matching.alignment import Cost, Match, align, cuts_phrase
from layout.answers.matching.normalization import FORMULA, Atom, match_key, numbers_differ, split_atoms_and_formulas
from layout.answers.matching.readings import WordReading
from layout.answers.matching.word_index import Run, WordIndex
from layout.page.rendered import Word

MIN_MATCHED_SHARE = 0.6  # of a text's characters
MIN_SURE_RUN = 3  # words in a row that do not match by chance
SHORT_TEXT = 3  # characters: too few to tell a misreading from another word
LENGTH_RATIO_RANGE = (0.45, 2.2)  # a text's length, over the length that its ink suggests

WordTest = Callable[[Word], bool]


def claim_words(text: str, word_index: WordIndex, start_cost: Cost, is_expected: WordTest) -> list[WordReading]:
    """Claims the words that `text` matches, and returns its readings. `is_expected` says where it should be."""
    parts = split_atoms_and_formulas(text)
    chain = _drop_chance_matches(align(parts, word_index, start_cost), parts, word_index, is_expected)
    word_index.claimed.update(word for match in chain for word in match.words)
    readings = []
    for match in _fill_gaps(chain, parts, word_index):
        start = parts[match.start].start
        model_text, page_text = text[start : parts[match.end - 1].end], " ".join(word.text for word in match.words)
        has_formula = any(part.key == FORMULA for part in parts[match.start : match.end])
        is_unverifiable = has_formula or any(word.is_illegible for word in match.words)
        is_doubtful = not is_unverifiable and numbers_differ(model_text, page_text)
        readings.append(WordReading(match.words, model_text, is_doubtful, start=start, is_unverifiable=is_unverifiable))
    return readings


def estimate_length(words: Iterable[Word]) -> float:
    """Returns about how many characters the words hold, judging illegible ones by their width."""
    return sum(len(match_key(word.text)) or max(1, word.box.width / (0.55 * word.box.height)) for word in words)


def fits_ink(length: int, words: Iterable[Word]) -> bool:
    estimate = estimate_length(words)
    return LENGTH_RATIO_RANGE[0] * estimate - 1 <= length <= LENGTH_RATIO_RANGE[1] * estimate + 1


def _drop_chance_matches(chain: list[Match], parts: list[Atom], index: WordIndex, is_expected: WordTest) -> list[Match]:
    """Drops matches by chance, such as odd words of an invented sentence, or a digit from the middle of another."""
    stretches: list[list[Match]] = []
    used: set[Word] = set()
    for match in chain:
        if used.isdisjoint(match.words):
            used.update(match.words)
            if stretches and index.after.get(stretches[-1][-1].words[-1]) is match.words[0]:
                stretches[-1].append(match)
            else:
                stretches.append([match])
    length = sum(len(part.key) for part in parts)
    is_mostly_matched = sum(len(match_key(word.text)) for word in used) >= MIN_MATCHED_SHARE * length

    def is_credible(stretch: list[Match]) -> bool:
        first, last = stretch[0].words[0], stretch[-1].words[-1]
        is_entire_phrase = not cuts_phrase(first, last, index)
        if is_mostly_matched:
            return is_entire_phrase or length > SHORT_TEXT or is_expected(first)
        points = sum(match.points for match in stretch)
        return len(stretch) >= MIN_SURE_RUN or (is_entire_phrase and points > SHORT_TEXT + 1)

    return [match for stretch in stretches if is_credible(stretch) for match in stretch]


def _fill_gaps(chain: list[Match], parts: list[Atom], word_index: WordIndex) -> list[Match]:
    """Gives unmatched atoms the ink beside their neighbours, where OCR's text is too weak to contradict them."""
    filled = []
    for before, after in pairwise([None, *chain, None]) if chain else ():
        start, end = before.end if before else 0, after.start if after else len(parts)
        if start < end and all(part.key != FORMULA for part in parts[start:end]):
            length = sum(len(part.key) for part in parts[start:end])
            ink = _weak_neighbours(before and before.words[-1], word_index.free_after)
            ink += tuple(w for w in _weak_neighbours(after and after.words[0], word_index.free_before) if w not in ink)
            if ink and fits_ink(length, ink):
                word_index.claimed.update(ink)
                filled.append(Match(start, end, ink, 0))
        if after:
            filled.append(after)
    return filled


def _weak_neighbours(word: Word | None, step: Callable[[Word], Word | None]) -> Run:
    """Returns the words next to `word` that have no text, or only a few characters from OCR."""
    found: Run = ()
    while word and (word := step(word)):
        is_code = len(word.text) > 1 and word.text.isalpha() and word.text.isupper()  # DR is not CR
        if word.text and (found or is_code or word.source != "ocr" or len(match_key(word.text)) > SHORT_TEXT):
            break
        found += (word,)
    return found
