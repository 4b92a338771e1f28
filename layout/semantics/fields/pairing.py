"""Tying labels to their values: beside them, under them or in their box. Lengths are in the size of the type.

Each possible pair is given points for the signs that it is one. The best are taken, and no text is used twice.
"""

from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from layout.page.rendered import Word
from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.segments import Segment, trailing_figure

LEAST = 2.0  # points
MARKED, FIGURE, BOXED, SET_OFF, NAMED, IN_COLUMN = 2.5, 2.5, 2.0, 1.0, 1.0, 1.5
UNDER = -0.4  # a value is more often beside its label
LINES_UNDER, GAP_UNDER = 4, 1.9  # in which a value is looked for
ALIGNED = 0.6
NEAR, FAR = 4.0, 40.0  # between a label and a value beside it
NEXT_LINE = 0.9  # between the lines of one value
LONGEST_VALUE = 5  # lines
LONGEST_LINE = 12  # words of a value: more are a paragraph under its heading

Neighbours = dict[Segment, Segment | None]


class Pair(NamedTuple):
    label: Segment
    value: list[Segment]  # its parts and its lines
    points: float = LEAST


def pairs_in(lines: Sequence[list[Segment]], listed: Container[Word], boxes: Enclosures) -> list[Pair]:
    """`listed` words are in a table's list, and in no pair."""
    used = {segment for line in lines for segment in line if segment.words[0] in listed}
    free = [segment for line in lines for segment in line if segment not in used]
    below, right = _neighbours(lines)
    beside = [_beside(label, value) for label, value in right.items() if value]
    possible = [*_in_columns(beside, below), *_under(free, below), *_in_boxes(free, boxes), *_ticks(lines)]
    found = _best_apart(possible, used)
    found = _whole(found, below, right, used)
    found += [Pair(two[0], [two[1]]) for one in free if one not in used and (two := trailing_figure(one))]
    order = {word: n for n, line in enumerate(lines) for segment in line for word in segment.words}
    return sorted(found, key=lambda pair: (order[pair.label.words[0]], pair.label.box.x0))


def _whole(found: list[Pair], below: Neighbours, right: Neighbours, used: set[Segment]) -> list[Pair]:
    """With the further lines of each label and value."""
    above = {lower: upper for upper, lower in below.items() if lower}
    found = [_with_lines(_with_upper_line(pair, above, used), below, right, used) for pair in found]
    return [pair for pair in found if len(pair.value[0].words) <= LONGEST_LINE]


def _neighbours(lines: Sequence[list[Segment]]) -> tuple[dict[Segment, Segment | None], dict[Segment, Segment | None]]:
    """What is below each segment, and what is at its right."""
    below = {one: _below(one, lines[n + 1 : n + 1 + LINES_UNDER]) for n, line in enumerate(lines) for one in line}
    near = ([one for line in lines[max(0, n - 2) : n + 3] for one in line] for n in range(len(lines)))
    return below, {one: _right_of(one, others) for line, others in zip(lines, near, strict=True) for one in line}


def _best_apart(possible: Sequence[Pair], used: set[Segment]) -> list[Pair]:
    """The likeliest pairs that share no segment. Theirs are added to `used`."""
    found = []
    for pair in sorted(possible, key=lambda pair: -pair.points):
        if pair.points >= LEAST and used.isdisjoint((pair.label, *pair.value)):
            used.update((pair.label, *pair.value))
            found.append(pair)
    return found


def _points(label: Segment, value: Segment) -> float:
    """Whatever their places."""
    if not label.may_be_label or (value.is_marked and not value.figureness):
        return -LEAST
    points = MARKED * label.is_marked + SET_OFF * label.is_set_off_from(value) + NAMED * label.is_named
    points += FIGURE * (value.figureness - label.figureness / 2)
    return points - NAMED * (value.is_named and not value.figureness) - FIGURE * value.is_tick * (not label.is_marked)


def _right_of(segment: Segment, others: Sequence[Segment]) -> Segment | None:
    box = segment.box
    level = [one for one in others if one.box.x1 > box.x1 and one.box.cx > box.x1 and one.box.level_with(box)]
    return min(level, key=lambda one: one.box.x0, default=None)


def _beside(label: Segment, value: Segment) -> Pair:
    gap = (value.box.x0 - label.box.x1) / label.size
    cost = (0.3 if value.figureness else 1.2 if label.is_marked else 2) * gap / FAR
    return Pair(label, [value], _points(label, value) + 0.3 * (gap < NEAR) - cost)


def _in_columns(pairs: Sequence[Pair], below: Neighbours) -> Iterator[Pair]:
    """A pair is likelier where the next or the last line has one at the same place."""
    by_label, helped = {pair.label: pair for pair in pairs}, set()
    for upper in pairs:
        lower = by_label.get(below[upper.label] or upper.label, upper)
        if lower is not upper and below[upper.value[0]] is lower.value[0]:
            helped |= {a.label for a, b in ((upper, lower), (lower, upper)) if b.points >= LEAST}
    return (pair._replace(points=pair.points + IN_COLUMN * (pair.label in helped)) for pair in pairs)


def _below(segment: Segment, lines: Sequence[list[Segment]]) -> Segment | None:
    """The next one down, if it is close and lines up."""
    box, reach = segment.box, ALIGNED * segment.size
    under = [one for line in lines for one in line if one.box.x0 < box.x1 and box.x0 < one.box.x1]
    under = [one for one in under if one.box.x_overlap(box) > 0 and one.box.cy > box.y1]
    for one in (one for one in under if one.box.y0 < under[0].box.cy):
        is_close = one.box.y0 - box.y1 < GAP_UNDER * max(segment.size, one.size)
        offsets = one.box.x0 - box.x0, one.box.x1 - box.x1, one.box.cx - box.cx
        is_within = one.box.x_overlap(box) > 0.9 * min(box.width, one.box.width)
        if is_close and (min(map(abs, offsets)) < reach or (is_within and one.figureness)):
            return one
    return None


def _under(segments: Sequence[Segment], below: Neighbours) -> Iterator[Pair]:
    for label in segments:
        if (value := below[label]) and not value.is_tick and not _heads_a_column(value, below[value]):
            is_heading = label.size > 1.2 * value.size and not label.is_marked
            yield Pair(label, [value], _points(label, value) + UNDER - SET_OFF * is_heading)


def _heads_a_column(value: Segment, lower: Segment | None) -> bool:
    return bool(lower and value.figureness == lower.figureness == 1)


def _in_boxes(segments: Sequence[Segment], boxes: Enclosures) -> Iterator[Pair]:
    """A box's first text is its label, and a figure or a text in other type is the value."""
    inside: dict[object, list[Segment]] = {}
    for segment in segments:
        inside.setdefault(boxes.around(segment.box), []).append(segment)
    for box, (label, *rest) in inside.items():
        values = [one for one in rest if one.figureness or label.is_set_off_from(one)]
        if box and values and sum(bool(one.figureness) for one in values) < 2 and not any(one.is_tick for one in rest):
            value = max(values, key=lambda one: one.figureness == 1)
            parts = [one for one in values if one.box.level_with(value.box) and not one.is_set_off_from(value)]
            if not any(one.is_marked for one in rest):
                yield Pair(label, parts, _points(label, value) + BOXED)


def _ticks(lines: Sequence[list[Segment]]) -> Iterator[Pair]:
    """A tick box's label follows it, or else goes before it."""
    for line in lines:
        for left, right in pairwise(line):
            tick, label = (left, right) if left.is_tick else (right, left)
            if tick.is_tick and not label.is_tick and right.box.x0 - left.box.x1 < NEAR * label.size:
                yield Pair(label, [tick], LEAST + MARKED * (tick is left and not label.is_marked))


def _with_upper_line(pair: Pair, above: dict[Segment, Segment], used: set[Segment]) -> Pair:
    """A short label over its value may take two lines."""
    label, upper = pair.label, above.get(pair.label)
    if not upper or upper in used or upper.is_marked or upper.figureness or pair.value[0].box.cy < label.box.y1:
        return pair
    is_same = not (label.is_set_off_from(upper) or upper.is_set_off_from(label))
    if not is_same or len(upper.words) + len(label.words) > 4 or label.box.y0 - upper.box.y1 > NEXT_LINE * label.size:
        return pair
    used.add(upper)
    return pair._replace(label=Segment([*upper.words, *label.words], [*upper.texts, *label.texts]))


def _with_lines(pair: Pair, below: Neighbours, right: Neighbours, used: set[Segment]) -> Pair:
    """A value in words may go on, as an address does, until the next label's line."""
    lines, next_label = [*pair.value], below.get(pair.label)
    while not lines[0].figureness and not lines[0].is_tick and len(lines) < LONGEST_VALUE:
        last = lines[-1]
        if not (more := below[last]) or more in used or more.is_marked or trailing_figure(more):
            break
        is_level = abs(more.box.x0 - last.box.x0) < ALIGNED * last.size
        is_close = more.box.y0 - last.box.y1 < NEXT_LINE * last.size and more.size < 1.1 * last.size
        if not (is_level and is_close) or (next_label and right[next_label] is more):
            break
        lines.append(more)
        used.add(more)
    return pair._replace(value=lines)
