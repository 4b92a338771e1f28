"""Reading a TOML file that is kept beside the code."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def lexicon(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / f"{name}.toml").read_text("utf-8"))
