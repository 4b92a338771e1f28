"""Tying formulas to their ink. LaTeX is not in the page's order, so each is kept whole. Lengths are in glyphs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from layout.answers.dialects.answer import Entry
from layout.answers.matching.claims import characters
from layout.answers.matching.gaps import Gap, along_line, in_lines
from layout.answers.matching.normalization import key
from layout.answers.matching.readings import Fragment, Reading
from layout.answers.matching.word_index import WordIndex
from layout.boxes import Box, hull, touching
from layout.page.rendered import Word
from layout.text.cell_types import kind_of
from layout.text.latex import formula_spans, printed, with_formulas_printed

SPACE = 3.5  # between two parts of a formula on one line: a row of dots in it has no words
STACKED = 1.0  # between two that stand one over the other
MENTIONED = 0.5  # of the legible characters in some ink
LONGEST = 3.0  # a formula's characters, over those that its ink seems to hold
PROSE_WORD, TYPED_WORD = 4, 3  # letters: OCR makes short words of symbols, and a text layer does not


def has_formula(gap: Gap) -> bool:
    return gap.passage.kind == "formula" or any(formula_spans(gap.text))


def tie_formulas(gaps: Sequence[Gap], word_index: WordIndex, glyph: float) -> None:
    """Those in a line of text take the ink beside their neighbours, and the others share what is then left."""
    gaps = [gap for gap in gaps if has_formula(gap)]
    alone = [
        gap
        for gap in gaps
        if not ((gap.fragment and _tie_in_line(gap, word_index, glyph)) or _tie_in_box(gap, word_index, glyph))
    ]
    runs = [list(run) for _, run in groupby(alone, lambda gap: (gap.before, gap.after))]
    shares = _shares(runs, word_index, glyph) if runs else []
    for run, words in zip(runs, shares, strict=True):
        for gap, own in zip(run, _shared_out(in_lines(words, glyph), run), strict=True):
            if not _tie(gap, own, word_index) and gap.fragment and _is_glued(gap):
                gap.join_neighbour()


def _shares(runs: list[list[Gap]], word_index: WordIndex, glyph: float) -> list[list[Word]]:
    """Each cluster of unclaimed words goes to the run of formulas that it is most like."""
    shares: list[list[Word]] = [[] for _ in runs]
    for cluster in _clusters([word for word in word_index.words if word not in word_index.taken], glyph):
        likeness = [_likeness(cluster, run, word_index, glyph) for run in runs]
        if max(likeness) > 0:
            shares[likeness.index(max(likeness))] += cluster
    return shares


def as_printed(entries: Sequence[Entry]) -> list[Entry]:
    """A table's cells with their formulas as the page prints them, so that they are placed as any other cell is."""
    return [
        replace(entry, raw=with_formulas_printed(entry.text)) if "$" in entry.raw or "\\" in entry.raw else entry
        for entry in entries
    ]


def as_written(fragment: Fragment, entry: Entry) -> Fragment:
    """A cell that was matched as printed, with its formulas again. A plain or doubted figure stays as printed."""
    is_doubted = any(reading.doubtful for reading in fragment.readings)
    if fragment.entry.text == entry.text or is_doubted or kind_of(fragment.entry.text) == "number":
        return replace(fragment, entry=entry)
    return Fragment(entry, [Reading(tuple(fragment.words), entry.text, stands=True)], fragment.marks)


def _tie_in_line(gap: Gap, word_index: WordIndex, glyph: float) -> bool:
    ends = [(gap.before, 1)] * (not gap.opens) + [(gap.after, -1)] * (not gap.closes)
    found = [along_line(word, way, SPACE * glyph, word_index, glyph)[::way] for word, way in ends if word]
    words = list(dict.fromkeys(word for part in found for word in part))
    if not _tie(gap, words, word_index, commit=False):
        return False
    _add_stacked(words, gap, word_index, glyph)
    return _tie(gap, words, word_index)


def _add_stacked(words: list[Word], gap: Gap, word_index: WordIndex, glyph: float) -> None:
    """What is stacked on a formula, such as a fraction's parts, is off the line of its `words`."""
    near = [word.box.grown(glyph / 2, STACKED * glyph / 2) for word in words]
    lacking = _characters([gap]) - Counter(key("".join(word.text for word in words)))
    for word in (word for word in word_index.words if word not in word_index.taken and word not in words and lacking):
        own = Counter(key(word.text))
        if own and own <= lacking and any(box.overlaps(word.box) for box in near):
            words.append(word)
            lacking -= own


def _tie_in_box(gap: Gap, word_index: WordIndex, glyph: float) -> bool:
    if not gap.passage.box or gap.fragment:
        return False
    area = gap.passage.box.grown(glyph / 2, glyph / 2)
    return _tie(
        gap,
        in_lines([w for w in word_index.words if w not in word_index.taken and area.holds(w.box)], glyph),
        word_index,
    )


def _tie(gap: Gap, words: Sequence[Word], word_index: WordIndex, commit: bool = True) -> bool:
    """Words of prose that it does not mention are left, as are numbers, such as an equation's own."""
    said = key(_printed(gap))
    words = [word for word in words if not _is_foreign(word, said)]
    if not words or len(said) > LONGEST * characters(tuple(words)) + 3 or _mentioned(words, Counter(said)) < MENTIONED:
        return False
    if commit:
        _without_foreign_prose(gap, words).fill(words, word_index)
    return True


def _without_foreign_prose(gap: Gap, words: Sequence[Word]) -> Gap:
    """Text beside the formulas that their typed ink lacks was invented, or was read by an earlier answer."""
    spans = list(formula_spans(gap.text))
    if not spans or not all(word.source == "text_layer" for word in words):
        return gap
    seen, start, end = Counter(key("".join(word.text for word in words))), spans[0][0], spans[-1][1]
    start *= not Counter(key(gap.text[:start])) <= seen
    text = gap.text[start:] if Counter(key(gap.text[end:])) <= seen else gap.text[start:end] + " "
    return replace(gap, start=gap.start + start, text=text)


def _is_foreign(word: Word, said: str) -> bool:
    text = key(word.text)
    least = TYPED_WORD if word.source == "text_layer" else PROSE_WORD
    is_prose = len(text) >= least and word.text.strip(".,;:()").isalpha() and word.text.isascii()
    is_number = word.source == "text_layer" and word.text[:1] + word.text[-1:] == "()" and word.text[1].isdigit()
    return (is_prose or is_number) and not word.is_debris and not Counter(text) <= Counter(said)


def _mentioned(words: Sequence[Word], said: Counter[str]) -> float:
    """The share of the words' legible characters that are in `said`."""
    seen = Counter(key("".join(word.text for word in words if not word.is_debris)))
    return (seen & said).total() / seen.total() if seen else MENTIONED


def _is_glued(gap: Gap) -> bool:
    """Whether its ink is in a word beside it, as in n-grams."""
    beside = [word for word in (None if gap.opens else gap.before, None if gap.closes else gap.after) if word]
    is_typed = all(word.source == "text_layer" for word in beside)
    said = _characters([gap])
    return said <= Counter(key("".join(word.text for word in beside))) or (not is_typed and said.total() < PROSE_WORD)


def _printed(gap: Gap) -> str:
    return printed(gap.text) if gap.passage.kind == "formula" else with_formulas_printed(gap.text)


def _characters(gaps: Sequence[Gap]) -> Counter[str]:
    return Counter(key(" ".join(map(_printed, gaps))))


def _clusters(words: Sequence[Word], glyph: float) -> Iterator[list[Word]]:
    for group in touching([word.box for word in words], SPACE * glyph, STACKED * glyph):
        yield [words[n] for n in group]


def _likeness(cluster: Sequence[Word], run: Sequence[Gap], word_index: WordIndex, glyph: float) -> float:
    """How likely some ink is to be of these formulas, or 0 if it lies elsewhere or has other characters."""
    box, before, after = hull(word.box for word in cluster), run[0].before, run[0].after
    sides = [_adjoins(box, word, way, word_index, glyph) for word, way in ((before, 1), (after, -1)) if word]
    mentioned = _mentioned(cluster, _characters(run))
    return (mentioned + sum(sides)) * (mentioned >= MENTIONED and (any(sides) or not sides))


def _adjoins(box: Box, word: Word, way: int, word_index: WordIndex, glyph: float) -> bool:
    """Whether a box lies under the word's line if `way` is 1, and over it if -1, with nothing claimed between."""
    line = hull(other.box for other in word_index.words if other.phrase == word.phrase)
    if way * (box.cy - line.cy) < 0:
        return False
    y0, y1 = (line.y1 + glyph / 2, box.y1) if way > 0 else (box.y0, line.y0 - glyph / 2)
    between = Box(min(line.x0, box.x0), y0, max(line.x0, box.x1), y1)
    return not any(between.holds(other.box) for other in word_index.taken if not other.mark)


def _shared_out(words: Sequence[Word], run: Sequence[Gap]) -> list[list[Word]]:
    """Formulas that follow one another take the words in turn, each by its length."""
    ends = list(accumulate(1 + _characters([gap]).total() for gap in run))
    sizes = [0.01 + len(key(word.text)) for word in words]
    shares: list[list[Word]] = [[] for _ in run]
    for word, size, reached in zip(words, sizes, accumulate(sizes), strict=True):
        middle = (reached - size / 2) / sum(sizes) * ends[-1]
        shares[next(n for n, end in enumerate(ends) if middle <= end)].append(word)
    return shares
