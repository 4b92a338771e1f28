"""A schema as a user gives it, in a file or a field."""

import re
from pathlib import Path
from typing import Any

from layout.errors import BadOption
from layout.extraction.builtin.names import NAMES
from layout.extraction.schema import MAX_FILE_BYTES, read_schema
from layout.extraction.schema_tree import BadSchema

BUILT_IN = f"a built-in schema's name ({', '.join(NAMES)})"


def schema_of(given: bytes | str, source: str) -> dict[str, Any]:
    try:
        return read_schema(given)
    except BadSchema as cause:
        raise BadOption("bad_schema", f"{source} cannot be used: {cause}.") from None


def schema_or_name(given: bytes | str, source: str) -> dict[str, Any] | str:
    """Returns a built-in schema's name, or else the parsed schema. `source` names it in an error."""
    name = (given.decode("utf-8-sig", "replace") if isinstance(given, bytes) else given).strip()
    if name.lower() in NAMES:
        return name.lower()
    if re.fullmatch(r"(?!true$|false$|null$)[A-Za-z][\w-]{0,39}", name):
        raise BadOption("bad_schema", f"{source} cannot be used: {name!r} is not JSON, nor {BUILT_IN}.")
    return schema_of(given, source)


def read_schema_file(path: Path) -> dict[str, Any] | str:
    """Returns the schema in a file, or a built-in one's name. A folder called invoice does not hide that name."""
    if str(path).lower() in NAMES and not path.is_file():
        return str(path).lower()
    try:
        with path.open("rb") as file:
            return schema_of(file.read(MAX_FILE_BYTES + 1), f"The schema {path}")
    except OSError as error:
        detail = f"--schema takes a file, and {path} cannot be read: {error.strerror}. It also takes {BUILT_IN}."
        raise BadOption("bad_schema", detail) from None
