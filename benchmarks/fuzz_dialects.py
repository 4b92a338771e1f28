"""Fuzz every dialect's parser, the answer that they build and the detector: no crash, no hang.

python -m benchmarks.fuzz_dialects -max_total_time=120 -timeout=5

atheris is not a dependency: pip install atheris. An answer must also be the same however it is cut into chunks.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["layout.answers.dialects", "workers.detection"]):
    from layout.answers.dialects.answer import Answer
    from layout.answers.dialects.events import Parser
    from workers.detection.detector import Detector
    from workers.detection.evidence import Evidence
    from workers.engines.profiles import PROFILES

from layout.answers.images.pieces import full_page_piece
from layout.answers.matching.ledger import Ledger
from layout.answers.matching.recording import record_answer
from layout.structure.report.page import page_result
from tests.support.documents import Layout, Table, draw, rendered_page

PAIRED = "table tr td th thead div p ol li sup script otsl text"
SINGLE = "fcel ecel lcel ucel xcel ched nl loc_9 loc_499 picture formula checkbox_selected"
PARTS = [
    *(f"<{end}{tag}>" for end in ("", "/") for tag in PAIRED.split()), *(f"<{tag}>" for tag in SINGLE.split()),
    '<td rowspan="', '" colspan="', '">', '<div class="formula" data-bbox="', '<img data-bbox="', "0 0 999 999", "200",
    "| ", "|\n", "|---|", "```", "# ", "&#", "<!--", "<![", "Item", "Taxi", "12.50", "Amount",
    "$", "$$", "<math>", "![", "](", r"\begin{tabular}{l}", r"\end{tabular}", r"\multirow{2}{*}", "---\na:",
    '[{"bbox": [', '], "text": "', '"}', "<|ref|>table<|/ref|><|det|>", "<|/det|>", '<div data-label="Figure">',
]  # fmt: skip


def answer_of(parser: Parser, chunks: list[str], detector: Detector | None) -> Answer:
    answer = Answer()
    for count, chunk in enumerate([*chunks, None], 1):
        events = parser.finish() if chunk is None else parser.push(chunk)
        for event in events:
            answer.add(event)
        if detector:
            detector.push(chunk or "", events, count)
    return answer


def one_input(data: bytes) -> None:
    chunks = [PARTS[(byte - 128) % len(PARTS)] if byte > 127 else chr(byte) for byte in data]
    chunks = [data[1:].decode(errors="replace")] if data[:1] == b"u" else chunks
    for profile in PROFILES.values():
        blocks = answer_of(profile.parser((1000, 1000)), chunks, Detector(Evidence(SHEET, PIECE))).blocks
        at_once = answer_of(profile.parser((1000, 1000)), ["".join(chunks)], None).blocks
        ours, theirs = (
            [entry.text for block in found for entry in block.entries if entry.text] for found in (blocks, at_once)
        )
        assert ours == theirs, chunks
        ledger = Ledger(SHEET)
        record_answer(ledger, blocks, PIECE)
        page_result(ledger, 1, [], "not_read")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        SHEET = rendered_page(draw(Layout([Table("", [["Item", "Amount"], ["Taxi", "12.50"]], "none")])), Path(folder))
    PIECE = full_page_piece(SHEET.image, SHEET.words)
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
