"""Fuzz the page range parser: `python benchmarks/fuzz_pages.py -max_total_time=60 -timeout=2`. Needs atheris."""

import sys

import atheris

with atheris.instrument_imports(include=["workers.config.page_ranges"]):
    from workers.config.page_ranges import page_numbers, ranges

from layout.errors import BadOption, RefusedFile

WORDS = [*"0123456789,;-–— .~", "to", "end", "last", "all", "999999999"]


def one(data: bytes) -> None:
    source = atheris.FuzzedDataProvider(data)
    count = source.ConsumeIntInRange(1, 300)
    if source.ConsumeBool():
        typed = source.ConsumeUnicode(10_000)
    else:
        typed = "".join(WORDS[byte % len(WORDS)] for byte in source.ConsumeBytes(10_000))
    try:
        numbers = page_numbers(typed, count)
    except (BadOption, RefusedFile) as refusal:
        refusal.detail.encode()  # it can be printed
        return
    asked = set(ranges(typed))
    assert numbers == [n for n in range(1, count + 1) if any(first <= n <= (last or n) for first, last in asked)]
    assert page_numbers(",".join(map(str, numbers)), count) == numbers


if __name__ == "__main__":
    atheris.Setup(sys.argv, one)
    atheris.Fuzz()
