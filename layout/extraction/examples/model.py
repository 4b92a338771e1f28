"""What an example keeps of its document. This is stored, so a new field needs a default."""

import json
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from layout.result import BBox


class Anchor(NamedTuple):
    """A word of the layout, kept as a checksum of 16 bits and not as text. No long number is one."""

    checksum: int
    page: int
    bbox: BBox
    is_content: bool  # it is in a table's body or beside an amount, so other documents may well lack it


class Form(BaseModel):
    """How a value is printed."""

    kind: Literal["text", "number", "date"]
    convention: str | None = None  # the decimal mark or the first part of a date, if the example shows which
    is_negated: bool = False
    sign: int = 0  # that a negated value had once it was negated
    decimals: int = 0
    pattern: str = ""  # of a text: `amount`, `code` or `words`
    separator: str = ""  # between it and a label that touches it
    has_below: bool = False  # whether another line stands right under it
    words_before: int = 0  # other values in the same run of words
    words_after: int = 0
    lines: int = 1


class Place(BaseModel):
    page: int
    bbox: BBox
    form: Form


class Lesson(BaseModel):
    """Where one value stands. It has several places if the example prints it more than once."""

    path: tuple[str, ...]
    places: list[Place]
    is_correction: bool = True  # without the example it would have been read otherwise
    is_mistake: bool = False  # the document has no such value, and `places` has what was taken for it
    is_borrowed: bool = False  # nothing was read for it, and its places are another value's too


class Column(BaseModel):
    """Where a part of a list's rows stands: between two edges, and some lines under the row's key."""

    path: tuple[str, ...]
    x0: float
    x1: float
    line: int
    form: Form
    is_usual: bool  # every row of the example has this part


class ListLesson(BaseModel):
    """Where a list's rows stand. Each has a value in a column of its `key`."""

    path: tuple[str, ...]
    key: tuple[str, ...]
    columns: list[Column]
    first: Place  # of the first row's key
    ends: list[list[int]]  # the checksums of the words in each of the lines that follow the list
    corrected: list[tuple[str, ...]] = []  # the parts that would have been read otherwise without the example
    is_guessed: bool = False  # two columns had a part's values in every row


class Example(BaseModel):
    size: float  # the usual height of its text
    builtin: str | None = None  # the key of its schema, if that is a built-in one
    anchors: list[Anchor]
    lessons: list[Lesson]
    lists: list[ListLesson] = []
    constants: dict[str, str] = {}  # the issuer's name, tax number and IBAN, by their fields
    printed: dict[str, str] = {}  # the letters and digits of each constant as it was read, if it is printed
    letterhead: list[int] = []  # the checksums of the words that were read as its issuer and address
    titles: list[str] = []  # the classes of its words such as "credit note"
    is_scanned: bool = False
    replacements: dict[str, tuple[str | None, str]] = {}  # the type and the currency as they were read, and as they are

    @property
    def has_corrections(self) -> bool:
        has_lists = any(lesson.corrected for lesson in self.lists)
        return (
            any(read != right for read, right in self.replacements.values())
            or has_lists
            or any(lesson.is_correction for lesson in self.lessons)
        )

    @property
    def is_empty(self) -> bool:
        return not (self.lessons or self.lists or self.has_corrections)

    @property
    def is_for_one_type(self) -> bool:
        """Returns whether it changes a type or a sign, which the issuer's documents of other types must not get."""
        read, right = self.replacements.get("type", (None, None))
        forms = [*(one.form for own in self.lessons for one in own.places), *(one.first.form for one in self.lists)]
        return read != right or (right is not None and any(form.is_negated for form in forms))

    @property
    def issuer(self) -> str | None:
        return self.constants.get("seller") or self.constants.get("bank")


def schema_key(schema: dict[str, Any] | str) -> str:
    """Returns the key under which a schema's examples are kept. Invoices and receipts have the same one."""
    if isinstance(schema, str):
        return "invoice" if schema == "receipt" else schema
    return sha256(json.dumps(schema, sort_keys=True).encode()).hexdigest()[:16]
