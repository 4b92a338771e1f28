"""Finds the line numbers in the margin of a legal paper or a manuscript, and takes them out of its sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from layout.boxes import Box, bounding_box, group_into_lines, merge_intervals
from layout.page.rendered import Rules, Word
from layout.page.words import merge_words

MIN_NUMBERS = {1: 5, 5: 3, 10: 3}  # by the step from one to the next
MIN_GAP, MAX_SPACE = 0.6, 2.5  # in the height of a number: between it and its line, and between two words of a line
MAX_HEADING_GAP = 3.0  # likewise, over the first number
MIN_RUN_ON_LINES, MIN_RUN_ON_SHARE = 3, 0.15
MIN_LINE_WORDS, MIN_FULL_WIDTH = 5, 0.75  # of a line that runs on; the second against the widest line
MAX_TABULAR_SHARE = 0.3  # of the lines
_SENTENCE_END = re.compile(r"\w{3}[.?!]\W?$")


def set_aside_line_numbers(words: Sequence[Word], rules: Rules) -> list[Word]:
    """Returns the words with each margin's line numbers as one, which belongs to no table or paragraph.

    The rows of a table and the items of a list are numbered too, but their sentences do not run on past a number.
    """
    result = list(words)
    for numbers in _counting_columns(words):
        if not _is_table_column(numbers, words, rules) and _are_beside_running_text(numbers, words):
            own = set(numbers)
            merged = replace(merge_words(numbers, " "), overlay=True, in_margin=True, line=-1, unsure=False)
            merged = replace(merged, is_draft=False)  # they count in even steps, which confirms them
            result = [word for word in result if word not in own] + [merged]
    return result


def _counting_columns(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Yields each column of whole numbers that count down the page in even steps, with no other word between them."""
    figures = [word for word in words if len(word.text) < 5 and word.text.isdecimal() and not word.angle]
    others = [word.box for word in words if any(map(str.isalpha, word.text)) and not (word.angle or word.overlay)]
    if not (figures and others):
        return
    starts, ends = sorted(box.x0 for box in others), sorted(box.x1 for box in others)
    strays = len(others) // 20  # such as a header's words, which may reach into the margin
    outer = {word for word in figures if word.box.x1 < starts[strays] or word.box.x0 > ends[-1 - strays]}
    for left, right in merge_intervals(word.box[::2] for word in outer):
        column = sorted((word for word in words if left <= word.box.cx <= right), key=lambda word: word.box.cy)
        for step, least in MIN_NUMBERS.items():
            runs: list[list[Word]] = [[]]
            for word in column:
                if word not in outer:
                    runs.append([])
                elif runs[-1] and int(word.text) - int(runs[-1][-1].text) == step:
                    runs[-1].append(word)
                else:
                    runs.append([word])
            yield from (run for run in runs if len(run) >= least and not int(run[0].text) % step)


def _is_table_column(numbers: list[Word], words: Sequence[Word], rules: Rules) -> bool:
    """Returns whether rules run between the numbers, or they have a heading of their own, such as "No."."""
    column, first = bounding_box(word.box for word in numbers), numbers[0].box
    if sum(rule.overlaps(column) for rule in rules.horizontal) > 1:
        return True
    over = column.between(first.y0 - MAX_HEADING_GAP * first.height, first.y0 - 1)
    headings = (word.box for word in words if word.box.overlaps(over) and not word.text.isdecimal())
    return any(_stands_alone(box, words) for box in headings)


def _stands_alone(box: Box, words: Sequence[Word]) -> bool:
    return sum(word.box.overlaps(box.grown(MIN_GAP * box.height, 0)) for word in words) == 1


def _are_beside_running_text(numbers: list[Word], words: Sequence[Word]) -> bool:
    """Returns whether the numbers stand clear of the text, on one side of it, and its sentences run on past them."""
    column, height, own = bounding_box(word.box for word in numbers), numbers[0].box.height, set(numbers)
    text = [w for w in words if w.text and w not in own and not (w.angle or w.overlay) and w.box.y_overlap(column) > 0]
    text.sort(key=lambda word: word.box.x0)
    if not text or bounding_box(word.box for word in text).x_overlap(column) > -MIN_GAP * height:
        return False
    lines = group_into_lines(text, lambda word: word.box)
    numbered = [n for n, line in enumerate(lines) if any(line[0].box.level_with(number.box) for number in numbers)]
    step, width = int(numbers[1].text) - int(numbers[0].text), bounding_box(word.box for word in text).width
    if step > 1 and [b - a for a, b in pairwise(numbered)] != [step] * (len(numbers) - 1):
        return False
    tabular = sum(any(b.box.x0 - a.box.x1 > MAX_SPACE * height for a, b in pairwise(line[1:])) for line in lines)
    run_on = sum(_runs_on(lines[n - 1], lines[n], width) for n in numbered if n)
    least = max(MIN_RUN_ON_LINES if step == 1 else 1, MIN_RUN_ON_SHARE * len(numbered))
    has_sentences = any(_SENTENCE_END.search(word.text) for word in text)  # the items of a list may be in lower case
    return has_sentences and run_on >= least and tabular <= MAX_TABULAR_SHARE * len(lines)


def _runs_on(line: list[Word], following: list[Word], width: float) -> bool:
    """Returns whether a line is full and ends within a sentence, which the next goes on with."""
    is_full = len(line) >= MIN_LINE_WORDS and line[-1].box.x1 - line[0].box.x0 > MIN_FULL_WIDTH * width
    is_open = line[-1].text[-1] not in ".;:?!" and not line[-2:][0].text.endswith(";")  # as in "rent; and"
    return is_full and is_open and next((w.text[0] for w in following if w.text[0].isalpha()), "").islower()
