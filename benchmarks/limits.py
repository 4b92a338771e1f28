"""Past a limit, how soon `whiteout parse` refuses under a 2 GB cap; and below them, what ten times the input costs.

python -m benchmarks.limits

A refusal is timed against `whiteout --help`. Each is the quickest of three runs.
"""

import io
import json
import re
import resource
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pymupdf
from PIL import Image

from benchmarks.replay import render
from layout.answers.dialects.answer import Answer
from layout.answers.dialects.markdown import MarkdownParser
from layout.answers.images.pieces import crop_piece
from layout.answers.images.tiles import tiles
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.recording import record_answer
from layout.page.rendered import RenderedPage
from layout.result import EngineInfo, File, Region
from layout.structure.assemble import assemble
from layout.structure.report.page import page_result
from tests.support.answers import ledger_of, merged, natively
from tests.support.inbox import mail, saved, workbook
from tests.support.running import WHITEOUT
from tests.support.simulated_qwen import table_html
from tests.support.zips import zipped

SHEET = "xl/worksheets/sheet1.xml"
CAP = 2 * 1024**3  # bytes of data, for each process


def too_large(folder: Path) -> Iterator[tuple[str, list[Path | str]]]:
    (folder / "empty.pdf").touch()
    yield "an empty file", [folder / "empty.pdf"]
    document = pymupdf.open()
    for _ in range(5001):
        document.new_page()
    document.save(folder / "long.pdf")
    yield "5,001 pages", [folder / "long.pdf"]
    Image.new("1", (30_000, 30_000)).save(folder / "vast.png")
    yield "900 megapixels", [folder / "vast.png"]
    page = pymupdf.open().new_page(width=14_400, height=14_400)
    for line in range(40):
        page.insert_text((50, 50 + 300 * line), "Small print across a very large sheet " * 20, fontsize=10)
    page.parent.save(folder / "wide.pdf")
    yield "small type on 200 by 200 inches", [folder / "wide.pdf"]
    with zipfile.ZipFile(folder / "many.zip", "w") as archive:
        for number in range(60_000):
            archive.writestr(f"{number}.pdf", "%PDF-")
    yield "a zip of 60,000 files", [folder / "many.zip"]
    with (
        zipfile.ZipFile(folder / "swells.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.pdf", "w", force_zip64=True) as entry,
    ):
        entry.writelines([b"%PDF-", *[bytes(2**20)] * 5000])
    yield "a zip that swells to 5 GB", [folder / "swells.zip"]
    for name, (file, content) in bad_inbox().items():
        (folder / file).write_bytes(content)
        yield name, [folder / file]
    (folder / "deep.json").write_text('{"type": "array", "items": ' * 3000 + "{}" + "}" * 3000)
    yield "a schema 3,000 deep", [folder / "long.pdf", "--schema", folder / "deep.json"]


def bad_inbox() -> dict[str, tuple[str, bytes]]:
    def sheet_of(rows: int) -> bytes:
        with zipfile.ZipFile(io.BytesIO(saved(workbook(A=[[1]])))) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        cells = b"".join(b'<row r="%d"><c r="A%d"><v>%d</v></c></row>' % (n, n, n) for n in range(1, rows + 1))
        parts[SHEET] = re.sub(rb"<row.*</row>", cells, parts[SHEET])
        return zipped(parts, method=zipfile.ZIP_DEFLATED)

    laughs = b"".join(b'<!ENTITY e%d "%s">' % (n + 1, b"&e%d;" % n * 10) for n in range(9))
    locked = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "encryption-data"}
    return {
        "a mail inside a mail": ("nested.eml", bytes(mail({"a.eml": mail()}))),
        "an attachment of 100 MB": ("huge.eml", bytes(mail({"a.pdf": bytes(100 << 20)}))),
        "a mail of 3 million lines": ("lines.eml", bytes(mail()) + b"\n" * 3_000_000),
        "XML with entities": ("laughs.xml", b'<!DOCTYPE a [<!ENTITY e0 "ha">%s]><Invoice>&e9;</Invoice>' % laughs),
        "a locked workbook": ("locked.ods", zipped(locked)),
        "a sheet of a million rows": ("million.xlsx", sheet_of(1_000_000)),
        "a sheet of 200,001 cells": ("long.xlsx", sheet_of(200_001)),
    }


def quickest(*arguments: Path | str) -> tuple[float, str]:
    def once() -> tuple[float, str]:
        start, cap = time.monotonic(), partial(resource.setrlimit, resource.RLIMIT_DATA, (CAP, CAP))
        told = subprocess.run([WHITEOUT, *arguments], capture_output=True, text=True, preexec_fn=cap).stderr
        return time.monotonic() - start, told.partition("\n")[0]

    return min(once() for _ in range(3))


def ledger_page(path: Path, count: int, ruled: bool) -> list[list[str]]:
    rows = [["Item", "Code", "Amount"], *([f"Entry {n}", f"K{n % 7}", f"{1000 + 7 * n}.50"] for n in range(count - 1))]
    page = pymupdf.open().new_page(width=500, height=14 * count + 20)
    shape = page.new_shape()
    for n, row in enumerate(rows):
        for col, text in enumerate(row):
            shape.insert_text((34 + 150 * col, 20 + 14 * n), text, fontsize=9)
            if ruled:
                shape.draw_rect((30 + 150 * col, 10 + 14 * n, 180 + 150 * col, 24 + 14 * n))
    shape.finish(width=0.6)
    shape.commit()
    page.parent.save(path)
    return rows


def in_tiles(rendered: RenderedPage, rows: list[list[str]]) -> None:
    ledger = Ledger(rendered)
    for tile in tiles(rendered):
        answer, texts = Answer(), {word.text for word in tile.words}
        for event in MarkdownParser().push(table_html([row for row in rows if row[2] in texts])):
            answer.add(event)
        record_answer(ledger, answer.blocks, crop_piece(rendered.image, *tile))
    assert page_result(ledger, 1, [], "not_read").page.status == "clean"


def growing(folder: Path, size: int) -> Iterator[tuple[str, Callable[[], object]]]:
    for name, ruled in (("ruled", True), ("unruled", False)):
        rows = ledger_page(path := folder / f"{name}{size}.pdf", 50 * size, ruled)
        rendered = render(path)
        yield f"{name} rows: segmenting", partial(render, path)
        yield f"{name} rows: in native mode", partial(natively, path)
        yield f"{name} rows: matching and merging an answer", partial(in_tiles, rendered, rows)
    small = render(folder / "ruled1.pdf")
    yield "an answer's length", partial(merged, small, "<p>Entry 1 is not on this page at all</p>" * 50 * size)
    yield (
        "an answer's spans",
        partial(ledger_of, small, "<table>" + '<tr><td rowspan="999" colspan="999">K1' * 8 * size),
    )
    one = merged(small, table_html(ledger_page(folder / "one.pdf", 50, True)))
    parts = [one.model_copy(deep=True) for _ in range(100 * size)]
    for number, page in enumerate(parts, 1):
        page.page.number, page.tables[0].regions = number, [Region(page=number, bbox=one.tables[0].regions[0].bbox)]
        for cell in page.tables[0].cells:
            cell.page = number
    about = (
        File(name="", sha256="", page_count=len(parts)),
        EngineInfo(kind="native", model=None, version="", options={}),
    )
    yield "pages of one table", partial(assemble, *about, parts)


def cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(folder: Path) -> None:
    bare, _ = quickest("--help")
    for name, arguments in too_large(folder):
        seconds, said = quickest("parse", *arguments, "--mode", "native", "--force", "-o", folder / "out")
        print(
            f"{name:32} {seconds:.2f} s, {seconds / bare:.1f} times. {said.replace(str(folder), '')[:150]}", flush=True
        )
    small = {name: min(cpu(work), cpu(work)) for name, work in growing(folder, 1)}
    print(json.dumps({name: round(cpu(work) / small[name], 1) for name, work in growing(folder, 10)}, indent=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
