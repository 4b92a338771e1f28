"""Makes examples of an approved result."""

import logging
from typing import Any

from layout.documents.filling import schemas_of
from layout.extraction.examples.learning import learn, leaves
from layout.extraction.examples.model import Example
from layout.extraction.review.overlay import is_reviewed
from layout.extraction.schema_tree import nested
from layout.result import Result
from layout.semantics.bundles import split_by_document
from layout.text.pointers import pointer_to

log = logging.getLogger(__name__)

MAX_TAUGHT = 20  # documents of one file


def examples_of(result: Result, schema: dict[str, Any] | str) -> list[Example]:
    """Returns what a few of a result's documents teach, with those first in which a reviewer has set something."""
    names = schemas_of(result.documents, schema) if isinstance(schema, str) and result.documents else [schema]
    filled = [(part, name) for part, name in zip(split_by_document(result), names, strict=True) if name]
    filled.sort(key=lambda pair: not is_reviewed(pair[0].extraction))
    return list(filter(None, (_example_of(*pair) for pair in filled[:MAX_TAUGHT])))


def _example_of(result: Result, schema: dict[str, Any] | str) -> Example | None:
    """Returns what the values with no flag teach, if anything. A failure here must not stop the approval."""
    if not (extraction := result.extraction) or extraction.data is None:
        return None
    flagged = {flag.pointer for flag in extraction.flags}
    data = nested({path: value for path, value in leaves(extraction.data) if pointer_to(path) not in flagged})
    try:
        example = learn(result, schema if isinstance(schema, str) else None, data, extraction.citations)
    except Exception as error:
        log.warning("nothing was learnt from an approval (%s)", type(error).__name__)
        return None
    return None if example.is_empty else example
