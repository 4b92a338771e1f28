"""Reads a user's JSON Schema from its bytes, and checks it against the limits. Nothing is fetched."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, validators

from layout.extraction.schema_tree import BadSchema, shape_of
from layout.text.pointers import pointer_to

MAX_BYTES = 100_000  # as UTF-8
MAX_FILE_BYTES = 4 * MAX_BYTES + 4  # so much in UTF-32: no more of a file need be read
MAX_LEVELS = 64  # of brackets
MAX_VALUES = 10_000
MAX_OBJECTS = 2000  # each may be a schema, which takes 0.4 ms to check against the metaschema
MAX_WIDE_RANGES = 50  # each takes Python up to 9 ms to compile
MAX_MIXED = 200  # entries of a list that is not all strings or all numbers: each pair of them is compared
MAX_QUOTED = 200  # characters
_WIDE_RANGE = re.compile(r"-(?:\\?[^\0-\xff]|\\[uUN])")


def read_schema(given: bytes | str) -> dict[str, Any]:
    """Reads UTF-8, UTF-16 or UTF-32, with a byte order mark or without. Raises `BadSchema`."""
    schema = _parsed(_decoded(given))
    if not isinstance(schema, dict):
        raise BadSchema('it must be a JSON object, such as {"type": "object", "properties": {…}}')
    _check_size(_all_values(schema))
    try:
        shape_of(schema)  # first, as it is quick to refuse what would be slow to check
    except (AttributeError, TypeError, KeyError, IndexError, ValueError) as error:
        _check_metaschema(schema)
        raise BadSchema(f"it is not a JSON Schema ({str(error)[:MAX_QUOTED]})") from None
    _check_metaschema(schema)
    return schema


def has_patterns(schema: dict[str, Any]) -> bool:
    return any(map(_patterns, _all_values(schema)))


def draft_of(schema: dict[str, Any]) -> Any:
    if not isinstance(schema.get("$schema", ""), str):
        raise BadSchema("its $schema must be a string")
    try:
        return validators.validator_for(schema, default=Draft202012Validator)
    except ValueError:
        raise BadSchema("its $schema must be an address") from None


def _decoded(given: bytes | str) -> str:
    if len(given) <= MAX_FILE_BYTES:
        try:
            text = given if isinstance(given, str) else given.decode(json.detect_encoding(given))
        except UnicodeDecodeError:
            raise BadSchema("it is neither UTF-8 nor UTF-16. Save it as UTF-8") from None
        if len(text.encode(errors="replace")) <= MAX_BYTES:
            return text.removeprefix("\ufeff")
    raise BadSchema(f"it is larger than the limit of {MAX_BYTES // 1000} kB")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise BadSchema(f"its brackets are nested deeper than the limit of {MAX_LEVELS}") from None
    except json.JSONDecodeError as error:
        raise BadSchema(f"it is not JSON ({error.msg}: line {error.lineno}, column {error.colno})") from None
    except ValueError:
        raise BadSchema("it has a number too long to read") from None


def _all_values(schema: dict[str, Any]) -> list[Any]:
    values: list[Any] = []
    level: list[Any] = [schema]
    for _ in range(MAX_LEVELS + 1):
        values += level
        level = [inner for value in level for inner in _children(value)]
    if level:
        raise BadSchema(f"its brackets are nested deeper than the limit of {MAX_LEVELS}")
    return values


def _check_size(values: list[Any]) -> None:
    if len(values) > MAX_VALUES:
        raise BadSchema(f"it has more JSON values than the limit of {MAX_VALUES:,}")
    if sum(isinstance(value, dict | bool) for value in values) > MAX_OBJECTS:
        raise BadSchema(f"it has more objects and booleans than the limit of {MAX_OBJECTS:,}")
    if sum(len(_WIDE_RANGE.findall(pattern)) for value in values for pattern in _patterns(value)) > MAX_WIDE_RANGES:
        raise BadSchema(f"its patterns have more ranges of Unicode characters than the limit of {MAX_WIDE_RANGES}")
    for value in values:
        _check_value(value)


def _children(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _patterns(value: Any) -> list[str]:
    if not isinstance(value, dict):
        return []
    keys = value.get("patternProperties")
    patterns = value.get("pattern"), *(keys if isinstance(keys, dict) else ())
    return [pattern for pattern in patterns if isinstance(pattern, str)]


def _check_value(value: Any) -> None:
    if isinstance(value, list) and len(value) > MAX_MIXED and not _is_sortable(value):
        raise BadSchema(f"it has a list, not all strings or all numbers, longer than the limit of {MAX_MIXED}")
    if isinstance(value, float) and not math.isfinite(value):
        raise BadSchema("it has a number that JSON does not allow, such as NaN or Infinity")
    if isinstance(value, str | dict) and re.search("[\0\ud800-\udfff]", "".join(value)):
        raise BadSchema("it has a NUL character, or half a surrogate pair")


def _is_sortable(values: list[Any]) -> bool:
    types = set(map(type, values))
    return types == {str} or types <= {int, float}


def _check_metaschema(schema: dict[str, Any]) -> None:
    try:
        draft_of(schema).check_schema(schema)
    except SchemaError as error:
        where = pointer_to(error.absolute_path) or "its top"
        raise BadSchema(f"it is not a JSON Schema: at {where[:MAX_QUOTED]}, {error.message[:MAX_QUOTED]}") from None
    except (RecursionError, OverflowError):
        raise BadSchema("it has a pattern too complex to compile") from None
