"""Office files, e-invoices and mails as pages, and the confinement of LibreOffice."""

import datetime
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pymupdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from layout.errors import RefusedFile
from layout.result import EngineInfo, File
from layout.structure.assemble import assemble
from tests.support.inbox import mail, saved, slides, word_file, workbook
from tests.support.invoices import cii
from tests.support.programs import until
from tests.support.zips import zipped
from workers.render import jobs
from workers.render.convert import confinement, libreoffice
from workers.render.convert.sheet_tables import blocks_of
from workers.render.convert.tables import Cell, Table
from workers.render.source import identify

needs_libreoffice = pytest.mark.skipif(not libreoffice.find_program(), reason="LibreOffice is not installed")


def converted(content):
    Path("file").write_bytes(content)
    return jobs.convert(identify(Path("file")), Path.cwd(), 100)


def read(content):
    source = converted(content)
    pages = [jobs.read_natively(source, number + 1) for number in range(jobs.pdf_page_count(source))]
    engine = EngineInfo(kind="native", model=None, version="", options={})
    return assemble(File(name="", sha256="", page_count=len(pages)), engine, pages)


def edited(content, name, old, new):
    Path("edited").write_bytes(content)
    with zipfile.ZipFile("edited") as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    parts[name], count = re.subn(old, new, parts[name])
    assert count
    return zipped(parts)


@pytest.mark.slow
@needs_libreoffice
def test_a_workbook_keeps_its_tables_and_every_figure():
    head, day = ["Day", "Text", "Sum"], datetime.date(2024, 3, 4)
    long = [head, *([day, f"Entry {n}", n] for n in range(45)), [], ["Total", None, "=SUM(C2:C46)"]]
    wide = [[f"Column {n}" for n in range(14)], [1234567.25] * 14]
    book = workbook(Long=long, Sheet2=[head, ["=TODAY()", "Red", -1234], [day, "Rate", 1.234]], Wide=wide, Hidden=wide)
    book["Hidden"].sheet_state, book["Wide"].column_dimensions["A"].width = "hidden", 2
    for cell, code in {"A2": "mm-dd-yy", "A3": "mm-dd-yy", "C2": "#,##0;[Red]#,##0"}.items():
        book["Sheet2"][cell].number_format = code
    content = edited(saved(book), "xl/worksheets/sheet2.xml", rb"(TODAY\(\)</f>)<v ?(/|></v)>", rb"\1<v>45355</v>")
    result = read(content)
    assert [table.rows for table in result.tables] == [
        [head, *(["2024-03-04", f"Entry {n}", str(n)] for n in range(45)), ["Total", "", "990"]],
        [head, ["2024-03-04", "Red", "-1,234"], ["2024-03-04", "Rate", "1.234"]],
        [wide[0], ["1234567.25"] * 14],
    ]
    assert [cell.value for cell in result.tables[1].cells if cell.col == 2] == [None, -1234, 1.234]
    assert not result.review.needed


@pytest.mark.slow
@needs_libreoffice
def test_a_word_file_keeps_borderless_tables_and_its_saved_date():
    narrow = [[f"H{n}" for n in range(12)], ["1,234,567.89"] * 12]
    sparse = [["Name", "Note", "Sum"], ["Jo", "", "5"], ["", "Late", ""]]
    cut = [["Name", "Note", "Sum"], ["Al", " ".join(f"Line{n}." for n in range(110)), "7"], ["Bo", "Paid", "8"]]
    document = word_file(narrow, sparse, cut)
    field = f'<w:fldSimple {nsdecls("w")} w:instr=" DATE "><w:r><w:t>4 March 2021</w:t></w:r></w:fldSimple>'
    document.add_paragraph()._p.append(parse_xml(field))
    result = read(saved(document))
    assert [table.rows for table in result.tables] == [narrow, sparse, cut]
    assert result.pages[1].elements[-1].text == "4 March 2021"


@pytest.mark.slow
@needs_libreoffice
def test_a_table_that_runs_off_its_slide_is_read_whole():
    rows = [["Region", "Q1"], *([f"Area {n}", f"{n}.50"] for n in range(18))]
    assert [table.rows for table in read(saved(slides(rows))).tables] == [rows]


@pytest.mark.parametrize(
    ("sheet", "shapes"),
    [
        ("Title||/a|b|c/x|1|2//y|3|4/A note that has many words||", ["text", (3, 3), "text"]),
        ("a|b|c/x|1|2//d|e|f/y|3|4", [(2, 3), (2, 3)]),
        ("a|b||c|d/x|1||y|2/z|3|||", [(3, 2), (2, 2)]),
        ("a|b||c|d/x|1||2|3/z|4|||", [(3, 4)]),
    ],
    ids=["title, gap and note", "one under another", "side by side", "a spacer column"],
)
def test_a_sheet_is_divided_at_its_blanks(sheet, shapes):
    rows = [row.split("|") for row in sheet.split("/")]
    cells = [Cell(r, c, text, is_value=text.isdigit()) for r, row in enumerate(rows) for c, text in enumerate(row)]

    def shape(table):
        return table.cells[-1].row + 1, max(cell.col for cell in table.cells) + 1

    blocks = blocks_of([cell for cell in cells if cell.text])
    assert [shape(block) if isinstance(block, Table) else "text" for block in blocks] == shapes


def test_a_mail_s_body_is_drawn_whole_however_wide_and_long_its_tables():
    rows = "".join(f"<tr><td>Thing<td align=right>{n}.50" for n in range(70))
    source = converted(bytes(mail(html=f'<table><tr><td><table style="width: 900px">{rows}</table></table>')))
    (page,) = pymupdf.open(source.path)
    assert re.findall(r"Für März|\d+\.50", page.get_text()) == ["Für März", *(f"{n}.50" for n in range(70))]


@pytest.mark.parametrize(
    ("content", "code", "says"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "c">]><Invoice>&b;</Invoice>', "bad_einvoice", "document type"),
        (b"<notes/>", "bad_einvoice", "neither CII nor UBL"),
        (cii()[:-30], "bad_einvoice", "not well-formed"),
        (bytes(mail({"a.xml": cii(), "b.xml": cii()})), "unsupported_type", "2 documents"),
        (zipped({"mimetype": "a.spreadsheet", "META-INF/manifest.xml": "encryption-data"}), "file_locked", "password"),
        (b"\xd0\xcf\x11\xe0" + bytes(2000), "file_broken", "damaged"),
        (saved(workbook(A=[[1]])), "libreoffice_missing", "apt-get install"),
    ],
    ids=["entities", "no invoice", "cut XML", "two attachments", "locked", "damaged", "no LibreOffice"],
)
def test_a_refusal_says_what_is_wrong(content, code, says, monkeypatch):
    monkeypatch.setattr(libreoffice, "PROGRAMS", ())
    with pytest.raises(RefusedFile, match=says) as refusal:
        converted(content)
    assert refusal.value.code == code


def test_a_million_rows_are_refused_before_libreoffice_starts(monkeypatch):
    monkeypatch.setattr(libreoffice, "PROGRAMS", ())
    sheet = b'<row r="1"><c r="A1"><v>1</v></c></row>' * 1_000_000
    with pytest.raises(RefusedFile, match="37 MB of cells"):
        converted(zipped({"[Content_Types].xml": "", "xl/workbook.xml": "", "xl/worksheets/sheet1.xml": sheet}))


@pytest.mark.skipif(sys.platform != "linux", reason="The filter is Linux's")
def test_a_confined_program_has_no_network_and_ends_with_its_caller():
    program = "import os, socket, time\ntry: socket.socket()\nexcept PermissionError: print(os.getpid(), flush=True)"
    command = [sys.executable, confinement.__file__, "9", sys.executable, "-c", f"{program}; time.sleep(60)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        confined = psutil.Process(int(caller.stdout.readline()))
        assert confined.rlimit(psutil.RLIMIT_DATA)[1] <= confinement.MAX_MEMORY_BYTES
    until(lambda: not confined.is_running() or confined.status() == psutil.STATUS_ZOMBIE, 10, [psutil.NoSuchProcess])
