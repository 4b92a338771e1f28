"""Pages as people write them: `1-3,7`, `5-`, `2 to end`, `1 4 9`, `all`."""

import re

from layout.errors import BadOption, RefusedFile

Range = tuple[int, int | None]  # None: to the end

_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # as East Asian keyboards type ASCII
_DASH = re.compile(r" ?(?:[-\u2010-\u2015\u2212~]|\.\.|(?<=[0-9 ])to(?=[0-9 ])) ?")
_RANGE = re.compile(r"([0-9]{1,9})(?:(-)(?:([0-9]{1,9})|end|last)?)?")


def ranges(typed: str) -> list[Range]:
    text = _DASH.sub("-", " ".join(typed.translate(_WIDE).lower().split()))
    parts = [part for part in re.split(r"[,;\u3001 ]", text) if part] or [""]
    return [(1, None) if part == "all" else _range(part) for part in parts]


def page_numbers(typed: str, count: int) -> list[int]:
    """The chosen pages of a file that has `count`, in order. A range may run past the end, but not start there."""
    numbers: list[int] = []
    for first, last in sorted(ranges(typed), key=lambda one: one[0]):
        if first > count:
            raise RefusedFile("page_out_of_range", f"--pages asks for page {first}, and the file has {count}.")
        numbers += range(max(first, numbers[-1] + 1 if numbers else 1), min(last or count, count) + 1)
    return numbers


def _range(part: str) -> Range:
    if match := _RANGE.fullmatch(part):
        first = int(match[1])
        last = int(match[3]) if match[3] else None if match[2] else first
        if first >= 1 and (last is None or last >= first):
            return first, last
    raise BadOption("bad_option", f"--pages cannot read {part[:100]!r}. Write pages from 1 upwards, as in 1-3,7 or 5-.")
