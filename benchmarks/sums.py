"""How often one wrong figure in a generated invoice or statement gets a `sum` doubt, and how often a right one does.

python -m benchmarks.sums OUT [--count N] [--seed S] [--kinds invoice,statement] [--true-grids] [--list]

Prints the documents twice into OUT, with a fault and with none, and reads them with `whiteout parse --mode native`.
With --true-grids the tables are the generator's own, which measures the arithmetic alone, and a third set has any one
figure of a sum changed by up to half. Documents and results that are in OUT already are used again.
"""

import argparse
import copy
import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.forms import parse
from layout.boxes import Box
from layout.result import Cell, Element, EngineInfo, File, Page, PageResult, Region, Result, Table
from layout.structure.assemble import assemble

Json = dict[str, Any]


def generate_documents(folder: Path, args: argparse.Namespace, faults: int) -> list[Path]:
    if not folder.exists():
        options = ["--count", args.count, "--seed", args.seed, "--kinds", args.kinds, "--faults", str(faults)]
        subprocess.run(
            [sys.executable, "-m", "benchmarks.generator", folder, *options], check=True, capture_output=True
        )
    return sorted(folder.glob("*.pdf"))


def result_from_truth(truth: Json) -> Result:
    """Returns a result made of the truth's own tables and blocks of fields, from the top down."""
    blocks = sorted(
        truth["tables"] + truth["field_blocks"],
        key=lambda block: (block["parts"][0]["page"], block["parts"][0]["bbox"][1]),
    )
    tables = []
    for block in blocks:
        rows = [[""] * block["columns"] for _ in block["row_roles"]]
        for cell in block["cells"]:
            rows[cell["row"]][cell["col"]] = cell["text"]
        cells = [Cell(**cell | {"value": None}, source="text_layer", check="unchecked") for cell in block["cells"]]
        fields = {"id": block["id"], "title": None, "header_rows": block["header_rows"], "needs_review": False}
        regions = [Region(**part) for part in block["parts"]]
        tables.append(Table(**fields, regions=regions, n_rows=len(rows), n_cols=len(rows[0]), rows=rows, cells=cells))
    elements = [Element(kind="table", bbox=table.regions[0].bbox, table_id=table.id) for table in tables]
    page = Page(number=1, width=1, height=1, unit="pt", status="clean", coverage=1, elements=elements)
    file, engine = File(name="", sha256="", page_count=1), EngineInfo(kind="native", model=None, version="", options={})
    return assemble(file, engine, [PageResult(page=page, tables=tables)], stitch=False)


def cell_at(truth: Json, name: list[Any]) -> Json:
    block = next(block for block in truth["tables"] + truth["field_blocks"] if block["id"] == name[0])
    return next(cell for cell in block["cells"] if [cell["row"], cell["col"]] == name[1:])


def with_any_change(truth: Json, seed: str) -> Json:
    """Returns the truth with one amount of a sum, a term or the result, changed by up to half."""
    truth, rng = copy.deepcopy(truth), random.Random(seed)
    names = [name for relation in truth["sums"] for name in (relation["cell"], *relation["of"], *relation["minus"])]
    amounts = [name for name in names if re.search(r"\d[.,]\d\d(?!\d| ?%)", cell_at(truth, name)["text"])]
    if amounts:
        cell = cell_at(truth, name := rng.choice(amounts))
        old = re.sub(r"\D", "", cell["text"])
        low, high = (
            max(10 ** (len(old) - 1) * (old[0] != "0"), int(old) // 2),
            min(10 ** len(old) - 1, int(old) * 3 // 2 + 1),
        )
        digits = iter(f"{rng.choice([n for n in rng.sample(range(low, high + 1), 2) if n != int(old)]):0{len(old)}}")
        cell["text"], truth["fault"] = re.sub(r"\d", lambda _: next(digits), cell["text"]), {"cell": name}
    return truth


def is_caught(truth: Json, result: Result) -> bool:
    """Returns whether a `sum` doubt is on the wrong figure's row, or on a figure that is worked out from it."""
    wrong = truth["fault"]["cell"]
    names = [wrong, *(relation["cell"] for relation in truth["sums"] if wrong in relation["of"] + relation["minus"])]
    for cell in (cell_at(truth, name) for name in names):
        box = Box(*cell["bbox"])
        doubts = (Box(*doubt.bbox) for doubt in result.doubts if doubt.kind == "sum" and doubt.page == cell["page"])
        if any(box.y0 <= doubt.cy <= box.y1 for doubt in doubts):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", default="200")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--kinds", default="invoice,statement")
    parser.add_argument("--true-grids", action="store_true")
    parser.add_argument("--list", action="store_true", help="name each miss and each false alarm")
    args = parser.parse_args()
    for name, faults in {"one digit": 1, "unchanged": 0, **({"any change": 0} if args.true_grids else {})}.items():
        files, results = generate_documents(args.out / f"faults-{faults}", args, faults), args.out / f"results-{faults}"
        if not args.true_grids:
            parse(files, results, ["--mode", "native"])
        flagged, tried = Counter[str](), Counter[str]()
        for file in files:
            truth = json.loads(file.with_suffix(".truth.json").read_bytes())
            truth = with_any_change(truth, file.stem) if name == "any change" else truth
            if name != "unchanged" and not truth["fault"]:
                continue
            result = (
                result_from_truth(truth)
                if args.true_grids
                else Result.model_validate_json((results / f"{file.stem}.json").read_bytes())
            )
            details = [doubt.detail for doubt in result.doubts if doubt.kind == "sum"]
            is_flagged = is_caught(truth, result) if truth["fault"] else bool(details)
            tried[truth["kind"]] += 1
            flagged[truth["kind"]] += is_flagged
            if args.list and is_flagged != bool(truth["fault"]):
                print(f"  {file.stem} {truth['fault'] or ''} {details}")
        kinds = ", ".join(f"{kind} {flagged[kind]} of {count}" for kind, count in tried.items())
        print(f"{name:10} {flagged.total() / tried.total():6.1%} have a doubt: {kinds}", flush=True)


if __name__ == "__main__":
    main()
