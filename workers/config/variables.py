"""The `WHITEOUT_*` variables of the environment and of `.env`."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from layout.errors import BadOption

PREFIX = "WHITEOUT_"
NOT_UTF8 = "The .env file is not UTF-8. Save it as UTF-8."


def variables(environment: Mapping[str, str] = os.environ, folder: Path = Path()) -> dict[str, str]:
    """Returns the values by the setting's name, as in `vlm_url`. The environment wins, and an empty value is none."""
    return {name: value for name, value in given_variables(environment, folder) if value}


def given_variables(environment: Mapping[str, str] = os.environ, folder: Path = Path()) -> list[tuple[str, str]]:
    """Returns each setting's name with its value, empty ones too: first those of `.env`, then the environment's."""
    given = [*_env_file(folder / ".env").items(), *environment.items()]
    values = ((name.upper(), (value or "").strip()) for name, value in given)
    return [(name.removeprefix(PREFIX).lower(), value) for name, value in values if name.startswith(PREFIX)]


def _env_file(path: Path) -> dict[str, str | None]:
    try:
        text = path.read_text("utf-8-sig")
    except (FileNotFoundError, IsADirectoryError):  # a virtual environment may have the name
        return {}
    except UnicodeDecodeError:
        raise BadOption("bad_setting", NOT_UTF8) from None
    if "\0" in text:
        raise BadOption("bad_setting", NOT_UTF8)
    for entry in parse_stream(io.StringIO(text)):
        line = entry.original.string.lstrip()
        if PREFIX in line.upper().partition("=")[0] and not line.startswith("#") and entry.value is None:
            number = entry.original.line + entry.original.string.removesuffix(line).count("\n")
            raise BadOption("bad_setting", f"Line {number} of .env cannot be read. Write it as WHITEOUT_NAME=value.")
    return dotenv_values(stream=io.StringIO(text))
