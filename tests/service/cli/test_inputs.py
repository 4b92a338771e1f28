import os
import unicodedata
from pathlib import Path

import pytest

from service.cli.inputs import gather
from service.stems import safe_path, unique_stems
from tests.support.zips import zipped

PDF, RESULT = b"%PDF-1.7", b'{"schema_version": 1}'


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


@pytest.mark.parametrize(
    ("names", "stems"),
    [
        (["x.pdf", "x.pdf", "X.png", "y.v2.pdf"], ["x.pdf", "x.pdf-2", "X.png", "y.v2"]),
        (["A/x.pdf", "a/X.PDF", "x.pdf"], ["A/x.pdf", "a/X.PDF-2", "x"]),
        (["é.pdf", "e\u0301.pdf"], ["é.pdf", "e\u0301.pdf-2"]),
        (["a.pdf", "a.csv/b.pdf"], ["a-2", "a.csv/b"]),
        (["a/..pdf", "a/...pdf"], ["a/..pdf", "a/...pdf"]),
        (["a" + "x" * 250, "b" + "x" * 250], ["x" * 200, "x" * 200 + "-2"]),
    ],
)
def test_no_result_overwrites_another(names, stems):
    assert list(map(str, unique_stems(list(map(Path, names))))) == stems


@pytest.mark.parametrize(
    ("name", "path"),
    [("../../a.pdf", "a.pdf"), ("/etc/a", "etc/a"), ("C:\\..\\a", "C_/a"), (".. /a./b", "a/b"), ("..", "file"),
     ("aux/CON.pdf", "_aux/_CON.pdf"), ("contract\0.pdf", "contract_.pdf")],
)  # fmt: skip
def test_no_name_escapes_its_folder(name, path):
    assert safe_path(name) == Path(path)


def test_a_folders_files_are_judged_by_their_bytes():
    make({"in/scan001": PDF, "in/sub/a.dat": PDF, "in/cut.pdf": b"", "in/notes.txt": b"call Jo", "in/Thumbs.db": b"x"})
    make(
        {
            "in/.git/a.pdf": PDF,
            "in/out/a.json": RESULT,
            "in/out/a.p1.overlay.png": b"\x89PNG\r\n\x1a\n",
        }
    )
    make({"in/out/a.xlsx": zipped({"[Content_Types].xml": b""}), "empty/notes.txt": b""})
    os.mkfifo("in/pipe.pdf")
    with gather([Path("in"), Path("in/scan001"), Path("empty")], Path("in/out")) as inputs:
        assert [str(file.stem) for file in inputs.files] == ["cut", "scan001", "sub/a"]
        assert [shown for shown, _ in inputs.passed_over] == ["in/notes.txt", "in/pipe.pdf", "empty/notes.txt"]
        assert [shown for shown, _ in inputs.refused] == ["empty"]


def test_a_workbook_is_neither_overwritten_by_its_export_nor_taken_for_one():
    book = zipped({"[Content_Types].xml": b""})
    make({"in/a.xlsx": book, "in/a.xlsx.xlsx": book, "in/a.xlsx.json": RESULT})
    with gather([Path("in")], Path("in")) as inputs:
        assert ([str(file.stem) for file in inputs.files], inputs.passed_over) == (["a.xlsx"], [])


def test_a_zip_is_read_as_a_folder_is():
    inside = {unicodedata.normalize("NFD", "../März/a.pdf"): PDF + b"1", "März/A.PDF": PDF + b"2", ".DS_Store": b""}
    make({"all.zip": zipped(inside, "utf-8"), "in/may.bin": zipped({"b.pdf": PDF}), "in/cut.zip": b"PK\3\4"})
    with gather([Path("all.zip"), Path("in")]) as inputs:
        assert [(str(file.stem), file.path.read_bytes()) for file in inputs.files] == [
            ("März/a.pdf", PDF + b"1"),
            ("März/A.PDF-2", PDF + b"2"),
            ("may/b", PDF),
        ]
        assert inputs.refused == [("in/cut.zip", "The zip or Office file is damaged or cut off. Copy it again.")]
    assert not any(file.path.exists() for file in inputs.files)
