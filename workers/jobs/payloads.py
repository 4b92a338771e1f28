"""What a job's webhook may carry of its result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from layout.result import Document, Doubt, Extraction, LabelledValue, Result

LEAST_CELL_BYTES = 3  # `"",`: by this, a huge result is left out without being written first


class Payload(NamedTuple):
    tables: Sequence[dict[str, Any]] | None = ()  # none if they cannot fit
    extraction: Extraction | None = None
    doubts: Sequence[Doubt] = ()
    fields: Sequence[LabelledValue] = ()
    documents: Sequence[Document] = ()


def payload_of(result: Result, most_bytes: int) -> Payload:
    may_fit = sum(LEAST_CELL_BYTES * table.n_rows * table.n_cols for table in result.tables) <= most_bytes
    tables = [table.model_dump(exclude={"cells"}) for table in result.tables] if may_fit else None
    return Payload(tables, result.extraction, result.doubts, result.fields, result.documents)
