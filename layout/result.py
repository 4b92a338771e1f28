"""The result document: one model, for the command line and for every export."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar, get_args

from pydantic import AwareDatetime, BaseModel, Field, GetPydanticSchema, JsonValue, WrapSerializer

T = TypeVar("T")
# Whatever is validated or dumped is a plain list. Only while Whiteout works on a long document is it a packed sequence.
LongList = Annotated[
    Sequence[T],
    GetPydanticSchema(lambda source, schema_of: schema_of(list.__class_getitem__(get_args(source)))),
    WrapSerializer(lambda items, dump: dump(list(items))),
]

BBox = tuple[float, float, float, float]
ElementKind = Literal[
    "heading", "text", "list_item", "table", "picture", "formula", "checkbox", "furniture",
    "caption", "footnote", "code",
]  # fmt: skip
Status = Literal["clean", "recovered", "partial", "failed"]
TextSource = Literal["model", "text_layer", "ocr", "ruling", "reviewer"]
Check = Literal["confirmed", "corrected", "disputed", "unchecked"]
Outcome = Literal["complete", "loop", "truncated", "timeout", "error"]
SumKind = Literal["total", "balance", "product"]
DocumentKind = Literal["invoice", "receipt", "bank_statement", "other"]
CONFIDENCE = "From 0 to 1 for text from OCR: that of its least sure word."
PHRASES = "Where each part of the text stands. It is empty if `bbox` says as much."


class Problem(BaseModel):
    code: str
    detail: str


class Unread(BaseModel):
    """Writing that is on the page and not in the result."""

    bbox: BBox
    reason: str
    detail: str | None = Field(None, description="What to install so that OCR may read it, if a language is missing.")


class Doubt(BaseModel):
    """Something that is in the result and may be wrong."""

    kind: str = Field(
        description="`text` for a reading that is unsure, `sum` for arithmetic that fails, `structure` for rows, "
        "columns or a header that may be otherwise, `layout` for a page whose layout analysis failed. More may come."
    )
    detail: str
    page: int
    bbox: BBox
    table_id: str | None = None
    row: int | None = None
    col: int | None = None
    readings: list[str] = Field([], description="In a `text` doubt, each way in which the writing was read.")


class Span(BaseModel):
    """A part of an element's text, from `start` up to `end` in characters, that is set apart."""

    start: int
    end: int
    bold: bool = False
    italic: bool = False
    code: bool = False
    link: str | None = None


class Phrase(BaseModel):
    """A part of a text, from `start` up to `end` in characters, that is printed on one line with no wide gap."""

    start: int
    end: int
    bbox: BBox
    upright: BBox | None = Field(None, description="Its box once the page is straightened, if the page had to be.")


class Element(BaseModel):
    kind: ElementKind
    bbox: BBox = Field(description="[x0, y0, x1, y1] from the top left of the page as a viewer shows it.")
    text: str | None = None
    source: TextSource | None = None
    check: Check | None = Field(None, description="As a cell's. A formula or handwriting in it leaves it `unchecked`.")
    confidence: float | None = Field(None, description=CONFIDENCE)
    table_id: str | None = None
    picture: int | None = Field(
        None, description="Of a picture, its caption and the text in it: the picture's number on its page, from 1."
    )
    level: int | None = Field(None, description="Of a heading, or a list item's depth. From 1.")
    font_size: float | None = Field(None, description="In the page's unit. On a scan it is an estimate.")
    spans: list[Span] = []
    phrases: list[Phrase] = Field([], description=PHRASES)


class Loop(BaseModel):
    trigger: str
    unit: str
    repeats: int
    bbox: BBox | None = Field(description="The element that the model was in when it looped.")
    wasted_tokens: int = Field(0, description="Tokens after the last word that the image bore out.")


class Attempt(BaseModel):
    """One request to the model."""

    round: int = Field(description="0 for the first pass, and 1 to 3 for retries.")
    strategy: str
    outcome: Outcome
    output_tokens: int
    seconds: float
    region: BBox
    masked: list[BBox]
    coverage: float | None = Field(None, description="The page's coverage after this answer.")
    loop: Loop | None = None
    error: Problem | None = None


class Proposal(BaseModel):
    """A grid that was tried for a table."""

    source: str = Field(description="`rules`, `whitespace`, `layout model` or `model`.")
    bbox: BBox
    score: float = Field(description="From 0 to 1.")
    chosen: bool
    columns: list[float] = Field([], description="The x of each edge between two columns.")
    rows: list[float] = Field([], description="The y of each edge between two rows.")
    header_rows: int | None = None


class Page(BaseModel):
    number: int
    width: float
    height: float
    unit: Literal["pt", "px"]
    status: Status
    coverage: float = Field(description="The share of the page's writing that the result accounts for.")
    unread: list[Unread] = []
    error: Problem | None = None
    fallback: Problem | None = Field(
        None, description="Why the model, though asked, gave none of the page's text. It is from the text layer or OCR."
    )
    elements: list[Element] = []
    attempts: list[Attempt] = []
    table_regions: list[BBox] = Field([], description="Where tables were looked for.")
    proposals: list[Proposal] = Field([], description="The best few grids for each region, best first.")


class Cell(BaseModel):
    row: int
    col: int
    row_span: int = 1
    col_span: int = 1
    text: str
    page: int
    bbox: BBox | None
    source: TextSource
    check: Check
    model_text: str | None = Field(None, description="What the model wrote, where the text layer corrected it.")
    other_text: str | None = Field(None, description="In a disputed cell, the reading that `text` is not.")
    confidence: float | None = Field(None, description=CONFIDENCE)
    value: int | float | str | None = Field(
        None, description="Below the header, a number or a date as YYYY-MM-DD. Null if it is neither or could be two."
    )
    unit: str | None = Field(None, description="A currency's code, its sign where that is ambiguous, or %.")
    phrases: list[Phrase] = Field([], description=PHRASES)


class Sum(BaseModel):
    """Arithmetic that a table shows. Each cell is [row, col]."""

    kind: SumKind
    holds: bool
    cell: tuple[int, int]
    of: list[tuple[int, int]] = Field(description="The cells that it is worked out from.")
    minus: list[tuple[int, int]] = Field(
        [], description="Those of `of` that are taken away, as a debit or a discount is."
    )


class LabelledValue(BaseModel):
    """A label and its value, which stands beside it, under it or in its box."""

    label: str
    value: str
    typed: int | float | str | None = Field(None, description="As a cell's `value`.")
    unit: str | None = None
    page: int
    bbox: BBox = Field(description="Of the value.")
    label_bbox: BBox | None = None
    confidence: float | None = Field(None, description="From 0 to 1: the chance that this value goes with this label.")


class Region(BaseModel):
    page: int
    bbox: BBox


class Table(BaseModel):
    id: str
    regions: list[Region]
    title: str | None
    n_rows: int
    n_cols: int
    header_rows: int
    needs_review: bool
    confidence: float | None = Field(
        None, description="The chance that each figure was put in its row and under its heading, on its worst page."
    )
    rows: list[list[str]] = Field(description="The full grid. A merged cell's text is at its top left.")
    cells: LongList[Cell]
    sums: LongList[Sum] = []


class Review(BaseModel):
    needed: bool
    unread_regions: int
    disputed_cells: int
    doubts: int = 0
    approved_at: AwareDatetime | None = None


class File(BaseModel):
    name: str
    sha256: str
    page_count: int


class EngineInfo(BaseModel):
    kind: Literal["server", "embedded", "native"]
    model: str | None
    version: str
    options: dict[str, JsonValue]


class Flag(BaseModel):
    """A reason why an extraction is not complete."""

    pointer: str = Field(description="A JSON pointer into `data`. It may name a value that is not there.")
    code: str
    detail: str


class Alternative(BaseModel):
    """Another value that the document offers for the same place in an extraction's data."""

    value: JsonValue
    confidence: float = Field(description="From 0 to 1: the chance that this is the right value.")
    page: int | None = Field(None, description="Null, as `bbox` is, for a value that is only in an attached XML.")
    bbox: BBox | None = None


class Extraction(BaseModel):
    """A JSON Schema, filled from the document."""

    status: Literal["complete", "partial", "failed"]
    data: JsonValue = None
    citations: dict[str, Region] = Field({}, description="Where each value of `data` stands, by its JSON pointer.")
    error: Problem | None = Field(None, description="Why it is not complete.")
    flags: list[Flag] = []
    confidence: dict[str, float] = Field(
        {}, description="By JSON pointer, from 0 to 1: the chance that the value is right, or that a null is."
    )
    alternatives: dict[str, list[Alternative]] = Field(
        {}, description="By JSON pointer: up to three other values, the likeliest first."
    )
    is_matched: bool = Field(False, description="Whether a schema of your own was filled with no model.")
    reviewed: list[str] = Field([], description="The JSON pointer of each value, row or list that a reviewer has set.")
    pinned: list[str] = Field([], description="The lists that keep their rows, since a reviewer has edited one.")
    dismissed: list[Flag] = Field([], description="The flags that a reviewer has ended without setting a value.")


class Original(BaseModel):
    """The earlier document of which another is a duplicate."""

    file: str
    job_id: str | None = Field(None, description="Null outside the service.")
    document: int = Field(description="Its index in that file's `documents`, from 0.")


class Document(BaseModel):
    """One of the documents in a file."""

    kind: DocumentKind
    pages: list[int]
    confidence: float = Field(description="From 0 to 1: the chance that it has just these pages and this kind.")
    extraction: Extraction | None = None
    duplicate_of: Original | None = None
    flags: list[Flag] = Field(
        [], description="Why its pages or its kind may be otherwise. Its extraction has them too."
    )


class Result(BaseModel):
    schema_version: Literal[1] = 1
    status: Status
    review: Review
    file: File
    engine: EngineInfo
    locale: str | None = Field(None, description="The language tag by which numbers and dates were read.")
    pages: list[Page]
    tables: list[Table]
    doubts: list[Doubt] = []
    accepted_doubts: list[Doubt] = Field([], description="The doubts that a reviewer has ended with no change.")
    fields: list[LabelledValue] = []
    extraction: Extraction | None = None
    documents: list[Document] = Field([], description="It is filled when a built-in schema or `auto` is asked for.")


class PageResult(BaseModel):
    """One page and its tables, before the document is assembled. Table ids count from t1 on each page."""

    page: Page
    tables: list[Table] = []
    doubts: list[Doubt] = []
    fields: list[LabelledValue] = []


def lacks_layout(result: Result | PageResult) -> bool:
    """Returns whether the layout model failed on a page, so that another reading may do better."""
    return any(doubt.kind == "layout" for doubt in result.doubts)


def has_ended_early(extraction: Extraction | None) -> bool:
    """Returns whether an extraction failed, or the model's server cut it short."""
    if not extraction or not extraction.error:
        return False
    return extraction.status == "failed" or all(flag.code != extraction.error.code for flag in extraction.flags)
