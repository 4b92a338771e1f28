import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image

from layout.exports.overlay import LOOPED, UNREAD
from layout.result import Result
from service.cli.terminal import show
from tests.support.documents import Layout, draw, five_tables, photograph, save
from tests.support.model_server import Refuse
from tests.support.pictures import illustrated, is_photo
from tests.support.programs import until
from tests.support.receipts import ROWS, receipts
from tests.support.running import WHITEOUT
from tests.support.simulated_qwen import SimulatedQwen, look
from tests.support.zips import zipped

NOTE = Layout(notes=["Paid in full, with thanks"])


def whiteout(*arguments):
    command = [Path(sys.executable).with_name("whiteout"), "parse", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert "Traceback" not in done.stderr
    return done


@pytest.fixture
def url(serve):
    return serve(lambda call: f"<p>{NOTE.notes[0]}</p>").url


@pytest.fixture
def note():
    return save(draw(NOTE), Path("note.pdf"))


def test_a_pipe_gets_one_line_of_json_for_each_file(url, note):
    photograph(draw(NOTE), 0).save("photo.png")
    done = whiteout(note, "photo.png", "--vlm-url", url, "--model-only")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, first["status"], second["status"]) == (0, "clean", "clean")
    assert first["file"] == {
        "name": "note.pdf",
        "sha256": hashlib.sha256(note.read_bytes()).hexdigest(),
        "page_count": 1,
    }
    assert first["review"] == {
        "needed": False,
        "unread_regions": 0,
        "disputed_cells": 0,
        "doubts": 0,
        "approved_at": None,
    }
    assert (first["engine"]["kind"], first["engine"]["options"]["model_only"]) == ("server", True)
    assert (first["pages"][0]["unit"], second["pages"][0]["unit"]) == ("pt", "px")


def test_a_page_that_is_not_whole_exits_3_and_the_overlay_shows_why(serve, capsys):
    layout = five_tables()
    server = serve(SimulatedQwen(layout, lambda call, number, whole: "loop" if number == 1 else None))
    path = save(draw(layout, draw(layout)), Path("[bold]claim.pdf"))
    options = "--format", "json,overlay", "--max-retries", 0, "--model-only", "--no-stitch"
    done = whiteout(path, "-o", "out", *options, "--vlm-url", server.url)
    result = Result.model_validate_json(Path("out/[bold]claim.json").read_bytes())
    assert (done.returncode, result.status, result.review.needed) == (3, "partial", True)
    assert [(table.id, table.regions[0].page) for table in result.tables] == [
        ("t1", 1),
        ("t2", 1),
        ("t3", 2),
        ("t4", 2),
    ]
    assert [element.table_id for element in result.pages[1].elements if element.table_id] == ["t3", "t4"]
    assert "To review: [bold]claim.pdf\nPages: 0 clean, 0 recovered, 2 partial, 0 failed." in done.stderr
    pixels = np.asarray(Image.open("out/[bold]claim.p2.overlay.png"))
    assert all((pixels == colour).all(axis=2).any() for colour in (LOOPED, UNREAD))
    show(result)
    shown = capsys.readouterr().out
    assert all(text in shown for text in ("[bold]claim.pdf", "131.25", "Not read"))


def test_one_bad_page_costs_no_other(serve):
    def model(call):
        if not look(call.image, NOTE.notes):
            raise Refuse(400, "cannot decode this image")
        return f"<p>{NOTE.notes[0]}</p>"

    path = save(draw(NOTE, draw(Layout(notes=["Something else entirely"]), draw(NOTE))), Path("three.pdf"))
    done = whiteout(path, "--vlm-url", serve(model).url)
    pages = json.loads(done.stdout)["pages"]
    assert (done.returncode, [page["status"] for page in pages]) == (3, ["clean", "failed", "clean"])
    assert pages[1]["error"]["code"] == "model_refused"


def test_a_model_that_refuses_every_page_is_a_failure(serve, note):
    def model(call):
        raise Refuse(400, "images are not supported")

    done = whiteout(note, save(draw(Layout()), "blank.pdf"), "--no-stitch", "--vlm-url", serve(model).url)
    assert done.returncode == 1
    assert "images are not supported" in done.stderr


def test_refused_files_get_a_line_each_and_the_rest_is_parsed(url, note):
    Path("in/sub").mkdir(parents=True)
    Path("in/sub/good.pdf").write_bytes(note.read_bytes())
    Path("in/empty.pdf").touch()
    Path("in/cut.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    Path("in/cut.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    Path("in/letter.pdf").write_text("Dear Sir")
    save(draw(NOTE), "in/locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open")
    done = whiteout("in", "absent.pdf", "-o", "out", "--vlm-url", url)
    lines = dict(line.split(": ", 2)[1:] for line in done.stderr.splitlines() if line.startswith("whiteout: "))
    causes = {"absent.pdf": "No such file", "in/empty.pdf": "empty", "in/cut.pdf": "damaged", "in/cut.png": "damaged"}
    causes |= {"in/letter.pdf": "not a PDF", "in/locked.pdf": "--password"}
    assert {name: cause in lines[name] for name, cause in causes.items()} == dict.fromkeys(lines, True)
    assert (done.returncode, list(Path("out").rglob("*.json"))) == (2, [Path("out/sub/good.json")])


def test_the_password_and_the_pages_are_used_and_the_password_is_not_returned(url):
    path = save(draw(NOTE, draw(NOTE)), "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    Path(".env").write_text(f"WHITEOUT_VLM_URL={url.removesuffix('/v1')}\n")
    done = whiteout(path, "--password", "sesame", "--pages", "2-")
    assert [page["number"] for page in json.loads(done.stdout)["pages"]] == [2]
    assert "sesame" not in done.stdout + done.stderr


def test_an_unreachable_model_is_one_line_and_exit_1(note):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = whiteout(note, "--vlm-url", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "Cannot reach the model server" in done.stderr


@pytest.mark.parametrize(
    "option",
    [("--max-retries", 4), ("--pages", "3-1"), ("--format", "pdf"), ("--format", "overlay"), ("--vlm-url", "gpu"),
     ("--dialect", "xml"), ("--concurrency", 0), ("--mode", "fast"), ("--format", "csv,md")],
)  # fmt: skip
def test_a_bad_option_is_one_line_that_names_it(note, option):
    done = whiteout(note, *option)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert option[0] in done.stderr


def test_a_rerun_reads_only_what_has_changed(model, clerk):
    Path("all.zip").write_bytes(zipped({"März\\a.pdf": receipts(0), "b.pdf": receipts(1)}, "cp850"))
    Path("c.pdf").write_bytes(receipts(2))

    def run(*more):
        clerk.calls.clear()
        done = whiteout("all.zip", "c.pdf", "-o", "out", "--vlm-url", model.url, "--max-retries", 0, *more)
        return sorted(set(clerk.numbers())), done.stderr.splitlines()[-2:]

    clerk.refused = {1: 400}
    assert run("--format", "csv")[0] == [0, 1, 2]
    clerk.refused = {}
    Path("c.pdf").write_bytes(receipts(3))
    summary = [
        "Files: 1 already done, 2 read. Tables: 3.",
        "Pages: 3 clean, 0 recovered, 0 partial, 0 failed. Results are in out.",
    ]
    assert run("--pages", "1-") == ([1, 3], summary)
    assert run("--format", "CSV", "--format", "md")[0] == []
    for stem in ("März/a", "b", "c"):
        assert Path(f"out/{stem}.csv").read_text("utf-8-sig") == "Item,Amount\nZeppelin,12.50\n"
        assert "| Zeppelin | 12.50 |" in Path(f"out/{stem}.md").read_text()
    assert run("--force")[0] == [0, 1, 3]


def test_ctrl_c_keeps_the_finished_files_and_a_rerun_goes_on(model, clerk):
    clerk.held = {0}
    for number, name in enumerate(["a.pdf", "b.pdf"]):
        Path(name).write_bytes(receipts(number))
    given = ["a.pdf", "b.pdf", "-o", "out", "--vlm-url", model.url]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits it as ignored
    running = subprocess.Popen([WHITEOUT, "parse", *given], stderr=subprocess.PIPE, text=True, preexec_fn=heed)
    until(lambda: Path("out/b.json").exists() and 0 in clerk.numbers())
    running.send_signal(signal.SIGINT)
    said = running.communicate(timeout=60)[1]
    assert (running.returncode, "were kept" in said, list(Path("out").iterdir())) == (130, True, [Path("out/b.json")])
    clerk.held = set()
    assert (whiteout(*given).returncode, sorted(clerk.numbers())) == (0, [0, 0, 1])


def test_a_plain_install_reads_in_native_mode_and_says_so(monkeypatch, tmp_path):
    Path("sitecustomize.py").write_text("import sys\nsys.modules['safetensors'] = None")  # as if it were not installed
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
    Path("a.pdf").write_bytes(receipts())
    done = whiteout("a.pdf")
    result = json.loads(done.stdout)
    assert (done.returncode, result["engine"]["kind"], result["tables"][0]["rows"]) == (0, "native", ROWS)
    assert "pages are read in native mode" in done.stderr
    asked = whiteout("a.pdf", "--mode", "auto")
    assert (asked.returncode, asked.stdout, "There is no model" in asked.stderr) == (1, "", True)


@pytest.mark.parametrize(("module", "library"), [("service.cli.main", "typer"), ("service.cli.parse", "numpy")])
def test_a_renderers_start_and_a_refusal_wait_for_no_library_that_they_do_not_need(module, library):
    assert (
        subprocess.run([sys.executable, "-c", f"import sys, {module}; sys.exit('{library}' in sys.modules)"]).returncode
        == 0
    )


def test_markdown_has_its_pictures_beside_it_and_a_rerun_replaces_a_lost_one_without_reading():
    Path("report.pdf").write_bytes(illustrated())
    whiteout(".", "--mode", "native", "-o", "out", "--format", "md")
    photo, markdown = Path("out/report.p1-1.picture.png"), Path("out/report.md").read_text("utf-8")
    assert (is_photo(photo.read_bytes()), f"![]({photo.name})" in markdown) == (True, True)
    photo.unlink()
    assert "1 already done" in whiteout(".", "--mode", "native", "-o", "out", "--format", "md").stderr
    assert (is_photo(photo.read_bytes()), len(list(Path("out").iterdir()))) == (True, 4)
