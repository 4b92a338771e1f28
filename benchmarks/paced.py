"""A stand-in model that keeps a GPU's pace, and documents for it. It measures plumbing, and nothing else."""

import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.documents import Layout, Table, draw
from tests.support.model_server import Call, ModelServer, tokens
from tests.support.simulated_qwen import table_html

FIRST_TOKEN, RATE, TOKENS = 0.5, 50, 600  # seconds; tokens a second; tokens a page
ROWS = [
    ["Date", "Payee", "Amount"],
    *([f"{n + 10} May", f"Supplier {chr(65 + n)}", f"{137 * n + 100}.{n + 40}"] for n in range(16)),
]
ANSWER = tokens(f"<h2>Payments</h2>{table_html(ROWS)}")
ANSWER += ["\n"] * (TOKENS - len(ANSWER))


def server(paced: bool = True) -> ModelServer:
    def answer(call: Call) -> Iterator[str]:
        call.body["messages"] = None  # the server keeps its calls
        start = time.monotonic() + FIRST_TOKEN
        for number, token in enumerate(ANSWER):
            if paced:
                time.sleep(max(0, start + number / RATE - time.monotonic()))
            yield token

    return ModelServer(answer)


def documents(folder: Path, files: int, pages: int) -> list[Path]:
    """Every page is the same, and each is drawn and read afresh."""
    page, document = draw(Layout([Table("Payments", ROWS)])), draw(Layout([Table("Payments", ROWS)]))
    for _ in range(pages - 1):
        document.insert_pdf(page)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(files):
        document.save(folder / f"{number}.pdf")
    return sorted(folder.glob("*.pdf"))


class Unwatched:
    def reading(self, *_: object) -> None:
        pass

    attempted = finished = reading
