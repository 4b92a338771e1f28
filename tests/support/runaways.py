"""Made-up answers that never end, and tables that really repeat themselves."""

import itertools
import random

from layout.answers.dialects.doctags import DocTagsParser
from layout.answers.dialects.markdown import MarkdownParser
from layout.answers.images.pieces import full_page_piece
from tests.support.documents import five_tables
from tests.support.model_server import tokens
from tests.support.simulated_qwen import row_html, table_html
from workers.detection.detector import Detector
from workers.detection.evidence import Evidence

TABLES = five_tables().tables
FIRST = "<h2>Travel expenses</h2><table>" + "".join(map(row_html, TABLES[0].rows[:2]))
PROSE = FIRST + "</table><p>Lodging expenses "
WHOLE = "".join(f"<h2>{table.title}</h2>{table_html(table.rows)}" for table in TABLES)
OTSL = "<otsl><loc_40><loc_30><loc_460><loc_95><ched>Journey<ched>Fare<ched>Tip<nl><fcel>Airport taxi"
count, repeat = itertools.count, itertools.repeat


def mutating():
    rng, words = random.Random(1), ["the", "travel", "total", "is", "shown", "on", "the", "line", "above"]
    while True:
        words[rng.randrange(len(words))] = rng.choice(["fare", "sum", "hotel", "given", "below", "of", "each", "claim"])
        yield " ".join(words) + ". "


def filler():
    rng = random.Random(2)
    while True:
        yield "".join(rng.choices("aeioubcdfgklmnprst", k=rng.randint(2, 9))) + " "


RUNAWAYS = {
    "empty cells": (FIRST + "<tr>", lambda: repeat("<td></td>"), "short"),
    "empty rows": (FIRST, lambda: repeat(row_html([""] * 3)), None),
    "empty pipe cells": ("| Journey | Fare | Tip |\n| Airport taxi |", lambda: repeat(" |"), "short"),
    "lcel": (OTSL, lambda: repeat("<lcel>"), "short"),
    "dots": (PROSE, lambda: repeat(". "), "short"),
    "dashes": (PROSE, lambda: repeat("-"), "short"),
    "underscores": (PROSE, lambda: repeat("_"), "short"),
    "one digit": (PROSE, lambda: repeat("0"), "short"),
    "exclamation marks": ("", lambda: repeat("!"), "short"),
    "whitespace in JSON": ('{"Journey":', lambda: repeat(" \n"), "short"),
    "a row": (FIRST, lambda: repeat(row_html(TABLES[0].rows[1])), "long"),
    "a block of rows": (FIRST, lambda: repeat("".join(map(row_html, TABLES[0].rows))), None),
    "a phrase": (PROSE, lambda: repeat("see the instructions on the other side of this form "), "long"),
    "broken markup": (FIRST, lambda: repeat('<td colspan="<td style="width:<tr'), None),
    "one JSON item": ("[", lambda: repeat('{"journey": "Airport taxi", "fare": 131.25, "tip": null}, '), "long"),
    "the whole answer again": (WHOLE, lambda: repeat(WHOLE), None),
    "a marching box": (
        PROSE,
        lambda: (f'<p data-bbox="80 {y} 200 {y + 9}">Fare</p>' for y in count(100, 9)),
        "marching",
    ),
    "a box with no area": (PROSE, lambda: repeat('<p data-bbox="999 999 999 999">Fare</p>'), None),
    "punctuation by turns": (
        PROSE,
        lambda: repeat('<p data-bbox="999 999 999 999">,</p><p data-bbox="998 999 998 999">.</p>'),
        None,
    ),
    "marching pictures": (PROSE, lambda: (f'<img data-bbox="8 {y} 20 {y + 9}">' for y in count(100, 9)), "marching"),
    "inside a formula": ('<div class="formula" data-bbox="0 0 999 999">x ', lambda: repeat("\\quad "), None),
    "counting": (PROSE, lambda: (f"{n}, " for n in count(57)), "counting"),
    "counting labels": (FIRST, lambda: (row_html([f"{n}b", "", ""]) for n in count(48)), "counting"),
    "a sentence that mutates": (PROSE, mutating, "drifting"),
    "invented filler": (PROSE, filler, "drifting"),
}


def run(rendered, start, rest=(), split=tokens):
    """The loop that is found in an answer, and how many tokens after the end of `start`."""
    parser = DocTagsParser() if "<loc_" in start else MarkdownParser()
    detector = Detector(Evidence(rendered, full_page_piece(rendered.image, rendered.words)))
    stream = itertools.chain(split(start), itertools.islice(itertools.chain.from_iterable(map(split, rest)), 5000))
    for number, token in enumerate(stream, 1):
        if loop := detector.push(token, parser.push(token), number):
            return loop, number - len(split(start))
    return None, None


HEADER = ["No.", "Item", "Unit", "Count", "Price", "Total"]
REAL_REPETITION = {
    "blank": [[""] * 6] * 45,
    "numbered": [[str(n), "", "", "", "", ""] for n in range(1, 46)],
    "identical": [["7", "Service fee", "each", "1", "10.00", "10.00"]] * 45,
    "zeros": [["0"] * 6] * 45,
    "dashes": [["-"] * 6] * 45,
}
