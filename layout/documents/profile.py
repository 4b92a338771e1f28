"""What the models see of one page: its features, and what its neighbours are compared with."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from math import log
from typing import NamedTuple

from layout.documents.numbering import PageNumber, page_number
from layout.extraction.builtin.page.context import Context, amount, named
from layout.extraction.builtin.page.labels import TOTALS
from layout.extraction.builtin.page.lines import Line, lines_of
from layout.extraction.builtin.page.segments import Segment
from layout.extraction.builtin.page.tokens import Features
from layout.result import Page, PageResult, Result
from layout.text.vocabulary import Matcher, count_common_words, folded_words

HEAD_LINES, TOP_LINES, FOOT_LINES = 22, 6, 5
MAX_LINES = 200  # of a page, of which half are taken from each end
IDENTIFIERS = {
    "own_number": {"invoice_number", "document_number", "invoice_title", "receipt_title", "credit_note_title"},
    "sale_number": {"sale_number", "order_number"},
    "account": {"account_number", "customer_number"},
    "own_date": {"issue_date", "sale_date", "statement_date", "period"},
    "tax_id": {"tax_id", "iban"},
}
_BILLED = {"invoice_number", "invoice_title", "receipt_title", "credit_note_title"}
_OTHER_TITLE = Matcher("other_title")
_CODE = re.compile(r"\d[\d./-]*\d")
_CENTS = re.compile(r"(?<![\d.,/-])(\d{1,3}(?:[.,' ]?\d{3}){0,3})[.,](\d\d)(?![\d/%]|[.,]\d)")
_DATE = re.compile(r"\b\d\d?[./-]\d\d?\b|\b\d\d?[ -][^\W\d]{3}\b|\b[^\W\d]{3} \d\d?\b")
_TIME = re.compile(r"\b\d\d?:\d\d\b")


class Profile(NamedTuple):
    features: Features
    number: PageNumber | None
    sets: dict[str, set[str]]  # of words or codes, by where they stand or by their label
    labelled: dict[str, str]  # the digits in the page's head, by the words before them
    amounts: list[tuple[int, bool]]  # each line's last, in cents, and whether it is labelled as a total
    measures: dict[str, float]  # of the paper and the type


def page_lines(part: PageResult) -> list[Line]:
    lines = lines_of(Result.model_construct(pages=[part.page], tables=part.tables))  # type: ignore[call-arg]
    return lines if len(lines) <= MAX_LINES else [*lines[: MAX_LINES // 2], *lines[-MAX_LINES // 2 :]]


def profile_of(page: Page, lines: Sequence[Line]) -> Profile:
    """Returns the profile of a page that has some lines."""
    context, head, number = Context(lines), _segments(lines[:HEAD_LINES]), page_number(lines)
    amounts = [(cents, bool(line.classes & TOTALS)) for line in lines if (cents := _last_amount(line))]
    text = " ".join(segment.text for segment in context.segments)
    sets = {
        "words": _words(context.segments),
        "top_words": _words(_segments(lines[:TOP_LINES])),
        "head_words": _words(head),
        "foot_words": _words(_segments(lines[-FOOT_LINES:])),
        "headings": _words(_segments(line for line in lines if line.is_header)),
        "codes": _codes(context.segments),
        "head_codes": _codes(head),
        "top_codes": _codes(_segments(lines[:TOP_LINES])),
        "language": {language for language, _ in count_common_words(text).most_common(1)},
    } | _identifiers(head)
    features = _labels(context, head) | _shape(page, context) | _numbering(number)
    features |= named("word", sets["words"]) | named("top_word", sets["top_words"])
    features |= {"closes": closes([], amounts), "timed": bool(_TIME.search(text))}
    measures = {
        "width": page.width, "height": page.height, "type": context.size, "left": context.extent.x0,
        "right": context.extent.x1, "scanned": float(sum(one.source.source == "ocr" for one in head) > len(head) / 2),
    }  # fmt: skip
    return Profile(features, number, sets, dict(_labelled(head)), amounts, measures)


def closes(before: Sequence[tuple[int, bool]], own: Sequence[tuple[int, bool]]) -> bool:
    """Returns whether a total is the sum of the amounts over it: with the last of those `before`, if there are any."""
    carried = set(accumulate(cents for cents, is_total in reversed(before) if not is_total))
    starts, running = {0}, 0
    for cents, is_total in own:
        if is_total and (cents - running in carried if before else running - cents in starts):
            return True
        running += 0 if is_total else cents
        starts.add(running)
    return False


def _segments(lines: Iterable[Line]) -> list[Segment]:
    return [segment for line in lines for segment in line.segments]


def _words(segments: Iterable[Segment]) -> set[str]:
    return {word for one in segments for word in folded_words(one.text) if len(word) > 2 or not word.isascii()}


def _codes(segments: Iterable[Segment]) -> set[str]:
    """Returns the digits of each code and date that is too long to be on two pages by chance."""
    codes = (re.sub(r"\D", "", code) for one in segments for code in _CODE.findall(_CENTS.sub("", one.text)))
    return {code for code in codes if len(code) > 4}


def _last_amount(line: Line) -> int:
    found = [match for segment in line.segments if segment.digits for match in _CENTS.findall(segment.text)]
    return int(re.sub(r"\D", "", "".join(found[-1]))) if found else 0


def _identifiers(head: Sequence[Segment]) -> dict[str, set[str]]:
    """Returns the digits that stand after, beside or under each kind of identifying label."""
    found: dict[str, set[str]] = {name: set() for name in IDENTIFIERS}
    for segment in head:
        for label in segment.labels:
            texts = segment.text[label.end :], *(other.text for other in (segment.right, segment.below) if other)
            code = next((match for text in texts if (match := _CODE.search(text[:30]))), None)
            for name in (name for name, classes in IDENTIFIERS.items() if code and label.classes & classes):
                found[name].add(re.sub(r"\D", "", code[0] if code else ""))
    return found


def _labelled(head: Sequence[Segment]) -> Iterator[tuple[str, str]]:
    for segment in (segment for segment in reversed(head) if segment.digits > 2 and segment.kind != "cell"):
        label = segment if segment.letters > 3 else segment.left or segment.above
        if label and label.letters > 3:
            yield "".join(folded_words(label.text)[:2]), re.sub(r"\D", "", segment.text)


def _labels(context: Context, head: Sequence[Segment]) -> Features:
    lines, counts = context.lines, Counter(name for line in context.lines for name in line.classes)
    found: Features = {f"has:{name}": 0.5 + amount(count, 8) / 2 for name, count in counts.items()}
    for prefix, own in (("top", lines[:TOP_LINES]), ("head", lines[:HEAD_LINES]), ("foot", lines[-FOOT_LINES:])):
        found |= named(prefix, (name for line in own for name in line.classes))
    found |= named("paying", (name for line in lines if line.has_money for name in line.classes))
    titles = [one for one in head if 3 < one.letters < 35 and (one.is_bold or one.box.height > 1.25 * context.size)]
    found |= named("title", (name for segment in titles for name in segment.classes))
    is_billed = any(segment.classes & _BILLED for segment in head)
    for prefix, some in (("head", head), ("title", titles)):
        is_other = any(one.letters < 25 and _OTHER_TITLE.is_at_start(one.text) for one in some)
        found[f"{prefix}:other_title:{is_billed}"] = is_other
    return found | named("title_word", _words(titles))


def _shape(page: Page, context: Context) -> Features:
    lines, extent, shares = context.lines, context.extent, defaultdict[str, float](float)
    for line in lines:
        is_dated = bool(_DATE.search(line.segments[0].text))
        kinds = {
            "money": line.has_money, "dated": is_dated, "dated_money": is_dated and line.has_money,
            "prose": line.letters > 50 and len(line.segments) < 3, "cells": line.segments[0].kind == "cell",
            "many_figures": sum(segment.digits > segment.letters for segment in line.segments) > 3,
        }  # fmt: skip
        for name, holds in kinds.items():
            shares[f"share:{name}"] += holds / len(lines)
    first_money = next((n for n, line in enumerate(lines) if line.has_money), len(lines))
    first_header = next((n for n, line in enumerate(lines) if line.is_header), len(lines))
    tallest = max(segment.box.height for segment in _segments(lines[:HEAD_LINES]))
    return shares | {
        "lines": amount(len(lines), 80),
        "few_lines": len(lines) < 12,
        "narrow": extent.width < 38 * context.size,
        "landscape": page.width > page.height,
        "starts_down": extent.y0 / page.height,
        f"ends_down:{int(min(4, 5 * lines[max(0, len(lines) - 3)].box.y1 / page.height))}": 1,
        "before_money": amount(first_money, 30),
        "before_header": amount(first_header, 30),
        "tallest": min(1.5, log(max(1, tallest / context.size))),
        "logo": any(one.kind == "picture" and one.bbox[1] < page.height / 5 for one in page.elements),
        "starts_lower": lines[0].segments[0].text[0].islower(),
        f"starts:{lines[0].segments[0].kind}": 1,
        f"ends:{lines[-1].segments[0].kind}": 1,
        "ends_with_money": lines[-1].has_money,
    }


def _numbering(own: PageNumber | None) -> Features:
    if not own:
        return {"unnumbered": 1}
    end = "uncounted" if not own.pages else "last" if own.number == own.pages else "more"
    sure = "labelled" if own.is_labelled else "bare"
    return {f"numbered:{'first' if own.number == 1 else 'later'}:{sure}": 1, f"numbered:{end}:{sure}": 1}
