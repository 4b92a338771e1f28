"""A stored result, corrected or approved: file to file, so that another process can do it."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from layout.errors import BadOption, NotFound
from layout.extraction.corrections import followed
from layout.result import Element, Result, Review, Status
from layout.semantics.corrections import BadCorrection, Correction, ElementCorrection, NotThere, corrected, element_at
from layout.semantics.review import with_extraction
from layout.storage import stored
from workers.extraction.builtin import with_builtin
from workers.extraction.judge import judged
from workers.jobs.payloads import Payload, payload_of


class Paths(NamedTuple):
    current: Path
    original: Path
    target: Path


class Revision(NamedTuple):
    """What the database and the caller need of the new result."""

    status: Status
    review: Review
    element: Element | None = None  # the one that was corrected
    payload: Payload | None = None  # of an approval's webhook


def correct_file(paths: Paths, correction: Correction, options: dict[str, Any], attachment: bytes | None) -> Revision:
    original = _read(paths.original)
    current = original if paths.current == paths.original else _read(paths.current)
    try:
        result = corrected(current, correction, original, options.get("locale"))
    except NotThere as error:
        raise NotFound(f"{error.args[0]}_not_found", error.args[1]) from None
    except BadCorrection as error:
        raise BadOption("bad_correction", str(error)) from None
    if isinstance(schema := options.get("schema"), str):
        result = with_builtin(result, schema, lambda: attachment)
    elif schema and original.extraction:
        result = with_extraction(result, followed(original.extraction, original, result, partial(judged, schema)))
    _write(result, paths.target)
    element = element_at(result, *correction[:2])[1] if isinstance(correction, ElementCorrection) else None
    return Revision(result.status, result.review, element)


def approve_file(paths: Paths, at: datetime, webhook_bytes: int) -> Revision:
    result = _read(paths.current)
    result.review = result.review.model_copy(update={"needed": False, "approved_at": at})
    for table in result.tables:
        table.sums = list(table.sums)
    _write(result, paths.target)
    return Revision(result.status, result.review, payload=payload_of(result, webhook_bytes))


def _read(path: Path) -> Result:
    with path.open("rb") as file:
        return stored.read(file)


def _write(result: Result, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(stored.pieces(result))
