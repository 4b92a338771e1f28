"""A right answer costs one request, and reaches the result as it was written."""

from dataclasses import replace
from itertools import repeat

import pymupdf
import pytest

from tests.support.answers import merged
from tests.support.documents import Layout, Table, draw, five_tables, rendered_page
from tests.support.model_server import Delta, Drop
from tests.support.runaways import FIRST, WHOLE
from tests.support.simulated_qwen import SimulatedQwen

LAYOUT = five_tables()
TRUTH = [table.rows for table in LAYOUT.tables]
MUSING = "Okay, the user wants this page as HTML. " + " ".join(
    f"Then I should look at {thing} {place}."
    for thing in ("headings", "rules", "blank cells", "amounts", "margins", "spans")
    for place in ("at the top", "further down, with care", "near its foot", "once more, to be sure of them")
)
PROOF = ["Let the radius r2 = 12.5 + x be given for the circle.", "", "y = 37x + 45", "", "That ends the proof here."]


def texts_of(result):
    return [element.text for element in result.page.elements if element.text]


@pytest.fixture(scope="module")
def proof(tmp_path_factory):
    return rendered_page(draw(Layout(notes=PROOF)), tmp_path_factory.mktemp("proof"))


def proved(number):
    line = f"Let the radius $r^{{2}} = {number} + x$ be given for the circle."
    return [line, "$$y = 37 \\cdot x + 45$$", PROOF[-1]]


def test_formulas_are_kept_as_written_and_cover_their_ink(read, proof):
    result, calls = read(proof, lambda call: "\n\n".join(proved("12.5")), model_only=False)
    assert texts_of(result) == proved("12.5")
    assert [(element.kind, element.check) for element in result.page.elements] == [
        ("text", "unchecked"),
        ("formula", "unchecked"),
        ("text", "confirmed"),
    ]
    assert (result.page.status, len(calls), result.doubts) == ("clean", 1, [])


@pytest.mark.parametrize(
    ("right", "wrong", "told"),
    [
        ("12.5", "13.5", "13.5, where the page seems to have 12.5"),
        ("12.5", "2.5", "2.5, where the page seems to have 12.5"),
        ("37", "73", "73, where the page seems to have 37"),
        ("+ 45", "- 45", "-45, where the page seems to have 45"),
        ("45", "45 + 90", "90, where the page seems to have nothing"),
    ],
)
def test_a_formula_with_another_number_than_the_text_layer_is_a_doubt(proof, right, wrong, told):
    (doubt,) = merged(proof, "\n\n".join(proved("12.5")).replace(right, wrong), corrects=True).doubts
    assert doubt.detail.startswith(f"The formula has {told}.")


def test_a_forms_dollar_blanks_are_no_formula(read, tmp_path):
    line = "Deposit $____ paid by Smith and rent $____ per month"
    rendered = rendered_page(draw(Layout(notes=[line])), tmp_path)
    result, calls = read(rendered, lambda call: line.replace("Smith", "Smyth"), model_only=False)
    assert (" ".join(texts_of(result)).replace("_", "").split(), len(calls)) == (line.replace("_", "").split(), 1)


def test_a_formula_that_a_retry_reads_does_not_bring_its_neighbours_again(proof):
    line = proved("12.5")[0]
    result = merged(proof, "Let the radius be given for the circle.", line, corrects=True)
    assert " ".join(texts_of(result)).count("radius") == 1


def test_a_page_that_opens_as_musing_does_has_its_loop_cut_as_soon(read, tmp_path):
    line = "Let me know if these figures are right"
    answer = f"{line}\n\n" + "".join(f"{n}, " for n in range(57, 900))
    result, _ = read(rendered_page(draw(Layout(notes=[line, "The end"])), tmp_path), lambda call: answer, max_retries=0)
    assert (result.page.attempts[0].outcome, result.page.attempts[0].output_tokens < 150) == ("loop", True)


def test_a_formula_that_is_not_on_the_page_is_dropped(proof):
    answer = "\n\n".join([*proved("12.5"), "$$e = mc^2$$"])
    assert texts_of(merged(proof, answer, corrects=True)) == proved("12.5")


def test_handwriting_that_ocr_cannot_read_stands_unchecked(tmp_path):
    line = "Kindly forward the parcel to my brother before winter comes"
    rendered = rendered_page(draw(Layout(notes=["Dear Sir or Madam", "", line])), tmp_path)
    scrawled = [
        replace(word, text="", source=None) if word.text in line.split()[1:] else word for word in rendered.words
    ]
    result = merged(replace(rendered, words=scrawled), f"<p>Dear Sir or Madam</p><p>{line}</p>", corrects=True)
    assert [(element.text, element.check) for element in result.page.elements][1] == (line, "unchecked")
    assert result.page.unread == []


def test_a_table_written_as_one_paragraph_for_each_cell_is_a_table(read, tmp_path):
    rows = [["Item", "2025", "2024"], ["Salaries", "3,423", "2,532"], ["Rent", "1,136", "876"], ["Fees", "178", "141"]]
    rendered = rendered_page(draw(Layout([Table("", rows, "none")])), tmp_path)
    result, calls = read(
        rendered, lambda call: "".join(f"<p>{text}</p>" for row in rows for text in row), model_only=False
    )
    assert ([table.rows for table in result.tables], len(calls)) == ([rows], 1)


def test_a_running_head_and_a_page_number_that_the_model_leaves_out_cost_no_request(read, tmp_path):
    document = draw(LAYOUT)
    document[0].insert_text((50, 18), "Harbour Freight Limited", fontsize=8)
    document[0].insert_text((300, 780), "62", fontsize=8)
    result, calls = read(rendered_page(document, tmp_path), lambda call: WHOLE, model_only=False)
    furniture = [element.text for element in result.page.elements if element.kind == "furniture"]
    assert (furniture, result.page.status, len(calls)) == (["Harbour Freight Limited", "62"], "clean", 1)


def test_a_stray_word_costs_no_request_and_a_table_left_out_does(read, five_table_page):
    result, calls = read(five_table_page, lambda call: WHOLE.replace("Tip", ""), model_only=False)
    assert ([table.rows for table in result.tables], len(calls)) == (TRUTH, 1)
    model = SimulatedQwen(LAYOUT, lambda call, number, whole: "skip" if not call.number and number == 2 else None)
    result, calls = read(five_table_page, model, model_only=False)
    assert ([table.rows for table in result.tables], len(calls)) == (TRUTH, 2)


@pytest.mark.parametrize(
    "reasoning",
    [
        [f"<think>{MUSING}</think>"],
        [f"{MUSING}</think>\n\n"],
        [Delta(reasoning_content=f"{word} ") for word in MUSING.split()],
        ["<style>" + "".join(f".c{n} {{ margin: {n}px; color: #a{n} }} " for n in range(12)) + "</style>"],
    ],
    ids=["in tags", "opened by the template", "in its own field", "a style sheet"],
)
def test_what_comes_before_the_answer_is_not_cut_as_a_loop(read, five_table_page, reasoning):
    result, calls = read(five_table_page, lambda call: [*reasoning, WHOLE])
    assert ([table.rows for table in result.tables], result.page.status, len(calls)) == (TRUTH, "clean", 1)


def test_reasoning_that_goes_round_is_cut(read, five_table_page):
    def model(call):
        return SimulatedQwen(LAYOUT)(call) if call.number else ["<think>", *repeat("Wait, let me look again. ", 500)]

    result, _ = read(five_table_page, model)
    assert [table.rows for table in result.tables] == TRUTH
    assert (result.page.attempts[0].outcome, result.page.attempts[0].output_tokens < 300) == ("loop", True)


def test_a_server_that_hangs_up_on_a_loop_has_the_page_recovered(read, five_table_page):
    def hung_up():
        yield FIRST + "<tr><td>" + "!" * 31
        raise Drop

    result, _ = read(five_table_page, lambda call: SimulatedQwen(LAYOUT)(call) if call.number else hung_up())
    assert [table.rows for table in result.tables] == TRUTH
    assert [attempt.outcome for attempt in result.page.attempts] == ["loop", "complete"]


def test_accents_that_are_separate_glyphs_in_the_layer_do_not_correct_the_model(tmp_path):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((50, 100), "A paper by Mina", fontsize=12)
    page.insert_text(
        (50 + pymupdf.get_text_length("A paper by Min", fontsize=12) + 1.5, 100), "\N{ACUTE ACCENT}", fontsize=12
    )
    result = merged(rendered_page(document, tmp_path), "<p>A paper by Miná</p>", corrects=True)
    assert texts_of(result) == ["A paper by Miná"]


@pytest.mark.parametrize(
    ("retry", "is_legible", "requests"),
    [("", True, 2), ("", False, 4), ("<table><tr><td>", True, 4)],
    ids=["stops", "a word is illegible", "the retries are cut short"],
)
def test_a_retry_that_ends_normally_and_adds_nothing_is_the_last(read, five_table_page, retry, is_legible, requests):
    *words, last = five_table_page.words
    rendered = replace(five_table_page, words=(*words, last if is_legible else last.without_text()))
    result, calls = read(rendered, lambda call: retry if call.number else f"{FIRST}</table>", model_only=False)
    assert (min(len(calls), 4), result.page.status) == (requests, "recovered" if is_legible else "partial")
    assert [table.rows for table in result.tables][:4] == TRUTH[:4]
