"""Finds the vocabulary's labels in a text. Each class of them is a feature of the fitted networks."""

from functools import cache, lru_cache
from typing import NamedTuple

from layout.text.vocabulary import Matcher, languages

# These classes are of words that say nothing of a value.
UNUSED = {
    "contents_title", "date_joiner", "figure_label", "filler", "label_end", "label_start", "not_label_start",
    "ordinal_suffix", "page_count", "table_label", "total_scope", "derived_amount", "identifier", "qualifier",
    "other_title",
}  # fmt: skip
TOTALS = frozenset({"total", "subtotal", "net_total", "gross_total", "amount_due"})
ADJUSTMENTS = frozenset({"reduction", "surcharge", "adjustment", "rounding", "subtracted"})
HEADINGS = frozenset({
    "item", "description", "quantity", "unit_price", "amount", "line_amount", "debit", "credit", "balance", "date",
    "booking_date", "value_date", "other_item_column", "tax", "tax_base", "total", "net_total",
})  # fmt: skip


class Label(NamedTuple):
    start: int
    end: int
    classes: frozenset[str]


@lru_cache(4096)
def labels_in(text: str) -> tuple[Label, ...]:
    """Returns the phrases that are in no longer one, from left to right, each with all its classes."""
    spans: dict[tuple[int, int], set[str]] = {}
    for found in _matcher().find_all(text):
        spans.setdefault((found.start, -found.end), set()).add("tax" if found.role == "tax_column" else found.role)
    labels: list[Label] = []
    for (start, end), classes in sorted(spans.items()):
        if not labels or -end > labels[-1].end:
            labels.append(Label(start, -end, frozenset(classes)))
    return tuple(label for label in labels if not _is_preposition(label, text))


def _is_preposition(label: Label, text: str) -> bool:
    """Returns whether a word such as "to" or "from" is part of a sentence, and so no label of a party."""
    is_short = label.end - label.start <= 4 and label.classes & {"buyer", "seller", "tax_id"}
    return bool(is_short and label.start and text[label.start : label.end].islower())


@cache
def _matcher() -> Matcher:
    return Matcher(*(name for name in languages()["en"].labels if name not in UNUSED))
