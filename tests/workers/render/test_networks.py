"""The rewritten networks, and the layout model with its replaced parts, against the stock ones."""

import pickle
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
import pymupdf
import pytest

from layout.page.ink import grey_of
from tests.support.documents import Layout, Table, draw, save
from workers.render import rewrites, sessions
from workers.render.analyser import find_tables
from workers.render.ocr.networks import DETECTOR, RECOGNISER
from workers.render.sessions import open_session

ROWS = [["Date", "Payee", "Amount"], *([f"{n} May", f"Supplier {n}", f"{137 * n}.50"] for n in range(1, 7))]
PLACES = """
import pickle, sys, pymupdf
page = pymupdf.open(sys.argv[1])[0]
found = page.find_tables(union=True, refine=True)
tables = [[cell.bbox for row in table.placements for cell in row] for table in found]
groups = [(group["class_name"], group["group_bbox"]) for group in page.layout_information]
pickle.dump((tables, groups), open("stock", "wb"))
"""


def ocr_model(name):
    return Path(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))


def test_the_layout_model_finds_what_the_stock_one_finds(tmp_path):
    layout = Layout([Table(f"Payments, {rules}", ROWS, rules) for rules in ("grid", "rows", "none")], ["Paid in full."])
    path = save(draw(layout), tmp_path / "page.pdf")
    subprocess.run([sys.executable, "-c", PLACES, path], check=True)
    tables, groups = pickle.loads(Path("stock").read_bytes())
    found = find_tables(page := pymupdf.open(path)[0]).tables
    assert len(found) == len(tables) == 3
    for ours, stock in zip(found, tables, strict=True):
        np.testing.assert_allclose([cell.bbox for row in ours.placements for cell in row], stock, atol=0.5)
    assert [(group["class_name"], group["group_bbox"]) for group in page.layout_information] == groups


@pytest.mark.parametrize(("name", "height"), [(DETECTOR, 192), (RECOGNISER, 48)])
def test_a_rewritten_ocr_network_gives_what_the_stock_one_gives(five_table_page, name, height):
    word = five_table_page.words[0].box
    crop = grey_of(five_table_page.image)[int(word.cy) - 24 :, int(word.x0) - 16 :][:height, :320]
    levels = crop[None, None].astype(np.float32) / 127.5 - 1
    (stock,) = onnxruntime.InferenceSession(ocr_model(name)).run(None, {"x": levels.repeat(3, axis=1)})
    (ours,) = open_session(ocr_model(name)).run(None, {"x": levels})
    assert stock[..., 1:].max() > 0.9  # it sees text
    np.testing.assert_allclose(ours, stock, atol=1e-3)


@pytest.mark.parametrize(("make_folder", "times"), [(Path.mkdir, 1), (Path.touch, 2)])
def test_a_network_is_rewritten_once_or_else_wherever_it_is_needed(monkeypatch, tmp_path, make_folder, times):
    make_folder(tmp_path / "cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    calls, rewritten = [], rewrites.rewritten
    monkeypatch.setattr(rewrites, "rewritten", lambda path: calls.append(path) or rewritten(path))
    channels = [open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] for _ in range(2)]
    assert (channels, len(calls)) == ([1, 1], times)


def test_a_damaged_copy_is_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    open_session(ocr_model(DETECTOR))
    (kept,) = (tmp_path / "whiteout").iterdir()
    whole = kept.read_bytes()
    kept.write_bytes(whole[:100_000])
    assert open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] == 1
    assert kept.stat().st_size == len(whole)


def test_a_network_opens_with_no_home_and_no_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(sessions, "user_cache_path", lambda _: Path("~no-such-user").expanduser())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] == 1
