"""Matches each formula to its ink as a unit, since LaTeX is not in the page's order. Lengths are in glyph heights."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from layout.answers.dialects.answer import AnswerEntry
from layout.answers.matching.claims import estimate_length
from layout.answers.matching.gaps import Gap, sort_by_line
from layout.answers.matching.normalization import match_key
from layout.answers.matching.readings import Fragment, WordReading
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, bounding_box, nearby_groups
from layout.page.rendered import Word
from layout.text.cell_types import classify_text
from layout.text.latex import formula_spans, plain_text, with_plain_formulas

MAX_GAP = 3.5  # between two parts of a formula on one line: a row of dots in it has no words
MAX_STACK_GAP = 1.0  # between two that stand one over the other
MIN_SHARED = 0.5  # of the legible characters in some ink, which its formula must have
MAX_LENGTH_RATIO = 3.0  # a formula's characters, over those that its ink seems to hold
MIN_OCR_WORD, MIN_LAYER_WORD = 4, 3  # letters in a word of prose: OCR makes short words of symbols, unlike a text layer


def has_formula(gap: Gap) -> bool:
    return gap.passage.kind == "formula" or any(formula_spans(gap.text))


def match_formulas(gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> None:
    """Gives each inline formula the ink beside its neighbours, and shares what is left among the other formulas."""
    gaps = [gap for gap in gaps if has_formula(gap)]
    alone = [gap for gap in gaps if not (_match_in_line if gap.fragment else _match_in_box)(gap, word_index, glyph)]
    runs = [list(run) for _, run in groupby(alone, lambda gap: (gap.before, gap.after))]
    shares = _assign_clusters(runs, word_index, glyph) if runs else []
    for run, words in zip(runs, shares, strict=True):
        for gap, own in zip(run, _split_by_length(sort_by_line(words, glyph), run), strict=True):
            if not _match(gap, own, word_index) and gap.fragment and _is_inside_neighbour(gap):
                gap.join_neighbour()


def _assign_clusters(runs: list[list[Gap]], word_index: WordIndex, glyph: float) -> list[list[Word]]:
    """Gives each cluster of unclaimed words to the run of formulas that it is most like."""
    shares: list[list[Word]] = [[] for _ in runs]
    unclaimed = word_index.unclaimed()
    groups = nearby_groups([word.box for word in unclaimed], MAX_GAP * glyph, MAX_STACK_GAP * glyph)
    for cluster in ([unclaimed[n] for n in group] for group in groups):
        scores = [_cluster_score(cluster, run, word_index, glyph) for run in runs]
        if max(scores) > 0:
            shares[scores.index(max(scores))] += cluster
    return shares


def with_printed_formulas(entries: Sequence[AnswerEntry]) -> list[AnswerEntry]:
    """Returns a table's cells with their formulas as the page prints them, so that they match as other cells do."""
    return [
        replace(entry, raw=with_plain_formulas(entry.text)) if "$" in entry.raw or "\\" in entry.raw else entry
        for entry in entries
    ]


def restore_formulas(fragment: Fragment, entry: AnswerEntry) -> Fragment:
    """Puts the LaTeX back in a cell that was matched as printed. A plain or doubtful figure stays as printed."""
    is_doubted = any(reading.doubtful for reading in fragment.readings)
    if fragment.entry.text == entry.text or is_doubted or classify_text(fragment.entry.text) == "number":
        return replace(fragment, entry=entry)
    return Fragment(entry, [WordReading(tuple(fragment.words), entry.text, is_unverifiable=True)], fragment.marks)


def _match_in_line(gap: Gap, word_index: WordIndex, glyph: float) -> bool:
    words = gap.unclaimed_on_line(MAX_GAP * glyph, word_index, glyph)
    if not _match(gap, words, word_index, commit=False):
        return False
    _add_stacked(words, gap, word_index, glyph)
    return _match(gap, words, word_index)


def _add_stacked(words: list[Word], gap: Gap, word_index: WordIndex, glyph: float) -> None:
    """Adds to `words` what is stacked on a formula and so is off its line, such as the parts of a fraction."""
    near = [word.box.grown(glyph / 2, MAX_STACK_GAP * glyph / 2) for word in words]
    lacking = _character_counts([gap]) - _word_characters(words)
    for word in (word for word in word_index.unclaimed() if word not in words and lacking):
        own = Counter(match_key(word.text))
        if own and own <= lacking and any(box.overlaps(word.box) for box in near):
            words.append(word)
            lacking -= own


def _match_in_box(gap: Gap, word_index: WordIndex, glyph: float) -> bool:
    if not gap.passage.box:
        return False
    area = gap.passage.box.grown(glyph / 2, glyph / 2)
    return _match(gap, sort_by_line(word_index.unclaimed(area), glyph), word_index)


def _match(gap: Gap, words: Sequence[Word], word_index: WordIndex, commit: bool = True) -> bool:
    """Matches a formula to `words` if they resemble it, but not to prose or an equation's number that it lacks."""
    formula = match_key(_printed(gap))
    words = [word for word in words if not _is_unrelated(word, formula)]
    if not words or len(formula) > MAX_LENGTH_RATIO * estimate_length(words) + 3:
        return False
    if _shared_fraction(words, Counter(formula)) < MIN_SHARED:
        return False
    if commit:
        _trim_unsupported_text(gap, words).fill(words, word_index)
    return True


def _trim_unsupported_text(gap: Gap, words: Sequence[Word]) -> Gap:
    """Trims text beside the formulas that the text layer's words lack: it was invented, or was read before."""
    spans = list(formula_spans(gap.text))
    if not spans or not all(word.source == "text_layer" for word in words):
        return gap
    on_page, start, end = _word_characters(words), spans[0][0], spans[-1][1]
    start *= not Counter(match_key(gap.text[:start])) <= on_page
    text = gap.text[start:] if Counter(match_key(gap.text[end:])) <= on_page else gap.text[start:end] + " "
    return replace(gap, start=gap.start + start, text=text)


def _is_unrelated(word: Word, formula: str) -> bool:
    text = match_key(word.text)
    min_letters = MIN_LAYER_WORD if word.source == "text_layer" else MIN_OCR_WORD
    is_prose = len(text) >= min_letters and word.text.strip(".,;:()").isalpha() and word.text.isascii()
    is_number = word.source == "text_layer" and word.text[:1] + word.text[-1:] == "()" and word.text[1].isdigit()
    return (is_prose or is_number) and not word.is_illegible and not Counter(text) <= Counter(formula)


def _shared_fraction(words: Sequence[Word], formula: Counter[str]) -> float:
    """Returns the share of the words' legible characters that are in `formula`."""
    on_page = _word_characters([word for word in words if not word.is_illegible])
    return (on_page & formula).total() / on_page.total() if on_page else MIN_SHARED


def _is_inside_neighbour(gap: Gap) -> bool:
    """Returns whether a formula's ink is part of a word beside it, as in n-grams."""
    beside = [word for word in gap.neighbours if word]
    is_from_layer = all(word.source == "text_layer" for word in beside)
    formula = _character_counts([gap])
    return formula <= _word_characters(beside) or (not is_from_layer and formula.total() < MIN_OCR_WORD)


def _printed(gap: Gap) -> str:
    return plain_text(gap.text) if gap.passage.kind == "formula" else with_plain_formulas(gap.text)


def _character_counts(gaps: Sequence[Gap]) -> Counter[str]:
    return Counter(match_key(" ".join(map(_printed, gaps))))


def _word_characters(words: Sequence[Word]) -> Counter[str]:
    return Counter(match_key("".join(word.text for word in words)))


def _cluster_score(cluster: Sequence[Word], run: Sequence[Gap], word_index: WordIndex, glyph: float) -> float:
    """Scores how likely a cluster is to be these formulas' ink: 0 if it lies elsewhere or has other characters."""
    box, before, after = bounding_box(word.box for word in cluster), run[0].before, run[0].after
    sides = [_adjoins(box, word, way, word_index, glyph) for word, way in ((before, 1), (after, -1)) if word]
    shared = _shared_fraction(cluster, _character_counts(run))
    return (shared + sum(sides)) * (shared >= MIN_SHARED and (any(sides) or not sides))


def _adjoins(box: Box, word: Word, way: int, word_index: WordIndex, glyph: float) -> bool:
    """Returns whether a box is under the word's line (`way` 1) or over it (-1), with nothing claimed between."""
    line = bounding_box(other.box for other in word_index.words if other.phrase == word.phrase)
    if way * (box.cy - line.cy) < 0:
        return False
    y0, y1 = (line.y1 + glyph / 2, box.y1) if way > 0 else (box.y0, line.y0 - glyph / 2)
    between = Box(min(line.x0, box.x0), y0, max(line.x0, box.x1), y1)
    return not any(between.contains_centre(other.box) for other in word_index.claimed if not other.mark)


def _split_by_length(words: Sequence[Word], run: Sequence[Gap]) -> list[list[Word]]:
    """Splits words among formulas that follow one another, in proportion to their lengths."""
    ends = list(accumulate(1 + _character_counts([gap]).total() for gap in run))
    sizes = [0.01 + len(match_key(word.text)) for word in words]
    shares: list[list[Word]] = [[] for _ in run]
    for word, size, reached in zip(words, sizes, accumulate(sizes), strict=True):
        middle = (reached - size / 2) / sum(sizes) * ends[-1]
        shares[next(n for n, end in enumerate(ends) if middle <= end)].append(word)
    return shares
