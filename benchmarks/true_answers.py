"""ICDAR 2013's true tables, streamed as answers in both dialects: none may be stopped.

python -m benchmarks.true_answers ICDAR OUT

The merged results go to OUT, where scoring them shows what merging does to a correct answer.
"""

import html
import json
import re
import sys
import xml.etree.ElementTree as ET
from collections import defaultdict
from pathlib import Path

from benchmarks.replay import first_pass, render
from layout.result import EngineInfo, File
from layout.structure.assemble import assemble
from layout.version import __version__
from workers.render import jobs
from workers.render.source import identify

TOKEN = re.compile(r"<(?:[felux]cel|nl)>|</| ?[A-Za-z]{1,6}|\s+|.", re.S)  # no coarser than either tokenizer

Grid = dict[tuple[int, int], tuple[int, int, int, int, str]]  # each place: its cell's corners and text


def grid_of(region: ET.Element) -> Grid:
    grid = {}
    for cell in region.iter("cell"):
        top, left = int(cell.attrib["start-row"]), int(cell.attrib["start-col"])
        bottom, right = int(cell.get("end-row", top)), int(cell.get("end-col", left))
        for place in ((row, col) for row in range(top, bottom + 1) for col in range(left, right + 1)):
            grid[place] = (top, left, bottom, right, cell.findtext("content") or "")
    return grid


def written(grid: Grid) -> tuple[str, str]:
    """The table as HTML, and as OTSL."""
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*grid, strict=True))
    as_html, as_otsl = "<table>", "<otsl>"
    for row in rows:
        as_html += "<tr>"
        for col in columns:
            top, left, bottom, right, text = grid.get((row, col), (row, col, row, col, ""))
            if (row, col) != (top, left):
                as_otsl += "<lcel>" if row == top else "<ucel>" if col == left else "<xcel>"
                continue
            spans = f' rowspan="{bottom - top + 1}" colspan="{right - left + 1}"' * ((top, left) != (bottom, right))
            as_html += f"<td{spans}>{html.escape(text)}</td>"
            as_otsl += f"<fcel>{text}" if text else "<ecel>"
        as_html, as_otsl = as_html + "</tr>", as_otsl + "<nl>"
    return as_html + "</table>", as_otsl + "</otsl>"


def main(folder: Path, out: Path) -> int:
    out.mkdir(parents=True, exist_ok=True)
    answers, stopped = 0, []
    for pdf in sorted(folder.glob("*.pdf")):
        pages = defaultdict(list)
        for region in ET.parse(pdf.with_name(f"{pdf.stem}-str.xml")).iter("region"):
            pages[int(region.attrib["page"])].append(written(grid_of(region)))
        parts = []
        for number, tables in pages.items():
            rendered, (as_html, as_otsl) = render(pdf, number), map("".join, zip(*tables, strict=True))
            results = [
                first_pass(rendered, TOKEN.findall(as_html), "qwen", number),
                first_pass(rendered, TOKEN.findall(as_otsl), "doctags", number),
            ]
            answers += len(results)
            stopped += [f"{pdf.stem} p{number}" for result in results if result.page.attempts[0].loop]
            parts.append(results[0])
        file = File(name=pdf.name, sha256=identify(pdf).sha256, page_count=len(jobs.page_sizes(identify(pdf))))
        engine = EngineInfo(kind="server", model="replay", version=__version__, options={})
        (out / f"{pdf.stem}.json").write_text(assemble(file, engine, parts).model_dump_json(), "utf-8")
    print(json.dumps({"answers": answers, "false_stops": stopped}))
    return bool(stopped)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
