"""Validating data against a schema, within a time limit."""

from typing import Any

from layout.extraction.schema import has_patterns
from layout.extraction.validation import violations
from layout.result import Flag
from workers.child import ChildError, ChildTimedOut, run_in_child

SECONDS = 30


def validate_data(schema: dict[str, Any], data: Any) -> list[Flag]:
    """Returns a flag for each rule of the schema that the data breaks, or one flag if it could not be checked.

    A schema with patterns is checked in a child process, because no thread can interrupt `re`.
    """
    if not has_patterns(schema):
        return violations(schema, data)
    try:
        return run_in_child(violations, schema, data, seconds=SECONDS)
    except ChildTimedOut:
        return [_unchecked(f"it took over {SECONDS:g} s. Simplify its patterns")]
    except (ChildError, OSError):
        return [_unchecked("the process that checks it failed")]


def _unchecked(why: str) -> Flag:
    return Flag(pointer="", code="unchecked", detail=f"The data was not checked against the schema: {why}.")
