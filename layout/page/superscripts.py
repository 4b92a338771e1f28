"""Writes footnote marks and exponents as Unicode superscripts, so that 455¹ is never read as 4551."""

import re

_SUPERSCRIPTS = str.maketrans(
    "0123456789+-−=()abcdefghijklmnoprstuvwxyz",
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ",
)
_MARK = re.compile(r"[-−+(\[]?(\d{1,3}|[a-z])[)\]]?([,–-] ?\(?(\d{1,3}|[a-z])\)?)*[,.*]*|(\(\w\))+")


def to_superscript(text: str) -> str:
    """Returns a mark or an exponent in superscripts. Other raised text, such as the "th" of 4th, stays as it is."""
    return text.translate(_SUPERSCRIPTS) if _MARK.fullmatch(text) else text
