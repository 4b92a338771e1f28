"""The real granite-docling, on two small images."""

from contextlib import closing

import pytest
from PIL import Image

from layout.errors import ModelUnavailable
from tests.support.documents import Layout, Table, draw, rendered_page, scan
from workers.config.settings import Settings
from workers.engines.base import Request
from workers.engines.choose import open_engine
from workers.engines.profiles import PROFILES
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader

pytestmark = pytest.mark.model

ROWS = [["Item", "Count", "Price"], ["Night train", "2", "184.20"], ["", "", ""], ["Harbour inn", "", "310.75"]]


@pytest.fixture(scope="module")
def engine():
    with closing(open_engine(Settings(vlm_url="embedded", model=None, _env_file=None))) as engine:
        yield engine


def test_the_real_model_reads_a_small_scanned_table_whole(engine, tmp_path):
    document = scan(draw(Layout([Table("Travel expenses", ROWS)])), degrees=0.5)
    document[0].set_cropbox((0, 0, 612, 300))
    result = read_page(rendered_page(document, tmp_path), 1, Reader(engine, PROFILES["doctags"], page_seconds=900))
    assert result.page.status in ("clean", "recovered")
    assert [(table.title, table.rows) for table in result.tables] == [("Travel expenses", ROWS)]


def test_the_token_cap_and_the_deadline_end_an_answer(engine):
    blank, prompt = Image.new("RGB", (800, 200), "white"), PROFILES["doctags"].table_prompt
    assert [(c.tokens, c.finish) for c in engine.stream(Request(blank, prompt, 2, 900))][-1] == (2, "length")
    assert [(c.tokens, c.finish) for c in engine.stream(Request(blank, prompt, 2, 0))] == [(0, "timeout")]


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match="has no config"):
        open_engine(Settings(model=str(tmp_path)))


def test_a_damaged_model_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("config.json", "preprocessor_config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(ModelUnavailable, match="Cannot load"):
        open_engine(Settings(model=str(tmp_path)))
