import itertools
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layout.dialects.doctags import DocTagsParser
from layout.dialects.qwen import QwenParser
from layout.pieces import whole
from tests.support.documents import Layout, Table, draw, five_tables, scan, sheet_of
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
    "marching pictures": (PROSE, lambda: (f'<img data-bbox="8 {y} 20 {y + 9}">' for y in count(100, 9)), "marching"),
    "inside a formula": ('<div class="formula" data-bbox="0 0 999 999">x ', lambda: repeat("\\quad "), None),
    "counting": (PROSE, lambda: (f"{n}, " for n in count(57)), "counting"),
    "counting labels": (FIRST, lambda: (row_html([f"{n}b", "", ""]) for n in count(48)), "counting"),
    "a sentence that mutates": (PROSE, mutating, "drifting"),
    "invented filler": (PROSE, filler, "drifting"),
}


def run(sheet, start, rest=(), split=tokens):
    """The loop that is found in an answer, and how many tokens after the end of `start`."""
    parser = DocTagsParser() if "<loc_" in start else QwenParser()
    detector = Detector(Evidence(sheet, whole(sheet.image, sheet.words)))
    stream = itertools.chain(split(start), itertools.islice(itertools.chain.from_iterable(map(split, rest)), 5000))
    for number, token in enumerate(stream, 1):
        if loop := detector.push(token, parser.push(token), number):
            return loop, number - len(split(start))
    return None, None


def otsl(rows):
    body = "".join("".join(f"<fcel>{text}" if text else "<ecel>" for text in row) + "<nl>" for row in rows)
    return f"<otsl><loc_0><loc_0><loc_500><loc_500>{body}</otsl>"


def pipes(rows):
    return "".join("| " + " | ".join(row) + " |\n" for row in rows)


@pytest.mark.parametrize("page", ["five_table_page", "five_table_scan"])
@pytest.mark.parametrize("kind", RUNAWAYS)
def test_every_endless_kind_is_cut_within_300_tokens(request, page, kind):
    start, endless, trigger = RUNAWAYS[kind]
    loop, late = run(request.getfixturevalue(page), start, endless())
    assert 0 < late <= 300
    assert trigger in (None, loop.trigger)


HEADER = ["No.", "Item", "Unit", "Count", "Price", "Total"]
REAL_REPETITION = {
    "blank": [[""] * 6] * 45,
    "numbered": [[str(n), "", "", "", "", ""] for n in range(1, 46)],
    "identical": [["7", "Service fee", "each", "1", "10.00", "10.00"]] * 45,
    "zeros": [["0"] * 6] * 45,
    "dashes": [["-"] * 6] * 45,
}


@pytest.fixture(scope="module", params=itertools.product(REAL_REPETITION, ["digital", "scanned"]), ids="-".join)
def repetitive(request, tmp_path_factory):
    kind, form = request.param
    rows = [HEADER, *REAL_REPETITION[kind]]
    document = draw(Layout([Table("Register", rows, pitch=15)]))
    return rows, sheet_of(scan(document) if form == "scanned" else document, tmp_path_factory.mktemp("rows"))


@pytest.mark.parametrize("write", [table_html, otsl, pipes])
def test_45_rows_that_are_really_there_pass(repetitive, write):
    rows, sheet = repetitive
    assert run(sheet, write(rows)) == (None, None)


def test_going_on_past_45_real_rows_is_cut(repetitive):
    rows, sheet = repetitive
    _, late = run(sheet, table_html(rows).removesuffix("</table>"), repeat(row_html(rows[-1])))
    assert 0 < late <= 300


def test_45_real_rows_come_back_as_45(repetitive, read):
    rows, sheet = repetitive
    result, calls = read(sheet, lambda call: f"<h2>Register</h2>{table_html(rows)}")
    assert ([table.rows for table in result.tables], len(calls)) == ([rows], 1)


def test_blank_rows_between_column_rules_pass(tmp_path):
    rows = [HEADER, *[[""] * 6] * 20, ["", "Total", "", "", "", "0.00"]]
    document = draw(Layout([Table("Register", rows, "none")]))
    for col in range(7):
        document[0].draw_line((50 + col * 512 / 6, 48), (50 + col * 512 / 6, 48 + 17 * len(rows)), width=0.6)
    assert run(sheet_of(document, tmp_path), table_html(rows)) == (None, None)


def test_a_table_of_contents_with_its_leaders_passes(tmp_path):
    notes = [f"Chapter {n} {'. ' * 75}{n * 7}" for n in range(1, 26)]
    sheet = sheet_of(draw(Layout(notes=notes)), tmp_path)
    assert run(sheet, "".join(f"<p>{note}</p>" for note in notes)) == (None, None)


def test_boxes_in_some_other_scale_do_not_stop_a_good_answer(five_table_page):
    texts = five_tables().texts
    answer = "".join(
        f'<p data-bbox="1200 {y} 1500 {y + 30}">{text}</p>' for y, text in zip(count(0, 40), texts, strict=False)
    )
    assert run(five_table_page, answer) == (None, None)


@settings(max_examples=40)
@given(order=st.permutations(TABLES), size=st.integers(2, 30))
def test_a_true_answer_passes_in_any_order_and_any_chunks(five_table_page, order, size):
    answer = "".join(f"<h2>{table.title}</h2>{table_html(table.rows)}" for table in order)
    assert (
        run(five_table_page, answer, split=lambda text: [text[n : n + size] for n in range(0, len(text), size)])[0]
        is None
    )


@settings(max_examples=60)
@given(unit=st.text("ab1 .<>/td|\n", min_size=1, max_size=60))
def test_any_unit_repeated_for_ever_is_cut(five_table_page, unit):
    assert run(five_table_page, PROSE, repeat(unit))[1] <= 300
