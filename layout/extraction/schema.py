"""A user's JSON Schema: read from its bytes, and held to the limits. Nothing is fetched."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, validators

from layout.extraction.schema_tree import BadSchema, shape_of
from layout.text.pointers import pointer_to

MOST_BYTES = 100_000  # as UTF-8
MOST_FILE_BYTES = 4 * MOST_BYTES + 4  # so much in UTF-32: no more of a file need be read
MOST_LEVELS = 64  # of brackets
MOST_VALUES = 10_000
MOST_OBJECTS = 2000  # each may be a schema, which takes 0.4 ms to check against the metaschema
MOST_WIDE_RANGES = 50  # each takes Python up to 9 ms to compile
MOST_MIXED = 200  # entries of a list that is not all strings or all numbers: each pair of them is compared
QUOTED = 200  # characters
_WIDE_RANGE = re.compile(r"-(?:\\?[^\0-\xff]|\\[uUN])")


def read_schema(given: bytes | str) -> dict[str, Any]:
    """From UTF-8, UTF-16 or UTF-32, with a byte order mark or without. Raises `BadSchema`."""
    schema = _parsed(_decoded(given))
    if not isinstance(schema, dict):
        raise BadSchema('it must be a JSON object, such as {"type": "object", "properties": {…}}')
    _check_size(_values(schema))
    try:
        shape_of(schema)  # first, as it is quick to refuse what would be slow to check
    except (AttributeError, TypeError, KeyError, IndexError, ValueError) as error:
        _check_meaning(schema)
        raise BadSchema(f"it is not a JSON Schema ({str(error)[:QUOTED]})") from None
    _check_meaning(schema)
    return schema


def has_patterns(schema: dict[str, Any]) -> bool:
    return any(map(_patterns, _values(schema)))


def draft_of(schema: dict[str, Any]) -> Any:
    if not isinstance(schema.get("$schema", ""), str):
        raise BadSchema("its $schema must be a string")
    try:
        return validators.validator_for(schema, default=Draft202012Validator)
    except ValueError:
        raise BadSchema("its $schema must be an address") from None


def _decoded(given: bytes | str) -> str:
    if len(given) <= MOST_FILE_BYTES:
        try:
            text = given if isinstance(given, str) else given.decode(json.detect_encoding(given))
        except UnicodeDecodeError:
            raise BadSchema("it is neither UTF-8 nor UTF-16. Save it as UTF-8") from None
        if len(text.encode(errors="replace")) <= MOST_BYTES:
            return text.removeprefix("\ufeff")
    raise BadSchema(f"it is larger than the limit of {MOST_BYTES // 1000} kB")


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise BadSchema(f"its brackets are nested deeper than the limit of {MOST_LEVELS}") from None
    except json.JSONDecodeError as error:
        raise BadSchema(f"it is not JSON ({error.msg}: line {error.lineno}, column {error.colno})") from None
    except ValueError:
        raise BadSchema("it has a number too long to read") from None


def _values(schema: dict[str, Any]) -> list[Any]:
    values: list[Any] = []
    level: list[Any] = [schema]
    for _ in range(MOST_LEVELS + 1):
        values += level
        level = [inner for value in level for inner in _inside(value)]
    if level:
        raise BadSchema(f"its brackets are nested deeper than the limit of {MOST_LEVELS}")
    return values


def _check_size(values: list[Any]) -> None:
    if len(values) > MOST_VALUES:
        raise BadSchema(f"it has more JSON values than the limit of {MOST_VALUES:,}")
    if sum(isinstance(value, dict | bool) for value in values) > MOST_OBJECTS:
        raise BadSchema(f"it has more objects and booleans than the limit of {MOST_OBJECTS:,}")
    if sum(len(_WIDE_RANGE.findall(pattern)) for value in values for pattern in _patterns(value)) > MOST_WIDE_RANGES:
        raise BadSchema(f"its patterns have more ranges of Unicode characters than the limit of {MOST_WIDE_RANGES}")
    for value in values:
        _check_value(value)


def _inside(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()


def _patterns(value: Any) -> list[str]:
    if not isinstance(value, dict):
        return []
    keys = value.get("patternProperties")
    return [one for one in (value.get("pattern"), *(keys if isinstance(keys, dict) else ())) if isinstance(one, str)]


def _check_value(value: Any) -> None:
    if isinstance(value, list) and len(value) > MOST_MIXED and not _is_sortable(value):
        raise BadSchema(
            f"it has a list longer than the limit of {MOST_MIXED}, which only plain strings or numbers pass"
        )
    if isinstance(value, float) and not math.isfinite(value):
        raise BadSchema("it has a number that JSON has not, such as NaN or Infinity")
    if isinstance(value, str | dict) and re.search("[\0\ud800-\udfff]", "".join(value)):
        raise BadSchema("it has a NUL character, or half a surrogate pair")


def _is_sortable(values: list[Any]) -> bool:
    types = set(map(type, values))
    return types == {str} or types <= {int, float}


def _check_meaning(schema: dict[str, Any]) -> None:
    try:
        draft_of(schema).check_schema(schema)
    except SchemaError as error:
        where = pointer_to(error.absolute_path) or "its top"
        raise BadSchema(f"it is not a JSON Schema: at {where[:QUOTED]}, {error.message[:QUOTED]}") from None
    except (RecursionError, OverflowError):
        raise BadSchema("it has a pattern too intricate to compile") from None
