"""The `WHITEOUT_*` variables of the environment and of `.env`, which may have been saved on Windows."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

import chardet
from dotenv import dotenv_values
from dotenv.parser import parse_stream

from whiteout.errors import BadOption

PREFIX = "WHITEOUT_"
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")  # in which editors save it


def variables(environment: Mapping[str, str] = os.environ, folder: Path = Path()) -> dict[str, str]:
    """By the setting's name, as in `vlm_url`. The environment wins, and an empty value is none."""
    given = [*_env_file(folder / ".env").items(), *environment.items()]
    values = ((name.upper(), (value or "").strip()) for name, value in given)
    return {name.removeprefix(PREFIX).lower(): value for name, value in values if name.startswith(PREFIX) and value}


def _env_file(path: Path) -> dict[str, str | None]:
    try:
        content = path.read_bytes()
    except (FileNotFoundError, IsADirectoryError):  # a virtual environment may have the name
        return {}
    text = content.decode(chardet.detect(content, include_encodings=ENCODINGS)["encoding"] or "utf-8", "replace")
    if "\0" in text:
        raise BadOption("bad_setting", "The .env file is not UTF-8 all through. Save it as UTF-8.")
    for entry in parse_stream(io.StringIO(text, None)):
        line = entry.original.string.lstrip()
        is_ours = PREFIX in line.upper().partition("=")[0] and not line.startswith("#")
        if is_ours and (entry.value is None or "\ufffd" in entry.value):
            number = entry.original.line + entry.original.string.removesuffix(line).count("\n")
            advice = "Save the file as UTF-8" if entry.value else "Write it as WHITEOUT_NAME=value"
            raise BadOption("bad_setting", f"Line {number} of .env cannot be read. {advice}.")
    return dotenv_values(stream=io.StringIO(text, None))
