"""Score the built-in schemas: python -m benchmarks.builtin_schemas CORPUS RESULTS

CORPUS has NAME.expect.json files, and RESULTS has NAME.json from `whiteout parse`. Each schema is filled afresh, from
the pages alone. Every third expectation by name is held out, and scored apart.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from layout.extraction.builtin.fill import fill_builtin
from layout.result import Result

STATEMENTS = ("statement", "bank statement", "card statement")
HALF_CENT = 0.005


def grade_invoice(result: Result, expected: dict[str, Any]) -> dict[str, str]:
    data, flagged = _data_and_flagged(result, "receipt" if "receipt" in expected["kind"] else "invoice")
    grades = {}
    for name, wanted in expected["invoice"].items():
        got, is_flagged = data.get(name), f"/{name}" in flagged
        if got is None:
            grades[name] = "null"
        elif abs(got - wanted) < HALF_CENT if name == "total" else got == wanted:
            grades[name] = "right, flagged" if is_flagged else "right"
        else:
            grades[name] = "wrong, flagged" if is_flagged else "wrong, no flag"
    return grades


def grade_statement(result: Result) -> str:
    data, flagged = _data_and_flagged(result, "bank_statement")
    opening, closing = data.get("opening_balance"), data.get("closing_balance")
    moved = sum(transaction["amount"] for transaction in data.get("transactions", []))
    if opening is not None and closing is not None and abs(opening + moved - closing) < HALF_CENT:
        return "adds up"
    return "flagged" if flagged or not data else "silent"


def _data_and_flagged(result: Result, name: str) -> tuple[Any, set[str]]:
    extraction = fill_builtin(result, name, None).extraction
    assert extraction
    return extraction.data or {}, {flag.pointer for flag in extraction.flags}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--only", choices=("seen", "held out"))
    args = parser.parse_args()
    counts: dict[tuple[str, str], Counter[str]] = {}
    for index, path in enumerate(sorted(args.corpus.glob("*.expect.json"))):
        part, name = "held out" if index % 3 == 2 else "seen", path.name.removesuffix(".expect.json")
        expected = json.loads(path.read_text("utf-8"))
        is_invoice = "invoice" in expected
        if args.only not in (None, part) or not (is_invoice or expected["kind"] in STATEMENTS):
            continue
        result = Result.model_validate_json((args.results / f"{name}.json").read_bytes())
        grades = grade_invoice(result, expected) if is_invoice else {"transactions": grade_statement(result)}
        counts.setdefault((part, "invoice values" if is_invoice else "statements"), Counter()).update(grades.values())
        print(f"{name:28}", "; ".join(f"{key}: {grade}" for key, grade in grades.items()))
    for (part, what), counted in sorted(counts.items()):
        print(f"{part}, {counted.total()} {what}:", "; ".join(f"{n} {grade}" for grade, n in counted.most_common()))


if __name__ == "__main__":
    main()
