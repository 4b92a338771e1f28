"""JSON pointers, as RFC 6901 has them."""

from collections.abc import Iterable


def pointer_to(path: Iterable[str | int]) -> str:
    """Returns the JSON pointer for a path of keys and indices."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)
