"""OCR runs its costly networks only where they are needed, and no figure rests on a draft alone."""

import random
from contextlib import closing
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pymupdf
import pytest

from layout.page.ink import to_grey
from layout.page.line_ink import crop_line_ink
from layout.page.text_lines import TextLine
from tests.support.cameras import pixels_of, saved
from tests.support.documents import rendered_page
from tests.support.model_server import Refuse
from workers.engines.profiles import PROFILES
from workers.engines.server import ServerEngine
from workers.pipeline.pages import read_file_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.ocr import cascade, missed, networks
from workers.render.ocr import page as ocr_page
from workers.render.ocr.drafts import check_draft
from workers.render.ocr.words import read_line
from workers.render.source import identify

PROSE = "Payment for the goods that were delivered last month"
CHARGE = f"{PROSE} comes to 1,002.75 with carriage"


def image_of(*lines, height=40):
    document = pymupdf.open()
    page = document.new_page(width=440, height=height)
    for n, line in enumerate(lines):
        page.insert_text((16, 24 + 30 * n), line, fontsize=10)
    return pixels_of(document)


def read(text, drafts_figures=False):
    length = pymupdf.get_text_length(text, fontsize=10) * 200 / 72
    ink = crop_line_ink(TextLine(44 + length / 2, 59, length + 16, 38), to_grey(image_of(text)))
    return read_line(ink, 20, drafts_figures)


@pytest.fixture
def exact(monkeypatch):
    """The texts of the cascade's exact readings."""
    texts = []

    def recognise(crop, stretch, is_draft):
        chars = networks.recognise(crop, stretch, is_draft)
        texts.extend([] if is_draft else ["".join(char.text for char in chars if char.confidence > 0.5)])
        return chars

    monkeypatch.setattr(cascade, "recognise", recognise)
    return texts


@pytest.fixture
def wrong_drafts(monkeypatch):
    """Makes each draft sure that a 7 is a 1."""

    def recognise(crop, stretch, is_draft):
        chars = networks.recognise(crop, stretch, is_draft)
        return [char._replace(text="1") if is_draft and char.text == "7" else char for char in chars]

    monkeypatch.setattr(cascade, "recognise", recognise)


def test_plain_words_are_only_drafted_and_a_figure_is_read_exactly(exact):
    words = read(CHARGE)
    assert ([word.text for word in words], any(word.is_draft for word in words)) == (CHARGE.split(), False)
    assert "1,002.75" in " ".join(exact)
    assert len(" ".join(exact)) < len(CHARGE) / 3


def test_a_drafts_wrong_figure_is_not_kept(wrong_drafts):
    assert [word.text for word in read(CHARGE)] == CHARGE.split()


def test_for_a_model_a_certain_figure_stays_a_draft(exact):
    assert [word.text for word in read(CHARGE, drafts_figures=True) if word.is_draft] == ["1,002.75"]
    assert not any(map(str.isdigit, "".join(exact)))


class InThisProcess:
    def run(self, function, *args, stop):
        return function(*args)


def read_with(model, path):
    with closing(ServerEngine([model.url])) as engine:
        reader = Reader(engine, PROFILES["qwen"], max_retries=0, model_only=False)
        return read_file_page(InThisProcess(), identify(path), 1, reader)


@pytest.mark.parametrize(("amount", "doubts"), [("1,002.75", [["1,002.15", "1,002.75"]]), ("1,002.45", [])])
def test_a_drafted_figure_that_the_model_omits_is_read_exactly(wrong_drafts, serve, tmp_path, amount, doubts):
    path = saved(image_of(PROSE, f"Carriage comes to {amount}", height=80), tmp_path / "page.png")
    result = read_with(serve(lambda call: PROSE), path)
    assert "Carriage comes to 1,002." in " ".join(element.text for element in result.page.elements)
    assert [doubt.readings for doubt in result.doubts] == doubts


@pytest.mark.parametrize(("printed", "answered"), [("1,002.75", "1,002.75"), ("1,002.45", "1,002.95")])
def test_a_draft_overrules_the_model_only_if_an_exact_reading_agrees(wrong_drafts, serve, tmp_path, printed, answered):
    path = saved(image_of(PROSE, f"Carriage comes to {printed}", height=80), tmp_path / "page.png")
    last = read_with(serve(lambda call: f"{PROSE}\n\nCarriage comes to {answered}"), path).page.elements[-1]
    assert (last.text, last.check) == (f"Carriage comes to {printed}", "disputed")


def test_a_stamps_drafted_figure_is_checked_though_the_model_fails(wrong_drafts, serve, tmp_path, monkeypatch):
    def model(call):
        raise Refuse(400, "no images here")

    path = saved(image_of(PROSE, "Carriage comes to 1,002.75", height=80), tmp_path / "page.png")
    rendered = jobs.render(identify(path), 1, drafts_figures=True)
    words = tuple(replace(word, overlay=True, mark=True) if word.is_draft else word for word in rendered.words)
    monkeypatch.setattr(jobs, "render", lambda *_: replace(rendered, words=words))
    assert [doubt.readings for doubt in read_with(serve(model), path).doubts] == [["1,002.15", "1,002.75"]]


@pytest.mark.parametrize(
    ("printed", "draft", "unsure"),
    [
        ("-412.50", "412.50", True),
        ("(412.50)", "412.50", True),
        ("412.50", "41250", True),
        ("412,500", "412.500", True),
        ("41250", "412.50", False),
        ("-412.50", "-412.50", False),
    ],
)
def test_a_draft_that_lost_a_sign_or_a_separator_is_unsure(printed, draft, unsure):
    (word,) = read(printed)
    assert check_draft(replace(word, text=draft, is_draft=True), to_grey(image_of(printed)), 20).unsure == unsure


@pytest.mark.parametrize(("signs", "is_read"), [("2345789", True), (None, False)])
def test_a_crowd_of_lone_digits_is_read_and_a_crowd_of_specks_is_only_sampled(monkeypatch, tmp_path, signs, is_read):
    chance, document, calls = random.Random(29), pymupdf.open(), []
    sheet = document.new_page()
    sheet.insert_text((60, 60), "The plan of the garden, as it was drawn for the council in the spring", fontsize=10)
    picture = np.full((450, 450), 255, np.uint8)
    for x, y in product(range(10, 440, 44), range(30, 450, 44)):
        if signs:
            cv2.putText(picture, chance.choice(signs), (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.8, 0, 2)
        else:
            corners = [(x + chance.randint(0, 18), y - chance.randint(0, 22)) for _ in range(9)]
            cv2.polylines(picture, [np.array(corners)], False, 0, 1)
    sheet.insert_image((60, 100, 222, 262), stream=cv2.imencode(".png", picture)[1].tobytes())
    sure_words = missed._sure_words
    monkeypatch.setattr(missed, "_sure_words", lambda *given: calls.append(sure_words(*given)) or calls[-1])
    monkeypatch.setattr(ocr_page, "detect_lines", lambda *_: [])
    rendered_page(document, tmp_path)
    assert sum(map(bool, calls)) > 90 if is_read else 10 < len(calls) < 40
