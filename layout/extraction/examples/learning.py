"""Makes an example of a document and its right data."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from layout.boxes import Box
from layout.extraction.builtin.choice import Choice, Record, Rows, key_of
from layout.extraction.builtin.fill import choose
from layout.extraction.builtin.page.segments import Segment
from layout.extraction.builtin.reading import Reading
from layout.extraction.builtin.scoring import Scorer
from layout.extraction.examples.columns import learn_list
from layout.extraction.examples.model import Anchor, Example, Lesson, Place, schema_key
from layout.extraction.examples.search import Occurrence, Search
from layout.extraction.examples.words import Word, line_under, pattern_of, titles_of
from layout.extraction.schema_tree import Path
from layout.result import Region, Result
from layout.text.pointers import pointer_to
from layout.text.values import as_json

MAX_PLACES = 4  # of one value
MAX_PAGES, MAX_PAGE_WORDS = 12, 900  # that are kept as anchors
LETTERHEAD_LINES = 3
_NUMBER = re.compile(r"\d\D?\d\D?\d")  # which could be worked out from its checksum
CONSTANTS = ("seller", "bank", "seller_tax_id", "iban")
REPLACED = ("type", "currency")
NOT_TAUGHT = ("taxes", "other_accounts")  # whose rows follow from the other values


def learn(result: Result, schema: str | None, data: Any, citations: Mapping[str, Region]) -> Example:
    """Returns what a document's data teaches. `schema` names a built-in one, and is None for a user's own.

    A value that `data` leaves out teaches nothing. `citations` tell which place is meant where one has several.
    """
    reading = Reading(result, schema or "invoice", Scorer())
    search, read = Search(reading), choose(reading) if schema else {}
    example = Example(size=reading.context.size, builtin=schema and schema_key(schema), anchors=[], lessons=[])
    values, listed = dict(leaves(data)), set[int]()
    for path, rows in values.items():
        is_taught = isinstance(rows, list) and not (schema and path[0] in NOT_TAUGHT)
        if is_taught and (found := learn_list(search, path, [dict(leaves(row)) for row in rows])):
            found[0].corrected = _corrected_parts(read.get(path[0]) if path else None, rows)
            example.lists.append(found[0])
            listed.update(found[1])
    places = _places(search, values, listed, citations, read)
    variable = {word for path, own in places.items() for one in own for word in one.words}
    claims = Counter((one.token.segment, one.token.start) for own in places.values() for one in own)
    for path, value in values.items():
        own = chosen if path and isinstance(chosen := read.get(path[0]), Choice) else None
        if own and path[0] in REPLACED:
            example.replacements |= {path[0]: (own.value, value)} if isinstance(value, str) else {}
            continue
        lesson = Lesson(path=path, places=[], is_correction=not _is_as_read(own, value))
        is_unread = bool(own) and value is not None and _is_as_read(own, None)
        lesson.is_borrowed = is_unread and any(claims[one.token.segment, one.token.start] > 1 for one in places[path])
        if own and value is None and own.value is not None:
            lesson.is_mistake, places[path] = True, search.find(as_json(own.value))
            variable.update(word for one in places[path] for word in one.words)
        if is_constant := own and path[0] in CONSTANTS and isinstance(value, str):
            example.constants[path[0]] = value
            for one in places[path][:1]:
                example.printed[path[0]] = "".join(word.value for word in one.words)
        example.lessons += [lesson] * bool(places[path] or is_constant or is_unread)
    variable.update(_amounts_and_dates(search))
    for lesson in example.lessons:
        lesson.places = [_place(one, search, variable) for one in places[lesson.path][:MAX_PLACES]]
    _add_anchors(example, search, variable, listed)
    if issuer := read.get("seller") or read.get("bank"):
        example.letterhead, example.titles = _letterhead(search, issuer), titles_of(reading.outer_segments)
    example.is_scanned = any(segment.source.source == "ocr" for segment in reading.outer_segments)
    return example


def leaves(data: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yields each value and each list of nested objects, with its path."""
    if isinstance(data, dict):
        for name, value in data.items():
            yield from leaves(value, (*path, name))
    else:
        yield path, data


def _is_as_read(chosen: Choice | Rows | None, value: Any) -> bool:
    """Returns whether the fitted models chose a value."""
    if isinstance(chosen, Rows):
        return False
    if not chosen or chosen.value is None:
        return chosen is not None and value is None
    return as_json(chosen.value) == value or (isinstance(value, str) and key_of(chosen.value) == key_of(value))


def _corrected_parts(chosen: Choice | Rows | None, rows: list[Any]) -> list[Path]:
    """Returns the parts that the fitted models got wrong in any row. Rows too many or too few count as `amount`."""
    if not isinstance(chosen, Rows):
        return []
    if len(chosen.rows) != len(rows):
        return [("amount",)]
    pairs = [(own, row) for own, row in zip(chosen.rows, rows, strict=True) if isinstance(row, dict)]
    return sorted({(name,) for own, row in pairs for name in row if not _is_as_read(own.get(name), row[name])})


def _places(
    search: Search, values: Mapping[Path, Any], listed: Collection[int], citations: Mapping[str, Region], read: Record
) -> dict[Path, list[Occurrence]]:
    """Returns where each value is printed.

    Where that is in several places, its citation or its fitted reading settles which is meant. Otherwise those are
    preferred that are in no list and are not another value's.
    """
    found = {path: [] if read and path[0] in REPLACED else search.find(value) for path, value in values.items()}
    cited = {}
    for path, value in values.items():
        own = read.get(path[0]) if path else None
        is_read = isinstance(own, Choice) and own.token and _is_as_read(own, value)
        region = citations.get(pointer_to(path)) or (own.token.region if is_read else None)  # type: ignore[union-attr]
        cited[path] = [one for one in found[path] if region and _is_in(one.token.segment, region)]
    taken = {(one.token.segment, one.token.start) for own in cited.values() for one in own}
    for path, every in found.items():
        apart = [one for one in every if one.token.line not in listed]
        free = [one for one in apart if (one.token.segment, one.token.start) not in taken]
        found[path] = cited[path] or free or apart or every
    return found


def _is_in(segment: Segment, region: Region) -> bool:
    return segment.page == region.page and segment.shown.overlaps(Box(*region.bbox))


def _letterhead(search: Search, issuer: Choice | Rows) -> list[int]:
    """Returns the checksums of what was read as the issuer, or else of the first line, and of the lines under it."""
    token = issuer.token if isinstance(issuer, Choice) else None
    segment, found = token.segment if token else next(iter(search.words), None), list[int]()
    for _ in range(LETTERHEAD_LINES):
        if segment:
            found += [word.checksum for word in search.words[segment] if word.value.isalpha()]
            segment = line_under(segment)
    return found


def _amounts_and_dates(search: Search) -> Iterator[Word]:
    yield from (word for day in search.reading.days for word in search.words_in(day))
    yield from (word for own in search.words.values() for word in own if pattern_of(word.text) == "amount")


def _place(found: Occurrence, search: Search, variable: Collection[Word]) -> Place:
    """Returns an occurrence's place, with a count of the other values' words that touch it on each side."""
    words, form = search.words[found.token.segment], found.form.model_copy()
    for word in reversed([word for word in words if word.end <= found.token.start]):
        if word not in variable:
            break
        form.words_before += 1
    for word in (word for word in words if word.start >= found.token.end):
        if word not in variable:
            break
        form.words_after += 1
    return Place(page=found.token.segment.page, bbox=_rounded(found.token.box), form=form)


def _add_anchors(example: Example, search: Search, variable: Collection[Word], listed: Collection[int]) -> None:
    lines = search.reading.context.lines
    places = [*(place for lesson in example.lessons for place in lesson.places), *(one.first for one in example.lists)]
    for page in sorted({*(line.page for line in lines[:1]), *(place.page for place in places)})[:MAX_PAGES]:
        own = [word for segment, words in search.words.items() if segment.page == page for word in words]
        own = [
            word for word in own if word not in variable and word.line not in listed and not _NUMBER.search(word.text)
        ]
        for word in own[:: 1 + len(own) // MAX_PAGE_WORDS]:
            is_content = word.segment.kind == "cell" or lines[word.line].has_money
            example.anchors.append(Anchor(word.checksum, page, _rounded(word.box), is_content))


def _rounded(box: Box) -> Box:
    return Box(*(round(edge, 1) for edge in box))
