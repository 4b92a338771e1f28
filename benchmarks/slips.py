"""Right answers with slips put in: how many are caught, and how many right cells are doubted?

python -m benchmarks.slips ICDAR [--scan] [--seed N]

The answers are ICDAR 2013's true tables. In a tenth of the cells that hold a number, a digit is changed, a minus
sign is added or dropped, or a decimal point is moved. With --scan each page is first made a noisy, skewed JPEG.
"""

import argparse
import json
import random
import re
import tempfile
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict
from pathlib import Path

import pymupdf

from benchmarks.replay import first_pass, render
from benchmarks.true_answers import TOKEN, Grid, grid_of, written
from layout.page.rendered import RenderedPage
from layout.result import Cell
from tests.support.documents import scan
from workers.render import jobs
from workers.render.source import identify

SHARE = 0.1
NUMBER = re.compile(r"-?\d[\d,]*(\.\d+)?%?")


def slip(text: str, chance: random.Random) -> tuple[str, str]:
    """A kind of slip, and the text with it."""
    kind = chance.choice(["digit", "minus", *["point"] * ("." in text)])
    if kind == "minus":
        return kind, text[1:] if text[0] == "-" else f"-{text}"
    if kind == "point":
        whole, part = text.split(".")
        return kind, f"{whole}{part[0]}.{part[1:]}" if part[1:2].isdigit() else whole + part
    at = chance.choice([index for index, character in enumerate(text) if character.isdigit()])
    return kind, text[:at] + chance.choice("0123456789".replace(text[at], "")) + text[at + 1 :]


def with_slips(grid: Grid, chance: random.Random, slips: list[tuple[str, str, str]]) -> Grid:
    changed = {}
    for cell in sorted(set(grid.values())):
        if NUMBER.fullmatch(text := cell[4].strip()) and chance.random() < SHARE:
            kind, wrong = slip(text, chance)
            changed[cell] = (*cell[:4], wrong)
            slips.append((kind, text, wrong))
    return {place: changed.get(cell, cell) for place, cell in grid.items()}


def cells_of(rendered: RenderedPage, grids: list[Grid]) -> list[Cell]:
    answer = "".join(written(grid)[0] for grid in grids)
    result = first_pass(rendered, TOKEN.findall(answer), "qwen", model_only=False)
    return [cell for table in result.tables for cell in table.cells if cell.text]


def tally(rendered: RenderedPage, grids: list[Grid], chance: random.Random) -> Counter[str]:
    slips: list[tuple[str, str, str]] = []
    right, cells = cells_of(rendered, grids), cells_of(rendered, [with_slips(grid, chance, slips) for grid in grids])
    flagged = [f"{c.text} {c.model_text} {c.other_text}" for c in cells if c.check in ("corrected", "disputed")]
    counts = Counter(right=len(right), right_disputed=sum(cell.check == "disputed" for cell in right))
    for kind, _, wrong in slips:
        caught = next((text for text in flagged if wrong in text.split()), None)
        if caught:
            flagged.remove(caught)
        counts.update({"slips": 1, "caught": bool(caught), kind: 1, f"{kind}_caught": bool(caught)})
    return counts


def pages(folder: Path) -> list[tuple[Path, int, list[Grid]]]:
    found = defaultdict(list)
    for pdf in sorted(folder.glob("*.pdf")):
        for region in ET.parse(pdf.with_name(f"{pdf.stem}-str.xml")).iter("region"):
            found[pdf, int(region.attrib["page"])].append(grid_of(region))
    return [(*page, grids) for page, grids in found.items()]


def scanned(pdf: Path, number: int) -> RenderedPage:
    with tempfile.TemporaryDirectory() as folder, pymupdf.open(pdf) as document:
        document.select([number - 1])
        scan(document).save(Path(folder, "scan.pdf"))
        return jobs.render(identify(Path(folder, "scan.pdf")), 1, drafts_figures=True)


def summary(counts: Counter[str]) -> dict[str, object]:
    shares = {kind: round(counts[f"{kind}_caught"] / counts[kind], 3) for kind in ("digit", "minus", "point")}
    caught, doubted = counts["caught"] / counts["slips"], counts["right_disputed"] / counts["right"]
    return {
        "slips": counts["slips"],
        "caught": round(caught, 3),
        **shares,
        "right": counts["right"],
        "disputed": round(doubted, 4),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("icdar", type=Path)
    parser.add_argument("--scan", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    args, counts = parser.parse_args(), Counter[str]()
    for pdf, number, grids in pages(args.icdar):
        rendered = (scanned if args.scan else render)(pdf, number)
        counts += tally(rendered, grids, random.Random(f"{args.seed} {pdf.name} {number}"))
    print(json.dumps(summary(counts)))


if __name__ == "__main__":
    main()
