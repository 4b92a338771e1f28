"""Pairing labels with the values beside them, under them or in their box. Lengths are in font sizes.

Rules propose pairs and rank them. The best are taken unless a fitted model doubts them, and no text is used twice.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from layout.page.rendered import Rules, Word
from layout.semantics.fields.confidence import Neighbours, PairFeatures
from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.numbering import without_numbering
from layout.semantics.fields.segments import Segment, split_text, split_trailing_figure

MIN_SCORE = 2.0  # for a pair to be a candidate
MIN_CONFIDENCE = 0.5
COLON, FIGURE, BOXED, FONT_CHANGE, LABEL_WORD, IN_COLUMN = 2.5, 2.5, 2.0, 1.0, 1.0, 1.5  # the features' weights
BELOW = -0.4  # a value is more often beside its label
MAX_LINES_BELOW, MAX_GAP_BELOW = 4, 1.9  # in which a value is looked for
MAX_MISALIGNMENT = 0.6
NEAR, FAR = 4.0, 40.0  # between a label and a value beside it
MAX_LINE_GAP = 0.9  # between the lines of one value
MAX_VALUE_LINES = 5
MAX_VALUE_WORDS = 12  # on a line: more are a paragraph under its heading


class SegmentPair(NamedTuple):
    label: Segment
    value: list[Segment]  # its parts and its lines
    score: float = MIN_SCORE
    confidence: float = 1


class TextPair(NamedTuple):
    """A label inside a text, and where its value is in that text."""

    label: str
    value: range
    end: int  # of the value, or of the label if that follows it


class PagePairs:
    """The candidate pairs on a page. `listed` words are in a list, such as an invoice's lines, and in no pair."""

    def __init__(self, lines: Sequence[list[Segment]], listed: Container[Word], boxes: Enclosures) -> None:
        lines = without_numbering(lines, boxes)
        self._order = {word: n for n, line in enumerate(lines) for segment in line for word in segment.words}
        self._listed = {segment for line in lines for segment in line if segment.words[0] in listed}
        free = [segment for line in lines for segment in line if segment not in self._listed]
        self._below, self._right = below, right = _neighbours(lines)
        beside = _reward_columns([_pair_beside(label, value) for label, value in right.items() if value], below)
        found = [*beside, *_pairs_below(free, below), *_pairs_in_boxes(free, boxes), *_tick_pairs(lines)]
        self._apart = sorted((pair for pair in found if pair.score >= MIN_SCORE), key=lambda pair: -pair.score)
        self._within = {s: SegmentPair(cut[0], [cut[1]]) for s in free if (cut := split_trailing_figure(s))}
        self._features = PairFeatures(below, right, boxes)

    @property
    def candidates(self) -> list[SegmentPair]:
        return [*self._apart, *self._within.values()]

    def select(self, rate: Callable[[SegmentPair], float]) -> list[SegmentPair]:
        """Returns the best pairs that share no text, in reading order. One that `rate` doubts makes way for others."""
        used, pairs = set(self._listed), []
        for pair in self._apart:
            if used.isdisjoint((pair.label, *pair.value)) and (chance := rate(pair)) >= MIN_CONFIDENCE:
                used.update((pair.label, *pair.value))
                pairs.append(pair._replace(confidence=chance))
        pairs = _extend_pairs(pairs, self._below, self._right, used)
        within = (pair._replace(confidence=rate(pair)) for whole, pair in self._within.items() if whole not in used)
        pairs += [pair for pair in within if pair.confidence >= MIN_CONFIDENCE]
        return sorted(pairs, key=lambda pair: (self._order[pair.label.words[0]], pair.label.box.x0))

    def features(self, pair: SegmentPair) -> dict[str, float]:
        return self._features.of(pair.label, pair.value[0])


@lru_cache(64)  # a text is asked about once for each value in it
def find_pairs_in_text(text: str) -> list[TextPair]:
    """Returns the label-value pairs inside the text of one cell or paragraph. With no layout, none is rated."""
    pairs = PagePairs([split_text(text)], (), Enclosures(Rules((), ()), 1)).select(lambda _: 1)
    return [
        TextPair(label.text, range(int(value.box.x0), int(value.box.x1)), int(max(label.box.x1, value.box.x1)))
        for label, (value,), *_ in pairs
    ]


def _extend_pairs(
    pairs: list[SegmentPair], below: Neighbours, right: Neighbours, used: set[Segment]
) -> list[SegmentPair]:
    """Returns the pairs with the further lines of each label and value, less those whose value is a paragraph."""
    above = {lower: upper for upper, lower in below.items() if lower}
    pairs = [_extend_value(_extend_label(pair, above, used), below, right, used) for pair in pairs]
    return [pair for pair in pairs if len(pair.value[0].words) <= MAX_VALUE_WORDS]


def _neighbours(lines: Sequence[list[Segment]]) -> tuple[Neighbours, Neighbours]:
    """Returns what is below each segment, and what is at its right."""
    below, right = Neighbours(), Neighbours()
    for n, line in enumerate(lines):
        nearby = [segment for other in lines[max(0, n - 2) : n + 3] for segment in other]
        below |= {segment: _next_below(segment, lines[n + 1 : n + 1 + MAX_LINES_BELOW]) for segment in line}
        right |= {segment: _next_right(segment, nearby) for segment in line}
    return below, right


def _text_score(label: Segment, value: Segment) -> float:
    """Scores a pair by its texts and fonts, wherever they stand."""
    if not label.may_be_label or (value.has_colon and not value.numeric_score):
        return -MIN_SCORE
    score = COLON * label.has_colon + FONT_CHANGE * label.differs_in_font(value) + LABEL_WORD * label.has_label_word
    score += FIGURE * (value.numeric_score - label.numeric_score / 2)
    score -= LABEL_WORD * (not value.numeric_score and value.has_label_word)
    return score - FIGURE * value.is_tick * (not label.has_colon)


def _next_right(segment: Segment, others: Sequence[Segment]) -> Segment | None:
    box = segment.box
    level = (other for other in others if other.box.x1 > box.x1 and other.box.cx > box.x1 and other.box.level_with(box))
    return min(level, key=lambda other: other.box.x0, default=None)


def _next_below(segment: Segment, lines: Sequence[list[Segment]]) -> Segment | None:
    """Returns the next segment down, if it is close and lines up."""
    box, tolerance = segment.box, MAX_MISALIGNMENT * segment.size
    under = [other for line in lines for other in line if other.box.x0 < box.x1 and box.x0 < other.box.x1]
    under = [other for other in under if other.box.x_overlap(box) > 0 and other.box.cy > box.y1]
    for other in (other for other in under if other.box.y0 < under[0].box.cy):
        is_close = other.box.y0 - box.y1 < MAX_GAP_BELOW * max(segment.size, other.size)
        offsets = other.box.x0 - box.x0, other.box.x1 - box.x1, other.box.cx - box.cx
        is_within = other.box.x_overlap(box) > 0.9 * min(box.width, other.box.width)
        if is_close and (min(map(abs, offsets)) < tolerance or (is_within and other.numeric_score)):
            return other
    return None


def _pair_beside(label: Segment, value: Segment) -> SegmentPair:
    gap = (value.box.x0 - label.box.x1) / label.size
    cost = (0.3 if value.numeric_score else 1.2 if label.has_colon else 2) * gap / FAR
    return SegmentPair(label, [value], _text_score(label, value) + 0.3 * (gap < NEAR) - cost)


def _reward_columns(pairs: Sequence[SegmentPair], below: Neighbours) -> Iterator[SegmentPair]:
    """Raises the score of each pair that has another in the same columns on the line above or below."""
    by_label, rewarded = {pair.label: pair for pair in pairs}, set()
    for upper in pairs:
        lower = by_label.get(below[upper.label] or upper.label, upper)
        if lower is not upper and below[upper.value[0]] is lower.value[0]:
            rewarded |= {a.label for a, b in ((upper, lower), (lower, upper)) if b.score >= MIN_SCORE}
    return (pair._replace(score=pair.score + IN_COLUMN * (pair.label in rewarded)) for pair in pairs)


def _pairs_below(segments: Sequence[Segment], below: Neighbours) -> Iterator[SegmentPair]:
    for label in segments:
        if (value := below[label]) and not value.is_tick and not _starts_column_of_figures(value, below[value]):
            is_heading = label.size > 1.2 * value.size and not label.has_colon
            yield SegmentPair(label, [value], _text_score(label, value) + BELOW - FONT_CHANGE * is_heading)


def _starts_column_of_figures(value: Segment, lower: Segment | None) -> bool:
    return bool(lower and value.numeric_score == lower.numeric_score == 1)


def _pairs_in_boxes(segments: Sequence[Segment], boxes: Enclosures) -> Iterator[SegmentPair]:
    """Pairs the first text in each ruled box with a figure, or a text in another font, in the same box."""
    inside: dict[object, list[Segment]] = {}
    for segment in segments:
        inside.setdefault(boxes.around(segment.box), []).append(segment)
    for box, (label, *rest) in inside.items():
        values = [
            other for other in rest if other.numeric_score or (label.differs_in_font(other) and not other.is_remark)
        ]
        figures = [value for value in values if value.numeric_score]
        if box and values and len(figures) < 2 and not any(other.is_tick or other.has_colon for other in rest):
            value = max(values, key=lambda other: other.numeric_score == 1)
            parts = [other for other in values if other.box.level_with(value.box) and not other.differs_in_font(value)]
            yield SegmentPair(label, parts, _text_score(label, value) + BOXED)


def _tick_pairs(lines: Sequence[list[Segment]]) -> Iterator[SegmentPair]:
    """Pairs each tick box with the text after it, or else with the text before it."""
    for line in lines:
        labels_lead = [segment.is_tick for segment in line] == [False, True] * (len(line) // 2)  # Paid ☒ Sent ☐
        for left, right in pairwise(line):
            tick, label = (left, right) if left.is_tick else (right, left)
            if tick.is_tick and not label.is_tick and right.box.x0 - left.box.x1 < NEAR * label.size:
                is_likelier = tick is left and not label.has_colon and not labels_lead
                yield SegmentPair(label, [tick], MIN_SCORE + COLON * is_likelier)


def _extend_label(pair: SegmentPair, above: dict[Segment, Segment], used: set[Segment]) -> SegmentPair:
    """Adds the line above to a short label that stands over its value, since such a label may take two lines."""
    label, upper = pair.label, above.get(pair.label)
    if not upper or upper in used or upper.has_colon or upper.numeric_score or pair.value[0].box.cy < label.box.y1:
        return pair
    is_apart = label.box.y0 - upper.box.y1 > MAX_LINE_GAP * label.size
    is_long = len(upper.words) + len(label.words) > 4
    if is_apart or is_long or label.differs_in_font(upper) or upper.differs_in_font(label):
        return pair
    used.add(upper)
    return pair._replace(label=Segment([*upper.words, *label.words], [*upper.texts, *label.texts]))


def _extend_value(pair: SegmentPair, below: Neighbours, right: Neighbours, used: set[Segment]) -> SegmentPair:
    """Adds the lines below to a value in words, such as an address, as far as the next label's line."""
    lines, next_label = [*pair.value], below.get(pair.label)
    while not lines[0].numeric_score and not lines[0].is_tick and len(lines) < MAX_VALUE_LINES:
        last = lines[-1]
        if not (more := below[last]) or more in used or more.has_colon or split_trailing_figure(more):
            break
        is_aligned = abs(more.box.x0 - last.box.x0) < MAX_MISALIGNMENT * last.size
        is_close = more.box.y0 - last.box.y1 < MAX_LINE_GAP * last.size and more.size < 1.1 * last.size
        if not (is_aligned and is_close) or (next_label and right[next_label] is more):
            break
        lines.append(more)
        used.add(more)
    return pair._replace(value=lines)
