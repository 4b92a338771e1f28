import itertools
from dataclasses import replace
from itertools import count, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.documents import Layout, Table, draw, five_tables, rendered_page, scan
from tests.support.runaways import HEADER, PROSE, REAL_REPETITION, RUNAWAYS, TABLES, run
from tests.support.simulated_qwen import row_html, table_html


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


@pytest.fixture(scope="module", params=itertools.product(REAL_REPETITION, ["digital", "scanned"]), ids="-".join)
def repetitive(request, tmp_path_factory):
    kind, form = request.param
    rows = [HEADER, *REAL_REPETITION[kind]]
    document = draw(Layout([Table("Register", rows, pitch=15)]))
    return rows, rendered_page(scan(document) if form == "scanned" else document, tmp_path_factory.mktemp("rows"))


@pytest.mark.parametrize("write", [table_html, otsl, pipes])
@pytest.mark.slow
def test_45_rows_that_are_really_there_pass(repetitive, write):
    rows, rendered = repetitive
    assert run(rendered, write(rows)) == (None, None)


def test_going_on_past_45_real_rows_is_cut(repetitive):
    rows, rendered = repetitive
    _, late = run(rendered, table_html(rows).removesuffix("</table>"), repeat(row_html(rows[-1])))
    assert 0 < late <= 300


@pytest.mark.slow
def test_45_real_rows_come_back_as_45(repetitive, read):
    rows, rendered = repetitive
    result, calls = read(rendered, lambda call: f"<h2>Register</h2>{table_html(rows)}")
    assert ([table.rows for table in result.tables], len(calls)) == ([rows], 1)


def test_blank_rows_between_column_rules_pass(tmp_path):
    rows = [HEADER, *[[""] * 6] * 20, ["", "Total", "", "", "", "0.00"]]
    document = draw(Layout([Table("Register", rows, "none")]))
    for col in range(7):
        document[0].draw_line((50 + col * 512 / 6, 48), (50 + col * 512 / 6, 48 + 17 * len(rows)), width=0.6)
    assert run(rendered_page(document, tmp_path), table_html(rows)) == (None, None)


def test_a_table_of_contents_with_its_leaders_passes(tmp_path):
    notes = [f"Chapter {n} {'. ' * 75}{n * 7}" for n in range(1, 26)]
    rendered = rendered_page(draw(Layout(notes=notes)), tmp_path)
    assert run(rendered, "".join(f"<p>{note}</p>" for note in notes)) == (None, None)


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


def test_illegible_ink_elsewhere_does_not_bear_out_a_word_that_is_said_again_and_again(five_table_page):
    words = five_table_page.words
    low = [word.without_text() if word.box.y0 > five_table_page.box.cy / 2 else word for word in words]
    marching = (f"<text><loc_2><loc_{y}><loc_20><loc_{y + 3}>EDIT</text>" for y in range(5, 495, 3))
    loop, late = run(
        replace(five_table_page, words=tuple(low)), "<doctag><text><loc_2><loc_1><loc_20><loc_4>", marching
    )
    assert (loop.trigger, late < 150) == ("marching", True)
