"""The rewritten networks against the stock ones."""

import tempfile
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from layout.page.ink import to_grey
from workers import cache
from workers.render import rewrites, sessions
from workers.render.ocr import networks
from workers.render.ocr.networks import DETECTOR, RECOGNISER
from workers.render.sessions import open_session


def ocr_model(name):
    return Path(distribution("rapidocr").locate_file(f"rapidocr/models/{name}"))


@pytest.mark.parametrize(("name", "height"), [(DETECTOR, 192), (RECOGNISER, 48)])
def test_a_rewritten_ocr_network_gives_what_the_stock_one_gives(five_table_page, name, height):
    word = five_table_page.words[0].box
    crop = to_grey(five_table_page.image)[int(word.cy) - 24 :, int(word.x0) - 16 :][:height, :320]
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
    monkeypatch.setattr(rewrites, "rewritten", lambda *given: calls.append(given) or rewritten(*given))
    channels = [open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] for _ in range(2)]
    assert (channels, len(calls)) == ([1, 1], times)


@pytest.fixture
def kept(monkeypatch, tmp_path):
    """The detector's copy, in a cache folder of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    open_session(ocr_model(DETECTOR))
    (copy,) = (tmp_path / "whiteout").iterdir()
    return copy


def is_rewritten_again(monkeypatch):
    calls, rewritten = [], rewrites.rewritten
    monkeypatch.setattr(rewrites, "rewritten", lambda *given: calls.append(given) or rewritten(*given))
    assert open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] == 1
    return bool(calls)


def zeroed(content):
    middle = len(content) // 2
    return content[:middle] + bytes(1 << 18) + content[middle + (1 << 18) :]


@pytest.mark.parametrize("damaged", [lambda content: content[:100_000], zeroed], ids=["cut short", "zeroed"])
def test_a_damaged_copy_is_made_again(kept, damaged, monkeypatch):
    kept.write_bytes(damaged(kept.read_bytes()))
    assert is_rewritten_again(monkeypatch)
    assert (len(list(kept.parent.iterdir())), is_rewritten_again(monkeypatch)) == (1, False)


def test_a_copy_that_others_could_have_changed_is_made_again_in_a_private_folder(kept, monkeypatch):
    for path in (kept, kept.parent):
        path.chmod(0o777)
    assert is_rewritten_again(monkeypatch)
    assert [path.stat().st_mode & 0o777 for path in (kept.parent, *kept.parent.iterdir())] == [0o700, 0o600]


def test_another_users_folder_is_neither_read_nor_written(kept, monkeypatch):
    written = kept.stat().st_mtime_ns
    monkeypatch.setattr("os.geteuid", lambda: kept.stat().st_uid + 1)
    assert is_rewritten_again(monkeypatch)
    assert [path.stat().st_mtime_ns for path in kept.parent.iterdir()] == [written]


def test_superseded_copies_are_removed_and_other_networks_stay(kept, monkeypatch):
    kept.rename(kept.with_name(f"{Path(DETECTOR).stem}-1.23.0-0badcafe.onnx"))
    (other := kept.with_name(f"{Path(RECOGNISER).stem}-00000000-00000000.onnx")).touch()
    assert is_rewritten_again(monkeypatch)
    assert [path.name[:27] for path in sorted(kept.parent.iterdir())] == [kept.name[:27], other.name[:27]]


def test_the_few_shapes_that_a_gpu_is_given_read_as_the_exact_ones_do(five_table_page, monkeypatch):
    grey, words = to_grey(five_table_page.image), five_table_page.words[:30]
    shapes, run = set(), networks._run
    monkeypatch.setattr(networks, "runs_on_gpu", lambda session: True)
    monkeypatch.setattr(networks, "_run", lambda name, line, *rest: shapes.add(line.shape) or run(name, line, *rest))
    lines = (networks.recognise(grey[word.box.grown(6, 6).pixels]) for word in words)
    assert ["".join(c.text for c in line if c.confidence > 0.5).strip() for line in lines] == [w.text for w in words]
    assert networks.text_map(grey[:300, :500]).shape == (300, 500)
    assert shapes - {(48, 128), (48, 256), (48, 512)} == {(512, 512)}


def test_a_gpu_build_loads_the_cuda_libraries_before_its_first_session(monkeypatch):
    steps = []
    monkeypatch.setattr(sessions, "_load_cuda", sessions._load_cuda.__wrapped__)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [sessions.CUDA])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: steps.append("libraries"))
    monkeypatch.setattr(sessions, "InferenceSession", lambda *_, providers, **__: steps.append(providers[0][0]))
    open_session(ocr_model(DETECTOR))
    assert steps == ["libraries", sessions.CUDA]


def test_a_network_opens_with_no_home_and_no_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: Path("~no-such-user").expanduser())
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert open_session(ocr_model(DETECTOR)).get_inputs()[0].shape[1] == 1
