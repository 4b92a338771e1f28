"""A schema as a user gives it, in a file or a field."""

from pathlib import Path
from typing import Any

from layout.extraction.schema import MOST_FILE_BYTES, read_schema
from layout.extraction.shapes import BadSchema
from workers.errors import BadOption


def schema_of(given: bytes | str, called: str) -> dict[str, Any]:
    try:
        return read_schema(given)
    except BadSchema as cause:
        raise BadOption("bad_schema", f"{called} cannot be used: {cause}.") from None


def schema_in(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return schema_of(file.read(MOST_FILE_BYTES + 1), f"The schema {path}")
    except OSError as error:
        raise BadOption("bad_schema", f"--schema takes a file, and {path} cannot be read: {error.strerror}.") from None
