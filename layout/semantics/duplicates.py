"""Finds the documents that came before: those with the same bytes, or with the same seller, number and total."""

import hashlib
import re
import unicodedata
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from typing import NamedTuple

from pydantic import JsonValue
from rapidfuzz.distance import Levenshtein

from layout.result import Original, Result
from layout.text.vocabulary import Matcher, fold

CHARACTERS_PER_SLIP = 8  # of a seller's name
MIN_PART_LENGTH = 5  # characters of a name that counts as a longer one of which it is a part
MAX_SELLER_LENGTH = 200  # characters that are compared
_LOOK_ALIKES = str.maketrans("oil|!", "01111")
_NAME_LOOK_ALIKES = {"rn": "m", "vv": "w", "5": "s", "8": "b"}
_COMPANY_FORMS = Matcher("company_form")


class Fingerprint(NamedTuple):
    """What a document is known again by. Each key is a digest, for an index."""

    document: int  # its index in the file's documents
    first_page: int
    bytes_key: str
    values_key: str | None  # of its number and total; none unless it has both, and a seller
    seller: str

    def has_values_of(self, other: "Fingerprint") -> bool:
        return bool(self.values_key) and self.values_key == other.values_key and is_same_name(self.seller, other.seller)

    def matches(self, other: "Fingerprint") -> bool:
        return self.bytes_key == other.bytes_key or self.has_values_of(other)


class _Entry(NamedTuple):
    place: tuple[int, int]  # its file's position, and its own index
    file: str
    fingerprint: Fingerprint


class DuplicateIndex:
    """The documents of some files. Files may be added in any order: their positions say which is the earlier."""

    def __init__(self) -> None:
        self._by_key: dict[str, list[_Entry]] = defaultdict(list)
        self._by_position: dict[int, list[_Entry]] = {}

    def add(self, position: int, file: str, result: Result) -> None:
        """Adds a file's documents, but for those whose original a service has found."""
        entries = self._by_position[position] = [
            _Entry((position, fingerprint.document), file, fingerprint)
            for fingerprint in fingerprints(result)
            if not _is_marked_by_service(result.documents[fingerprint.document].duplicate_of)
        ]
        for entry in entries:
            for key in _keys(entry.fingerprint):
                insort(self._by_key[key], entry)

    def originals(self, position: int) -> dict[int, Original | None]:
        """Returns the original of each of a file's documents, by its index, among the files that have been added."""
        return {entry.fingerprint.document: self._original(entry) for entry in self._by_position[position]}

    def mark(self, position: int, result: Result) -> None:
        for index, original in self.originals(position).items():
            result.documents[index].duplicate_of = original

    def _original(self, entry: _Entry) -> Original | None:
        def first_match(key: str) -> _Entry | None:
            earlier = takewhile(lambda other: other.place < entry.place, self._by_key[key])
            return next((other for other in earlier if entry.fingerprint.matches(other.fingerprint)), None)

        first = min(filter(None, map(first_match, _keys(entry.fingerprint))), default=None)
        return Original(file=first.file, job_id=None, document=first.fingerprint.document) if first else None


def mark_duplicates(results: Iterable[Result]) -> None:
    """Sets `duplicate_of` on each document that came before, in its own result or in an earlier one."""
    index = DuplicateIndex()
    for position, result in enumerate(results):
        index.add(position, result.file.name, result)
        index.mark(position, result)


def fingerprints(result: Result) -> list[Fingerprint]:
    """Returns one for each document of which a page was read. One that nobody could read is nobody's original."""
    read, found = {page.number for page in result.pages if page.status != "failed"}, []
    for index, document in enumerate(result.documents):
        if not read.isdisjoint(document.pages):
            values = _values(document.extraction.data if document.extraction else None)
            found.append(Fingerprint(index, document.pages[0], _digest(result.file.sha256, document.pages[0]), *values))
    return found


def is_same_name(first: str, second: str) -> bool:
    """Returns whether two names differ only by case, punctuation, a company's form, OCR's slips or a missing part."""
    if _is_near(_name_key(first), _name_key(second)):
        return True
    shorter, longer = sorted((_name_key(_without_form(name)) for name in (first, second)), key=len)
    return _is_near(shorter, longer) or (len(shorter) >= MIN_PART_LENGTH and shorter in longer)


def _values(data: JsonValue) -> tuple[str | None, str]:
    """Returns the key of a document's values, and its seller. A credit note may be printed with either sign."""
    match data:
        case {"seller": str(seller), "number": str(number), "total": int(total) | float(total)}:
            if _key(seller) and _key(number):
                is_credit = total < 0 or (isinstance(data, dict) and data.get("type") == "credit_note")
                return _digest(is_credit, _key(number), f"{abs(total):.3f}"), seller[:MAX_SELLER_LENGTH]
    return None, ""


def _key(text: str) -> str:
    """Returns a text's letters and digits, with those that OCR takes for each other made one."""
    return re.sub(r"[\W_]", "", fold(unicodedata.normalize("NFKC", text).casefold()).translate(_LOOK_ALIKES))


def _name_key(name: str) -> str:
    return re.sub("|".join(_NAME_LOOK_ALIKES), lambda found: _NAME_LOOK_ALIKES[found[0]], _key(name))


def _without_form(name: str) -> str:
    for form in reversed(_COMPANY_FORMS.find(name)):
        name = name[: form.start] + name[form.end :]
    return name


def _is_near(first: str, second: str) -> bool:
    length = min(len(first), len(second))
    return length > 0 and Levenshtein.distance(first, second) <= length // CHARACTERS_PER_SLIP


def _is_marked_by_service(original: Original | None) -> bool:
    return bool(original and original.job_id)


def _keys(fingerprint: Fingerprint) -> list[str]:
    return [key for key in (fingerprint.bytes_key, fingerprint.values_key) if key]


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
