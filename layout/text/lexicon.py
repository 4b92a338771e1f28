"""Lists of words, which are kept as TOML beside the code that reads them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_WORD = re.compile(r"[^\W\d_]+|[#%№]")


@cache
def lexicon(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads((files(package) / f"{name}.toml").read_text("utf-8"))


def plain_words(text: str) -> list[str]:
    """In lower case, without figures and punctuation."""
    return _WORD.findall(text.lower())
