import json
import subprocess
from pathlib import Path

import pytest

from tests.support.programs import free_port, until
from tests.support.receipts import ROWS, locked, receipts
from tests.support.running import KEYS, WHITEOUT, environment


@pytest.fixture
def inbox():
    Path("in/sub").mkdir(parents=True)
    for number, name in enumerate(["a.pdf", "b.pdf", "sub/a.pdf", "sub/reçu 1.pdf"]):
        Path("in", name).write_bytes(receipts(number))


def arguments(service):
    return ["submit", "in", "--url", service.url, "--api-key", KEYS["acme"], "-o", "out"]


def saved():
    return sorted(path.relative_to("out").as_posix() for path in Path("out").rglob("*.json"))


def test_a_killed_submit_resumes_and_sends_nothing_twice(start, clerk, inbox):
    service, clerk.held = start(), {1}
    first = subprocess.Popen([WHITEOUT, *arguments(service)], env=environment())
    until(lambda: len(saved()) == 3)
    first.kill()
    first.wait()
    clerk.held = set()
    assert service.command(*arguments(service)).returncode == 0
    assert saved() == ["a.json", "b.json", "sub/a.json", "sub/reçu 1.json"]
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.json", "b.json", "sub"]
    assert json.loads(Path("out/b.json").read_bytes())["tables"][0]["rows"] == ROWS
    assert (len(service.jobs()), sorted(clerk.numbers())) == (4, [0, 1, 2, 3])

    Path("in/a.pdf").write_bytes(receipts(5))
    assert "Pages: 4 clean" in service.command(*arguments(service)).stderr
    assert (len(service.jobs()), clerk.numbers()[4:]) == (5, [5])
    service.command(*arguments(service), "--max-retries", 1)
    assert len(service.jobs()) == 9


def test_a_small_queue_a_restart_and_refusals_stop_no_other_file(start, clerk, inbox):
    service, clerk.held = start(max_queue=2, max_upload_mb=0.1, lease_seconds=3), {0}
    Path("in/big.pdf").write_bytes(receipts() + bytes(200_000))
    Path("in/letter.pdf").write_text("Dear Sir")
    Path("in/locked.pdf").write_bytes(locked(password="x"))
    running = subprocess.Popen([WHITEOUT, *arguments(service)], env=environment(), stderr=subprocess.PIPE, text=True)
    until(lambda: 0 in clerk.numbers())
    service.api.kill()
    service.api.wait()
    clerk.held = set()
    service.start()
    said = running.communicate(timeout=120)[1]
    assert (running.returncode, len(saved()), len(service.jobs())) == (2, 4, 5)
    assert all(cause in said for cause in ("WHITEOUT_MAX_UPLOAD_MB", "not a PDF", "needs a password", "[7/7]"))

    wrong_key = service.command("submit", "in", "--url", service.url, "--api-key", "guess")
    assert (wrong_key.returncode, "--api-key" in wrong_key.stderr) == (1, True)
    nobody = service.command("submit", "in", "--url", f"127.0.0.1:{free_port()}")
    assert (nobody.returncode, "Cannot reach the service" in nobody.stderr) == (1, True)


def test_a_rerun_sends_again_what_a_wrong_password_failed(start, scale):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(locked(password="right"))
    service = start(workers=0, ready=False, **scale)
    first = subprocess.Popen([WHITEOUT, *arguments(service), "--password", "wrong"], env=environment())
    until(lambda: any("job_" in path.read_text() for path in Path("out").glob(".whiteout*")))
    first.kill()
    first.wait()
    service.start_worker()
    assert (service.command(*arguments(service), "--password", "right").returncode, saved()) == (0, ["a.json"])
