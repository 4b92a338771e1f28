"""Measure what filling a built-in schema costs: against reading the page, and as a statement grows.

python -m benchmarks.schema_cost KEYED_FOLDER
"""

import json
import sys
import tempfile
from pathlib import Path
from random import Random
from time import process_time

from benchmarks.fitting.values.documents import result_of
from layout.extraction.builtin.fill import fill_builtin
from layout.result import Result
from tests.support.typed_pages import typed

ROWS_ON_A_PAGE = 50


def against_reading(folder: Path) -> float:
    """Returns the CPU time to fill the digital documents' schemas, as a share of the time to read them."""
    reading = filling = 0.0
    with tempfile.TemporaryDirectory() as cache:
        for number, path in enumerate(sorted(folder.glob("*.pdf"))):
            schema, start = json.loads(path.with_suffix(".truth.json").read_text("utf-8"))["schema"], process_time()
            result, read = result_of(path, Path(cache)), process_time()
            fill_builtin(result, schema, None)
            sources = [element.source for page in result.pages for element in page.elements]
            if number and sources.count("text_layer") > sources.count("ocr"):  # the first one loads the networks
                reading, filling = reading + read - start, filling + process_time() - read
    return filling / reading


def statement(count: int) -> Result:
    draw, balance, rows = Random(count), 900_000, []
    for number in range(count):
        balance += (cents := draw.randint(-9000, 9000) or 1)
        day = f"{1 + 27 * number // count:02} Mar 2024"
        rows.append(f"{day:14}{f'Card payment {number}':30}{cents / 100:>12,.2f}{balance / 100:>14,.2f}")
    header = f"{'Date':14}{'Description':30}{'Amount':>12}{'Balance':>14}"
    pages = ["\n".join([header, *rows[at : at + ROWS_ON_A_PAGE]]) for at in range(0, count, ROWS_ON_A_PAGE)]
    return typed(f"Opening balance  9,000.00\nClosing balance  {balance / 100:,.2f}\n\n{pages[0]}", *pages[1:])


def seconds(count: int) -> float:
    result, start = statement(count), process_time()
    data = fill_builtin(result, "bank_statement", None).data
    if len(data["transactions"]) != count:
        sys.exit(f"Only {len(data['transactions'])} of {count} transactions were found.")
    return process_time() - start


if __name__ == "__main__":
    seconds(100)
    print(f"10,000 rows against 1,000: {seconds(10_000) / seconds(1000):.1f}")
    print(f"filling against reading: {against_reading(Path(sys.argv[1])):.3f}")
