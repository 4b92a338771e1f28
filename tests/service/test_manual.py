"""Every example in docs/usage.md, taken from the page and run as it stands but for its ports."""

import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import openpyxl
import psutil

from tests.support.programs import free_port, until
from tests.support.receipts import receipts
from tests.support.running import environment
from tests.support.zips import zipped

PAGE = Path(__file__).parents[2] / "docs/usage.md"


def end(process):
    with suppress(psutil.Error):
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.Error):
                member.kill()
    process.wait()


def test_the_examples_work(model, clerk):
    api, hooks = free_port(), free_port()
    page = re.sub(r"\b[89]000\b", lambda port: str(api if port[0] == "8000" else hooks), PAGE.read_text("utf-8"))
    env = environment(vlm_url=model.url, port=api, data_dir="data", PYTHONUNBUFFERED=1)
    env["PATH"] = f"{Path(sys.executable).parent}:{env['PATH']}"
    for name in ("claim.pdf", "scans/a.pdf", "inbox/c.pdf"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(receipts())
    Path("january.zip").write_bytes(zipped({"b.pdf": receipts(1)}))
    said = Path("said")
    with ExitStack() as stack, said.open("ab") as log:
        for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
            if language == "python":
                Path(re.match(r"# (\S+)", code)[1]).write_text(code)
            elif port := api if "whiteout serve" in code else hooks if "receiver.py" in code else None:
                stack.callback(end, psutil.Popen(["bash", "-ec", code], env=env, stdout=log, stderr=log))
                until(lambda port=port: httpx.get(f"http://127.0.0.1:{port}/healthz"), 120, [httpx.TransportError])
            else:
                done = subprocess.run(["bash", "-eo", "pipefail", "-c", code], env=env, stdout=log, stderr=log)
                assert done.returncode == 0, code + said.read_text()[-2000:]
        until(lambda: "claim.pdf t1 [['Item', 'Amount'], ['Zeppelin', '12.50']]" in said.read_text())
    assert "Zeppelin | 12.50" in said.read_text()
    assert Path("claim.csv").read_text("utf-8-sig") == "Item,Amount\nZeppelin,12.50\n"
    assert openpyxl.load_workbook("results/whiteout-sheet.xlsx")["Documents"].max_row == 3
    for name in ("claim.xlsx", "results/a.xlsx", "results/b.xlsx", "sent/b.xlsx"):
        assert openpyxl.load_workbook(name).active["B2"].value == 12.5
