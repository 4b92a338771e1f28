import io
import struct
import tracemalloc
import unicodedata
import zipfile
import zlib
from pathlib import Path

import pytest

from layout.errors import RefusedFile, TooLarge
from tests.support.zips import zipped
from workers.containers.zips import MOST_ENTRIES, MOST_FILES
from workers.jobs.archives import Upload, unpack


def members(*zips, most=1 << 20):
    return unpack([Upload("all.zip", io.BytesIO(content)) for content in zips], most, "the limit")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp437", ["reçu été.pdf"]), ("cp850", ["Übersicht/Größe März.pdf", "São João nº 1.pdf"]),
        ("cp866", ["Счёт №5.pdf", "акт.pdf"]), ("cp866", ["ИП/отчет.pdf"]), ("cp932", ["請求書/表.pdf"]),
        ("cp932", ["みつもり.pdf"]), ("gbk", ["发票.pdf"]), ("gbk", ["财务报表/一月.pdf"]),
        ("cp949", ["세금계산서.pdf"]),
        ("cp950", ["發票資料.pdf"]), ("utf-8", ["reçu.pdf", "請求書.pdf"]), (None, ["חשבונית.pdf"]),
    ],
)  # fmt: skip
def test_names_come_out_as_their_owner_saw_them(encoding, names):
    windows = {name.replace("/", "\\"): b"" for name in names}
    assert [file.name for file in members(zipped(windows, encoding))] == names


def test_a_name_in_the_unicode_field_wins_over_its_code_page():
    name = "Łódź.pdf"
    field = struct.pack("<HHBL", 0x7075, 5 + len(name.encode()), 1, zlib.crc32(name.encode("cp852"))) + name.encode()
    assert [file.name for file in members(zipped({name: b""}, "cp852", field))] == [name]


def test_what_macos_and_windows_add_is_left_out():
    litter = ["a/", "__MACOSX/a/._é.pdf", "a/.DS_Store", "a/Icon\r", "a\\Thumbs.db", "desktop.ini", "a/~$b.docx", "b\\"]
    names = [unicodedata.normalize("NFD", "a/é.pdf"), *litter]
    assert [file.name for file in members(zipped(dict.fromkeys(names, b""), "utf-8"))] == ["a/é.pdf"]


@pytest.mark.parametrize(
    ("content", "says"),
    [(zipped({"a.pdf": b"%PDF-"})[:-30], "cut off"), (zipped({}), "no files"), (zipped({".DS_Store": b""}), "no files"),
     (zipped({"a.pdf": b"%PDF-"}, method=zipfile.ZIP_BZIP2), "Deflate")],
    ids=["cut off", "empty", "litter", "bzip2"],
)  # fmt: skip
def test_a_zip_that_gives_nothing_says_why(content, says):
    (file,) = members(content)
    with pytest.raises(RefusedFile, match=says):
        file.save(Path("file"))


def test_an_entry_that_understates_its_size_is_not_unpacked_past_it():
    honest = zipped({"a.pdf": bytes(1 << 22)}, method=zipfile.ZIP_DEFLATED)
    (file,) = members(honest.replace(struct.pack("<L", 1 << 22), struct.pack("<L", 100)))
    with pytest.raises(RefusedFile, match="damaged"):
        file.save(Path("file"))
    assert Path("file").stat().st_size <= 100


def test_the_limits_hold_for_all_the_zips_of_a_batch_together():
    half = zipped({str(number): b"" for number in range(MOST_FILES // 2)})
    assert len(members(half, half)) == MOST_FILES
    with pytest.raises(TooLarge, match="takes 10000 files"):
        members(half, half, zipped({"a": b""}))
    with pytest.raises(TooLarge, match="more than the limit"):
        members(*[zipped({"a": bytes(600)})] * 2, most=1000)


@pytest.mark.parametrize("count", [MOST_ENTRIES + 1, 500_000])
def test_a_huge_list_of_entries_is_refused_unparsed(count):
    one = zipped({"a": b""})
    start, end = one.index(b"PK\1\2"), one.index(b"PK\5\6")
    listing = one[start:end] * count
    content = one[:start] + listing + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(listing), start, 0)
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge, match="entries"):
            members(content)
        assert tracemalloc.get_traced_memory()[1] < 3_000_000
    finally:
        tracemalloc.stop()
