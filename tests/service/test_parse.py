import hashlib
import json
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image

from layout.exports.overlay import LOOPED, UNREAD
from layout.result import Result
from service.cli.inputs import gather
from service.cli.terminal import show
from tests.support.documents import Layout, draw, five_tables, photograph, save
from tests.support.model_server import Refuse
from tests.support.simulated_qwen import SimulatedQwen, look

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
    assert first["review"] == {"needed": False, "unread_regions": 0, "disputed_cells": 0}
    assert (first["engine"]["kind"], first["engine"]["options"]["model_only"]) == ("server", True)
    assert (first["pages"][0]["unit"], second["pages"][0]["unit"]) == ("pt", "px")


def test_a_page_that_is_not_whole_exits_3_and_the_overlay_shows_why(serve, capsys):
    layout = five_tables()
    server = serve(SimulatedQwen(layout, lambda call, number, whole: "loop" if number == 1 else None))
    path = save(draw(layout, draw(layout)), Path("[bold]claim.pdf"))
    done = whiteout(path, "-o", "out", "--format", "json,overlay", "--max-retries", 0, "--vlm-url", server.url)
    result = Result.model_validate_json(Path("out/[bold]claim.json").read_bytes())
    assert (done.returncode, result.status, result.review.needed) == (3, "partial", True)
    assert [(table.id, table.regions[0].page) for table in result.tables] == [
        ("t1", 1),
        ("t2", 1),
        ("t3", 2),
        ("t4", 2),
    ]
    assert [element.table_id for element in result.pages[1].elements if element.table_id] == ["t3", "t4"]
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
     ("--dialect", "xml"), ("--concurrency", 0), ("--mode", "fast")],
)  # fmt: skip
def test_a_bad_option_is_one_line_that_names_it(note, option):
    done = whiteout(note, *option)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert option[0] in done.stderr


def test_no_result_overwrites_another():
    names = gather([Path(name) for name in ("a/x.pdf", "b/x.pdf", "a/X.png", "y.v2.pdf", "y.v2.pdf")])
    assert list(map(str, names.values())) == ["x.pdf", "x.pdf-2", "X.png", "y.v2"]
