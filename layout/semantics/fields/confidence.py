"""The chance that a value goes with a label, by logistic regression. `benchmarks.fit_fields` fits its weights.

Each feature is from 0 to 1, and speaks of geometry, type or a class of words. Lengths are in font sizes.
"""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from layout.semantics.fields.enclosures import Enclosures
from layout.semantics.fields.segments import Segment
from layout.text.cell_types import classify_text

Neighbours = dict[Segment, Segment | None]

WORD_SPACE, NEAR, FAR = 1.0, 2.5, 40.0
_AMOUNT = re.compile(r"\d[.,]\d\d\b")


class PairFeatures:
    """Describes the pairs on one page, given what is below each segment and what is at its right."""

    def __init__(self, below: Neighbours, right: Neighbours, boxes: Enclosures) -> None:
        self._below, self._right, self._boxes = below, right, boxes
        self._left = {
            after: before for before, after in sorted(right.items(), key=lambda pair: pair[0].box.x1) if after
        }
        self._above = {lower: upper for upper, lower in below.items() if lower}

    def of(self, label: Segment, value: Segment) -> dict[str, float]:
        is_under = value.box.cy > label.box.y1
        placed = self._under(label, value) if is_under else self._beside(label, value)
        box = self._boxes.around(label.box)
        shares_box = box is not None and box == self._boxes.around(value.box)
        is_wording = not (value.numeric_score or value.is_tick)
        features = _of_label(label) | _of_value(value) | placed | self._around(label, value)
        return features | {
            "shares_box": shares_box and not label.has_colon,
            "other_font": label.differs_in_font(value),
            "label_larger": label.size > 1.15 * value.size and not label.has_colon,
            "words_with_no_colon": is_wording and not label.has_colon,
            "same_font_in_next_box": is_wording and bool(box) and not shares_box and not label.differs_in_font(value),
            "bare_item_number": value.is_item_number and not (label.has_colon or label.has_label_word or shares_box),
        }

    def _beside(self, label: Segment, value: Segment) -> dict[str, float]:
        gap = max(0, value.box.x0 - label.box.x1) / label.size
        next_label = self._below.get(label) or self._above.get(label)
        next_value = self._below.get(value) or self._above.get(value)
        return {
            "gap": min(1, math.log1p(gap) / math.log(FAR)),
            "in_column_of_pairs": bool(next_label and next_value and self._right[next_label] is next_value),
        }

    def _under(self, label: Segment, value: Segment) -> dict[str, float]:
        after, lower = self._right.get(label), self._below.get(value)
        return {
            "under": True,
            "colon_has_text_beside": label.has_colon and _is_within(label, after, NEAR),
            "colon_over_rule": label.has_colon and self._boxes.are_parted(label.box, value.box),
            "heads_column": bool(lower and lower.numeric_score and value.numeric_score),
        }

    def _around(self, label: Segment, value: Segment) -> dict[str, float]:
        before, after, upper = self._left.get(label), self._right.get(value), self._above.get(label)
        is_beside = value.box.cy <= label.box.y1 and not value.is_tick
        is_sentence = bool(upper and len(upper.words) > 6 and not upper.has_colon)
        return {
            "figure_follows": bool(is_beside and value.numeric_score and after and after.numeric_score),
            "numbers_next_text": value.is_item_number and not label.has_colon and _is_within(value, after, NEAR),
            "value_runs_on": bool(
                after and not after.has_colon and not value.is_tick and _is_within(value, after, WORD_SPACE)
            ),
            "label_runs_on": bool(
                before and not (before.numeric_score or before.is_tick) and _is_within(before, label, WORD_SPACE)
            ),
            "inside_row": bool(is_beside and before and not label.has_colon and not label.has_label_word),
            "under_sentence": is_sentence and not label.has_colon,
        }


def confidence(features: Mapping[str, float], weights: Mapping[str, float] | None = None) -> float:
    """Returns the chance that a pair with these features is right, by the shipped weights unless others are given."""
    weights = weights or _shipped_weights()
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights[name] * value for name, value in features.items())))


def _of_label(label: Segment) -> dict[str, float]:
    text = label.text
    return {
        "colon": label.has_colon,
        "label_word": label.has_label_word,
        "label_length": min(1, len(label.words) / 10),
        "label_has_digits": min(1, sum(map(str.isdecimal, text)) / 4),
        "label_is_fragment": not label.has_colon and (text[0].islower() or text[-1] == "," or not text[0].isalnum()),
        "label_has_amount": bool(_AMOUNT.search(text)),
        "label_is_short": sum(map(str.isalpha, text)) < 4 and not label.has_colon,
    }


def _of_value(value: Segment) -> dict[str, float]:
    text = value.text
    return {
        "tick": value.is_tick,
        "date": classify_text(text) == "date",
        "figure": value.numeric_score == 1,
        "amount": value.numeric_score == 1 and bool(_AMOUNT.search(text)),
        "value_is_remark": value.is_remark,
        "value_has_label_word": value.numeric_score < 1 and len(value.words) > 1 and value.has_label_word,
        "value_length": min(1, len(value.words) / 8),
    }


def _is_within(left: Segment, right: Segment | None, reach: float) -> bool:
    return bool(right and right.box.x0 - left.box.x1 < reach * left.size)


@cache
def _shipped_weights() -> dict[str, float]:
    return dict(json.loads((files(__package__) / "weights.json").read_text("utf-8")))
