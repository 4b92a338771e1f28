"""Chooses the examples that have a document's layout, and reads the values that they point to."""

from array import array
from collections.abc import Sequence

from rapidfuzz import fuzz

from layout.extraction.builtin.choice import Option
from layout.extraction.builtin.page.lines import lines_of
from layout.extraction.builtin.reading import OUTER_PAGES, Reading
from layout.extraction.builtin.taught import SURE, UNSURE, Taught, TaughtValue
from layout.extraction.examples.alignment import MIN_FRAME_WORDS, Alignment
from layout.extraction.examples.lists import read_list
from layout.extraction.examples.model import Example, Lesson, schema_key
from layout.extraction.examples.places import PlaceReader
from layout.extraction.examples.words import Word, titles_of, words_of
from layout.extraction.words import alphanumerics
from layout.result import Result

MIN_LIKENESS = 0.5  # of a document to an example, for it to have that layout
MIN_UNNAMED_LIKENESS, MIN_LETTERHEAD = 0.7, 0.8  # for it to have that issuer, if the example does not print its name
MIN_SCANNED_LIKENESS = 90  # percent, between two readings of an issuer's name or number
MIN_SHARED_WORDS, NEAR_BEST = 0.4, 0.15  # shares of an example's words, wherever they stand
MAX_TRIED = 4  # examples, and as many again with corrections
ISSUER_NAMES = (("seller",), ("bank",))


def signature(example: Example) -> bytes:
    """Returns what `shortlist` compares, as 16-bit numbers: 1 if it has corrections, and its words' checksums."""
    frame = {anchor.checksum for anchor in example.anchors if not anchor.is_content}
    checksums = frame if len(frame) >= MIN_FRAME_WORDS else {anchor.checksum for anchor in example.anchors}
    return array("H", [example.has_corrections, *sorted(checksums)]).tobytes()


def shortlist(result: Result, signatures: Sequence[bytes]) -> list[int]:
    """Returns the indexes of the few examples that are worth laying over a document. They are given newest first."""
    if not signatures:
        return []
    outer = result.model_copy(update={"pages": result.pages[:OUTER_PAGES] + result.pages[OUTER_PAGES:][-OUTER_PAGES:]})
    own = {word.checksum for line in lines_of(outer) for word in words_of(line.segments)}
    unpacked = [array("H", one) for one in signatures]
    shares = [len(own.intersection(one[1:])) / max(1, len(one) - 1) for one in unpacked]
    near = [n for n, share in enumerate(shares) if share >= max(MIN_SHARED_WORDS, max(shares) - NEAR_BEST)]
    likeliest = sorted((n for n, share in enumerate(shares) if share >= MIN_SHARED_WORDS), key=lambda n: -shares[n])
    return sorted({*near[:MAX_TRIED], *[n for n in near if unpacked[n][0]][:MAX_TRIED], *likeliest[:MAX_TRIED]})


class ExampleShelf:
    """Some examples, newest first, from which those for a document are taken."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples, self._signatures = examples, list(map(signature, examples))

    def like(self, result: Result, schema: object) -> list[Example]:
        """Returns the examples that may have a document's layout, and are of its schema if that is a built-in one."""
        key = schema_key(schema) if isinstance(schema, str) else None
        own = [n for n, example in enumerate(self._examples) if example.builtin == key]
        return [self._examples[own[n]] for n in shortlist(result, [self._signatures[n] for n in own])]


def taught_by(examples: Sequence[Example], reading: Reading) -> Taught:
    """Returns what the examples of a document's layout point to. They are given newest first, and the newest counts."""
    taught, reader = Taught(), PlaceReader(reading)
    for example in examples:
        pages = {segment.page for segment in reading.outer_segments} | {anchor.page for anchor in example.anchors}
        words = [word for n, line in enumerate(reading.context.lines) if line.page in pages for word in reader.words(n)]
        alignment = Alignment(example, words, reading.context.size)
        if alignment.likeness < MIN_LIKENESS:
            continue
        found = {lesson.path: _read(lesson, alignment, reader) for lesson in example.lessons}
        is_other_type = example.is_for_one_type and example.titles != titles_of(reading.outer_segments)
        if is_other_type or not _has_issuer(example, found, alignment, words):
            continue
        for lesson in example.lessons:
            options = found[lesson.path]
            if lesson.path in ISSUER_NAMES and example.issuer:  # as it was approved, however it is read this time
                options = [Option(example.issuer, SURE, next((one.token for one in options), None))]
            if not lesson.places and not options:  # the example has the value, though it could not be found there
                options = [Option(None, UNSURE)]
            if options and _is_better(options, taught.values.get(lesson.path)):
                taught.values[lesson.path] = TaughtValue(
                    options, lesson.is_correction, lesson.is_mistake, lesson.is_borrowed
                )
        for own in example.lists:
            if own.path not in taught.lists and (rows := read_list(own, alignment, reader)):
                taught.lists[own.path] = rows
        for name, (read, right) in example.replacements.items():
            taught.replacements.setdefault((name, read), right)
    return taught


def _read(lesson: Lesson, alignment: Alignment, reader: PlaceReader) -> list[Option]:
    return [reader.at(located, place.form) for place in lesson.places if (located := alignment.locate(place))]


def _is_better(options: Sequence[Option], newer: TaughtValue | None) -> bool:
    return not newer or max(one.chance for one in options) > max(one.chance for one in newer.options)


def _has_issuer(
    example: Example, found: dict[tuple[str, ...], list[Option]], alignment: Alignment, words: Sequence[Word]
) -> bool:
    """Returns whether the issuer's tax number, or else its name or IBAN, is in its place. Issuers share layouts."""
    if not example.printed:
        own = {word.checksum for word in words}
        has_letterhead = sum(one in own for one in example.letterhead) >= MIN_LETTERHEAD * len(example.letterhead)
        return has_letterhead and (not example.letterhead or alignment.likeness >= MIN_UNNAMED_LIKENESS)
    verdicts = {}
    for name, wanted in example.printed.items():
        for option in (one for one in found[name,] if one.token and one.value):
            is_scanned = example.is_scanned or option.token.segment.source.source == "ocr"  # type: ignore[union-attr]
            likeness = fuzz.ratio(alphanumerics(str(option.value)), wanted)
            if likeness >= (MIN_SCANNED_LIKENESS if is_scanned else 100):
                verdicts[name] = True
            elif option.chance == SURE:
                verdicts.setdefault(name, False)
    return verdicts.get("seller_tax_id", any(verdicts.values()))
