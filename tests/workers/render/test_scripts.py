"""Scans in the scripts that PP-OCR lacks, with the real Tesseract and without it."""

# ruff: noqa: RUF001

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymupdf
import pytest

from layout.errors import BadOption
from layout.exports.presentation import page_warning
from service.api.fields import fields_of
from service.cli.doctor import doctor
from service.cli.reruns import still_stands
from tests.support.answers import natively, prose_of
from tests.support.cameras import pixels_of, saved
from tests.support.documents import save, scan
from whiteout.options import serialise_options
from workers.config.ocr_languages import check_installed_languages, installed_languages
from workers.config.options import Options
from workers.render import jobs
from workers.render.source import identify

pytestmark = pytest.mark.slow

TEXTS = {
    "rus": ["Монитор Samsung и кабель", "Всего к оплате 450.75 за 2024г."],
    "ell": ["Η πληρωμή γίνεται εντός", "Σύνολο τιμολογίου 450.75"],
    "vie": ["Tên người mua hàng", "Tổng cộng tiền 450.75"],
    "kor": ["합계 금액을 지불하십시오", "영수증 450.75 합계 1,530원"],
    "ara": ["يجب دفع المبلغ خلال", "المجموع الكلي 450.75 ريال"],
    "hin": ["कुल राशि का भुगतान करें", "चावल और टमाटर 450.75"],
}


def page_of(lines):
    document = pymupdf.open()
    page = document.new_page(width=190, height=30 + 16 * len(lines))
    for n, line in enumerate(lines):
        html = f"<div dir={'rtl' if line in TEXTS['ara'] else 'ltr'}>{line}</div>"
        page.insert_htmlbox((12, 12 + 16 * n, 180, 32 + 16 * n), html, css="* {font: 10px sans-serif}")
    return document


def scan_of(lines, folder):
    return save(scan(page_of(lines)), folder / "page.pdf")


def words_of(path, *languages):
    return jobs.render(replace(identify(path), ocr_languages=languages), 1).words


@pytest.fixture(scope="module")
def tesseract():
    """Gives the folder of Tesseract's language files."""
    if missing := TEXTS.keys() - installed_languages():
        pytest.skip(f"Tesseract lacks {', '.join(missing)}")
    return Path(subprocess.check_output(["tesseract", "--list-langs"], text=True).split('"')[1])


@pytest.mark.parametrize("code", TEXTS)
def test_a_script_is_flagged_until_its_language_is_installed_and_then_is_read(tmp_path, monkeypatch, tesseract, code):
    path = scan_of(TEXTS[code], tmp_path)
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    flagged = natively(path)
    assert still_stands(flagged, flagged.file.sha256, {})
    assert f"tesseract-ocr-{code}" in page_warning(flagged.pages[0])
    given = {word.strip(".") for word in " ".join(prose_of(flagged)).split()}
    assert given <= {*" ".join(TEXTS[code]).split(), "2024", "1,530"}
    (tmp_path / f"{code}.traineddata").symlink_to(tesseract / f"{code}.traineddata")
    assert not still_stands(flagged, flagged.file.sha256, {})
    result = natively(path)
    assert (" ".join(prose_of(result)), result.review.needed) == (" ".join(TEXTS[code]), False)


def test_a_script_that_no_installed_language_fits_gives_only_its_figures(tmp_path, tesseract):
    result = natively(scan_of(["გადახდა ხდება დღის განმავლობაში", "450.75"], tmp_path))
    assert (prose_of(result), result.status) == (["450.75"], "partial")
    assert "Install tesseract-ocr" in result.pages[0].unread[0].detail


def test_a_page_on_its_side_with_two_scripts_is_read(tmp_path, tesseract):
    lines = ["Наименование товара и услуги", "Всего к оплате за товары", "Сумма налога", TEXTS["kor"][0]]
    path = saved(np.rot90(pixels_of(page_of(lines))), tmp_path / "page.png")
    assert [word.text for word in words_of(path)] == " ".join(lines).split()


def test_digits_that_pp_ocr_lacks_are_in_doubt(tmp_path, tesseract):
    words = words_of(scan_of(["भुगतान दिनांक मार्च २०२४"], tmp_path), "hin")
    assert [word.text for word in words if word.unsure] == ["२०२४"]


def test_a_language_that_is_asked_for_reads_letters_that_look_latin(tmp_path, tesseract):
    assert [word.text for word in words_of(scan_of(["ЗАО РОСА"], tmp_path), "rus")] == ["ЗАО", "РОСА"]


def test_latin_and_japanese_start_no_program(tmp_path, monkeypatch):
    lines = ["Résumé für Müller, señor Dvořák", "請求書の合計金額 450.75"]
    monkeypatch.setattr(subprocess, "Popen", None)
    assert "".join(word.text for word in words_of(scan_of(lines, tmp_path))) == "".join("".join(lines).split())


def test_the_option_is_the_same_in_python_and_in_a_job():
    sent = serialise_options({"ocr_languages": ["RUS", " kor", "chi_sim"]})
    assert Options(**fields_of(sent.items()).options).shown["ocr_languages"] == "rus,kor,chi_sim"
    assert "ocr_languages" not in Options().shown


@pytest.mark.parametrize("codes", ["russian", "ru", "", "rus,", "../rus", "osd", "qqq"])
def test_a_bad_code_is_refused(codes):
    with pytest.raises(BadOption, match="--ocr-languages must be"):
        Options(ocr_languages=codes)


def test_the_doctor_lists_the_languages_and_what_is_missing(tmp_path, monkeypatch, capsys, tesseract):
    doctor({"data_dir": tmp_path})
    assert set(TEXTS) <= set(re.split(r"[ ,.]+", capsys.readouterr().out))
    monkeypatch.setenv("PATH", "")
    doctor({"data_dir": tmp_path})
    assert "tesseract-ocr-rus (Russian)" in capsys.readouterr().out
    with pytest.raises(BadOption, match=r"package: tesseract-ocr-srp\.$"):
        check_installed_languages(["eng", "srp"])


def test_a_stray_point_is_in_doubt_on_a_line_that_tesseract_reads_too(tmp_path, tesseract):
    amounts = ["3,846", "7,739", "2,870", "3.545"]
    image = pixels_of(page_of([f"Всего к оплате {amount}" for amount in amounts]))
    words = words_of(saved(image, tmp_path / "page.png"), "rus")
    assert {word.text: word.unsure for word in words if word.text in amounts} == {a: "." in a for a in amounts}
