"""A stand-in model that keeps a GPU's pace, and documents for it. It measures plumbing, and nothing else."""

import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.documents import Layout, Table, draw, five_tables
from tests.support.model_server import Call, ModelServer, tokens
from tests.support.simulated_qwen import table_html

FIRST_TOKEN, RATE, TOKENS = 0.5, 50, 600  # seconds; tokens a second; tokens a page. A longer answer comes faster.
ROWS = [
    ["Date", "Payee", "Amount"],
    *([f"{n + 10} May", f"Supplier {chr(65 + n)}", f"{137 * n + 100}.{n + 40}"] for n in range(16)),
]
ONE_TABLE, FIVE_TABLES = Layout([Table("Payments", ROWS)]), five_tables()


def server(paced: bool = True, layout: Layout = ONE_TABLE) -> ModelServer:
    written = tokens("".join(f"<h2>{table.title}</h2>{table_html(table.rows)}" for table in layout.tables))
    written += ["\n"] * (TOKENS - len(written))

    def answer(call: Call) -> Iterator[str]:
        call.body["messages"] = None  # the server keeps its calls
        start = time.monotonic() + FIRST_TOKEN
        for number, token in enumerate(written):
            if paced:
                time.sleep(max(0, start + number * TOKENS / len(written) / RATE - time.monotonic()))
            yield token

    return ModelServer(answer)


def documents(folder: Path, files: int, pages: int, layout: Layout = ONE_TABLE) -> list[Path]:
    """Every page is the same, and each is drawn and read afresh."""
    page, document = draw(layout), draw(layout)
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
