"""Compares two neighbouring pages: their numbers, letterheads, identifiers and totals."""

from collections.abc import Mapping
from math import log

from layout.documents.numbering import PageNumber
from layout.documents.profile import IDENTIFIERS, Profile, closes
from layout.extraction.builtin.page.context import amount
from layout.extraction.builtin.page.tokens import Features

NEAR_LINES = 3  # with an amount, on each side of the page break, among which one that is carried over is looked for
# The features of a page alone that the boundary's model sees too.
_OWN = (
    "foot:continued", "top:continued", "has:carried_forward", "head:brought_forward", "head:opening_balance",
    "paying:total", "paying:gross_total", "paying:amount_due", "title:invoice_title", "title:receipt_title",
    "head:buyer", "closes", "lines", "narrow", "share:prose", "share:money", "before_money", "tallest", "logo",
)  # fmt: skip


def pair_features(a: Profile, b: Profile, of_a: Mapping[str, float], of_b: Mapping[str, float]) -> Features:
    """Describes the break before page `b`. `of_a` and `of_b` are the chances that the model of pages gives each."""
    found = _numbering(a.number, b.number) | _shared(a, b) | _paper(a.measures, b.measures)
    for side, page, chances in (("a", a, of_a), ("b", b, of_b)):
        found |= {f"{side}:{name}": chance for name, chance in chances.items()}
        found |= {f"{side}:{name}": page.features.get(name, 0) for name in _OWN}
    carried = {cents for cents, _ in a.amounts[-NEAR_LINES:]} & {cents for cents, _ in b.amounts[:NEAR_LINES]}
    return found | {
        "kinds_differ": sum(abs(of_a[name] - of_b[name]) for name in of_a if name not in ("first", "last")) / 2,
        "closes_together": bool(a.amounts) and closes(a.amounts, b.amounts),
        "carried": bool(carried),
        "same_amounts": amount(len({cents for cents, _ in a.amounts} & {cents for cents, _ in b.amounts}), 8),
    }


def _numbering(a: PageNumber | None, b: PageNumber | None) -> Features:
    """Returns the number of signs that the numbering runs on, and that it does not. A labelled one counts double."""
    found: Features = {"only_a_numbered": bool(a and not b), "only_b_numbered": bool(b and not a)}
    if a and a.pages:
        found["a_has_more" if a.number < a.pages else "a_is_last"] = (1 + a.is_labelled) / 2
    if b:
        found["b_is_first" if b.number == 1 else "b_is_later"] = (1 + b.is_labelled) / 2
    if a and b:
        found["numbers_follow" if (a.number + 1, a.pages) == (b.number, b.pages) else "numbers_break"] = 1
    return found | {"b_is_second": bool(not a and b and b.number == 2)}


def _shared(a: Profile, b: Profile) -> Features:
    found: Features = {}
    for name, ours in a.sets.items():
        both, fewer = len(ours & b.sets[name]), min(len(ours), len(b.sets[name]))
        if name in IDENTIFIERS or name == "language":
            found |= {f"same:{name}": bool(both), f"other:{name}": bool(fewer and not both)}
        elif fewer:
            found |= {f"same:{name}": both / (fewer + 1), f"alike:{name}": both / len(ours | b.sets[name])}
    labels = a.labelled.keys() & b.labelled.keys()
    same = sum(a.labelled[label] == b.labelled[label] for label in labels)
    return found | {
        "same:labelled": amount(same, 6),
        "other:labelled": amount(len(labels) - same, 4),
        "top_codes_known": amount(len(b.sets["top_codes"] & a.sets["codes"]), 4),
        "top_codes_new": amount(len(b.sets["top_codes"] - a.sets["codes"]), 4),
        "own_number_known": bool(a.sets["own_number"] & b.sets["codes"] or b.sets["own_number"] & a.sets["codes"]),
        "top_words_known": len(b.sets["top_words"] & a.sets["words"]) / (len(b.sets["top_words"]) + 1),
    }


def _paper(a: Mapping[str, float], b: Mapping[str, float]) -> Features:
    """Compares paper and type. A scanner gives all pages one size, so only a difference says much."""
    return {
        "other_paper": any(abs(a[name] - b[name]) > 0.02 * a[name] for name in ("width", "height")),
        "other_source": a["scanned"] != b["scanned"],
        "other_type": min(1, 2 * abs(log(a["type"] / b["type"]))),
        "other_left": min(1, max(0, abs(a["left"] - b["left"]) / a["type"] - 1) / 5),
        "other_right": min(1, max(0, abs(a["right"] - b["right"]) / a["type"] - 1) / 5),
    }
