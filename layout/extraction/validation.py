"""Validates data against the user's own schema."""

import json
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from jsonschema import FormatChecker, ValidationError, validators

from layout.extraction.schema import draft_of
from layout.extraction.schema_tree import registry_of
from layout.extraction.words import quoted
from layout.result import Flag
from layout.text.pointers import pointer_to

MISSING = "The schema requires it, and it was not found in the document."


def violations(schema: dict[str, Any], data: Any) -> list[Flag]:
    """Returns a flag for each broken rule. A pattern may take hours, so the caller must limit the time."""
    validator = validators.extend(draft_of(schema), {"multipleOf": _multiple_of, "uniqueItems": _unique_items})  # type: ignore[no-untyped-call]
    errors = validator(schema, registry=registry_of(schema), format_checker=FormatChecker(["date"])).iter_errors(data)
    return [flag for error in errors for flag in _flags(error)]


def _flags(error: ValidationError) -> list[Flag]:
    pointer, rule, value = pointer_to(error.absolute_path), error.validator_value, error.instance
    if error.validator == "required" and isinstance(rule, list) and isinstance(value, dict):
        missing = (key for key in rule if key not in value)
        return [Flag(pointer=pointer + pointer_to([key]), code="missing", detail=MISSING) for key in missing]
    detail = f"{quoted(value)} breaks the schema's {error.validator} {quoted(rule)}."
    return [Flag(pointer=pointer, code="invalid", detail=detail)]


def _multiple_of(_: Any, step: float, value: Any, __: Any) -> Iterator[ValidationError]:
    """Replaces jsonschema's own check, which divides floats, and so finds 19.99 no multiple of 0.01."""
    if type(value) in (int, float) and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("it is no multiple")


def _unique_items(_: Any, is_wanted: bool, value: Any, __: Any) -> Iterator[ValidationError]:
    """Replaces jsonschema's own check, which compares every pair of objects."""
    if is_wanted and isinstance(value, list) and len({json.dumps(v, sort_keys=True) for v in value}) < len(value):
        yield ValidationError("an item is there twice")
