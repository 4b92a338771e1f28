"""Builds a page's part of the result from its ledger, in the page's own coordinates."""

from typing import NamedTuple

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.verification import check_fragment
from layout.boxes import Box, cluster_boxes
from layout.page.frame import Frame, Unit
from layout.page.rendered import RenderedPage
from layout.page.spelling import vocabulary
from layout.result import Attempt, Cell, Doubt, Element, Page, PageResult, Problem, Region, Status, Table, Unread
from layout.structure.merge.drafts import DraftTable, DraftText
from layout.structure.merge.page import MergedPage, merge
from layout.structure.report.cells import table_cells
from layout.structure.report.doubts import table_doubts, text_doubts
from layout.structure.report.elements import text_element
from layout.structure.report.fields import find_fields
from layout.structure.report.search import proposals, table_regions
from layout.structure.tables.confidence import table_confidence
from layout.structure.tables.doubts import loose_amount_doubts, outline

MAX_TITLE_LENGTH = 160  # characters
MAX_TITLE_GAP = 4.0  # glyph heights


def page_result(ledger: Ledger, number: int, attempts: list[Attempt], reason: str) -> PageResult:
    """Returns the result for a page. Whatever is still unread is given `reason`, which is why reading ended."""
    frame, missing = ledger.rendered.frame, [word.box for word in ledger.unread]
    merged = merge(ledger)
    elements, tables, doubts, misread = _contents(merged, ledger, number, missing)
    words_read = {word for passage in ledger.passages for fragment in passage.fragments for word in fragment.words}
    filled = [draft.candidate for draft in merged.drafts if isinstance(draft, DraftTable)]
    doubts += loose_amount_doubts(filled, merged.page, words_read, number)
    page = Page(
        number=number, width=frame.width, height=frame.height, unit=frame.unit, status="clean", coverage=1,
        unread=_unread(misread, "disputed", ledger.rendered), elements=elements,
        table_regions=table_regions(merged.search, frame), proposals=proposals(merged.search, frame),
    )  # fmt: skip
    fields = find_fields(merged, ledger.corrects, number)
    return with_outcome(PageResult(page=page, tables=tables, doubts=doubts, fields=fields), ledger, attempts, reason)


def with_outcome(result: PageResult, ledger: Ledger, attempts: list[Attempt], reason: str) -> PageResult:
    """Returns a page's contents with how reading them went: the attempts, the status, and what is still unread."""
    frame, advice = ledger.rendered.frame, next((word.advice for word in ledger.unread if word.advice), None)
    unread = _unread([word.box for word in ledger.unread], reason, ledger.rendered, advice)
    unread += [region for region in result.page.unread if region.reason == "disputed"]
    unread += [Unread(bbox=(0, 0, frame.width, frame.height), reason="page_damaged")] * frame.is_damaged
    supplied = _used_page_text(ledger)
    status: Status = "recovered" if any(attempt.round or supplied for attempt in attempts) else "clean"
    if unread:
        status = "partial" if result.page.elements else "failed"
    outcome = {
        "status": status, "coverage": round(float(ledger.coverage), 4), "unread": unread, "attempts": attempts,
        "error": _error(attempts, advice) if status == "failed" else None,
        "fallback": _fallback(ledger, attempts, supplied),
    }  # fmt: skip
    return result.model_copy(update={"page": result.page.model_copy(update=outcome)})


class _Contents(NamedTuple):
    elements: list[Element]
    tables: list[Table]
    doubts: list[Doubt]
    misread: list[Box]


def _contents(merged: MergedPage, ledger: Ledger, number: int, missing: list[Box]) -> _Contents:
    frame, glyph, known = ledger.rendered.frame, ledger.rendered.glyph, vocabulary(ledger.rendered.words)
    elements, tables, doubts, misread = found = _Contents([], [], [], [])
    pictures = (draft for draft in merged.drafts if isinstance(draft, DraftText) and draft.kind == "picture")
    numbers = {picture: number for number, picture in enumerate(pictures, 1)}
    for above, draft in zip([None, *merged.drafts], merged.drafts, strict=False):
        bbox = frame.place(draft.box)
        if isinstance(draft, DraftTable):
            id, cells = f"t{len(tables) + 1}", table_cells(draft, number, ledger, known)
            rivals = merged.search.rivals(draft.candidate)
            confidence = 1 if draft.candidate.stated_texts else table_confidence(draft.candidate, rivals)
            own = list(table_doubts(draft, id, confidence, rivals, number, frame))
            is_disputed = any(cell.check == "disputed" for cell in cells)
            needs_review = bool(own) or is_disputed or any(map(draft.box.contains_centre, missing))
            title = elements[-1].text if _is_title(above, draft, glyph) else None
            tables.append(_table(draft, id, title, cells, needs_review, confidence, frame))
            elements.append(Element(kind="table", bbox=bbox, table_id=id))
            doubts.extend(own)
        elif fragment := draft.fragment:
            elements.append(text_element(draft, check_fragment(fragment, ledger.corrects, known), frame))
            elements[-1].picture = numbers.get(draft.picture or draft)
            misread.extend(reading.box for reading in fragment.readings if reading.doubtful)
            doubts.extend(text_doubts(fragment, number, frame))
        else:
            elements.append(Element(kind=draft.kind, bbox=bbox, source="model", picture=numbers.get(draft)))
    return found


def _unread(boxes: list[Box], reason: str, rendered: RenderedPage, detail: str | None = None) -> list[Unread]:
    areas = cluster_boxes(boxes, 2 * rendered.glyph, rendered.glyph)
    return [Unread(bbox=outline(box, rendered.frame), reason=reason, detail=detail) for box in areas]


def _used_page_text(ledger: Ledger) -> bool:
    """Returns whether the text layer or OCR supplied more than stray words and the labels in pictures."""
    glyph, passages = ledger.rendered.glyph, ledger.passages
    pictures = [passage.box.grown(glyph, glyph) for passage in passages if passage.kind == "picture" and passage.box]
    supplied = (fragment for passage in passages if passage.from_page for fragment in passage.fragments)
    words = (word for fragment in supplied for word in fragment.words if not word.mark)
    return not ledger.had_minor_omissions and any(
        not any(box.contains_centre(word.box) for box in pictures) for word in words
    )


def _error(attempts: list[Attempt], advice: str | None) -> Problem:
    cause = "The model's answers matched" if attempts else "The text layer and OCR could read"
    nothing = Problem(code="nothing_read", detail=f"{cause} none of the page's writing. {advice or ''}".strip())
    return next((attempt.error for attempt in reversed(attempts) if attempt.error), nothing)


def failed_page(number: int, size: tuple[float, float], unit: Unit, error: Problem) -> PageResult:
    unread = [Unread(bbox=(0, 0, *size), reason=error.code)]
    page = Page(
        number=number, width=size[0], height=size[1], unit=unit, status="failed", coverage=0, unread=unread, error=error
    )
    return PageResult(page=page)


def _fallback(ledger: Ledger, attempts: list[Attempt], supplied: bool) -> Problem | None:
    """Returns why the model gave none of the page's text. There is no such problem if it rightly saw only a picture."""
    answered = [passage for passage in ledger.passages if not passage.from_page and (passage.fragments or not supplied)]
    if not attempts or answered or not any(passage.fragments for passage in ledger.passages):
        return None
    outcomes = {attempt.outcome for attempt in attempts}
    if attempts[-1].error:
        code, why = attempts[-1].error.code, attempts[-1].error.detail
    elif "timeout" in outcomes:
        code, why = "model_timeout", "The model ran out of time."
    elif "loop" in outcomes:
        code, why = "model_looped", "The model repeated itself."
    elif any(attempt.output_tokens for attempt in attempts):
        code, why = "model_unmatched", "The model's answers matched none of the page's writing."
    else:
        code, why = "model_empty", "The model's answers were empty."
    return Problem(code=code, detail=f"The page's text is from its text layer or OCR. {why}")


def _is_title(above: DraftTable | DraftText | None, table: DraftTable, glyph: float) -> bool:
    if not isinstance(above, DraftText) or above.picture or above.kind not in ("heading", "text", "caption"):
        return False
    near = above.box.x_overlap(table.box) > 0 and -glyph < table.box.y0 - above.box.y1 < MAX_TITLE_GAP * glyph
    text = above.text
    is_sentence = above.kind == "text" and text.endswith(".") and not text.startswith("Table")
    return near and len(text) <= MAX_TITLE_LENGTH and any(map(str.isalpha, text)) and not is_sentence


def _table(
    draft: DraftTable,
    id: str,
    title: str | None,
    cells: list[Cell],
    needs_review: bool,
    confidence: float,
    frame: Frame,
) -> Table:
    n_rows, n_cols = len(draft.grid.ys) - 1, len(draft.grid.xs) - 1
    rows = [[""] * n_cols for _ in range(n_rows)]
    for cell in cells:
        rows[cell.row][cell.col] = cell.text
    return Table(
        id=id,
        regions=[Region(page=cells[0].page, bbox=frame.place(draft.box))],
        title=title,
        n_rows=n_rows,
        n_cols=n_cols,
        header_rows=draft.header_rows,
        needs_review=needs_review,
        confidence=confidence,
        rows=rows,
        cells=cells,
    )
