"""What a text may carry beside its words and figures: footnote marks, and parts that are struck out."""

import re

SUPERSCRIPTS = (
    "\xb9\xb2\xb3\u2070-\u207f\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbf"  # superscript figures and letters
)
STRUCK = re.compile(r"~~(~?[^\s~](?:(?!~~).)*)(?<=\S)~~", re.DOTALL)  # struck-out text; `split` gives it at odd places


def without_struck_text(text: str) -> str:
    """Returns the text without the parts that are struck out."""
    return STRUCK.sub(" ", text) if "~~" in text else text
