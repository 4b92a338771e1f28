"""Score the built-in schemas: python -m benchmarks.builtin_schemas CORPUS RESULTS

CORPUS has NAME.expect.json files, and RESULTS has NAME.json from `whiteout parse`. Each schema is filled afresh, from
the pages alone. Every third expectation by name is held out, and scored apart.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from layout.extraction.builtin.fill import filled
from layout.result import Result

STATEMENTS = ("statement", "bank statement", "card statement")
CENT = 0.005


def invoice_marks(result: Result, expected: dict[str, Any]) -> dict[str, str]:
    data, flagged = _filled(result, "receipt" if "receipt" in expected["kind"] else "invoice")
    marks = {}
    for name, wanted in expected["invoice"].items():
        got, is_flagged = data.get(name), f"/{name}" in flagged
        if got is None:
            marks[name] = "null"
        elif abs(got - wanted) < CENT if name == "total" else got == wanted:
            marks[name] = "right, flagged" if is_flagged else "right"
        else:
            marks[name] = "wrong, flagged" if is_flagged else "wrong, no flag"
    return marks


def statement_mark(result: Result) -> str:
    data, flagged = _filled(result, "bank_statement")
    opening, closing = data.get("opening_balance"), data.get("closing_balance")
    moved = sum(one["amount"] for one in data.get("transactions", []))
    if opening is not None and closing is not None and abs(opening + moved - closing) < CENT:
        return "adds up"
    return "flagged" if flagged or not data else "silent"


def _filled(result: Result, name: str) -> tuple[Any, set[str]]:
    extraction = filled(result, name, None).extraction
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
        marks = invoice_marks(result, expected) if is_invoice else {"transactions": statement_mark(result)}
        counts.setdefault((part, "invoice values" if is_invoice else "statements"), Counter()).update(marks.values())
        print(f"{name:28}", "; ".join(f"{key}: {mark}" for key, mark in marks.items()))
    for (part, what), marked in sorted(counts.items()):
        print(f"{part}, {marked.total()} {what}:", "; ".join(f"{n} {mark}" for mark, n in marked.most_common()))


if __name__ == "__main__":
    main()
