import itertools
import time

import numpy as np
import pytest

from layout.boxes import Box
from tests.support.documents import Layout, Table, draw, five_tables, rendered_page
from tests.support.model_server import Drop, Refuse
from tests.support.simulated_qwen import SimulatedQwen, look, table_html

pytestmark = pytest.mark.slow

LAYOUT = five_tables()
TRUTH = [table.rows for table in LAYOUT.tables]


def first_pass(fault, table=0):
    return lambda call, number, whole: fault if call.number == 0 and number == table else None


def assert_all_five_once(result):
    assert [table.rows for table in result.tables] == TRUTH
    assert [table.title for table in result.tables] == [table.title for table in LAYOUT.tables]
    assert [element.kind for element in result.page.elements] == ["heading", "table"] * 5
    assert (result.page.coverage, result.page.unread) == (1, [])


def history(result):
    return [(attempt.round, attempt.strategy, attempt.outcome) for attempt in result.page.attempts]


def test_a_good_page_takes_one_request(read, five_table_scan):
    result, calls = read(five_table_scan, SimulatedQwen(LAYOUT))
    assert_all_five_once(result)
    assert (result.page.status, len(calls)) == ("clean", 1)


@pytest.mark.parametrize("boxes", [True, False])
def test_a_loop_in_the_first_table_is_whited_out_and_all_five_come_back(read, five_table_scan, boxes):
    result, calls = read(five_table_scan, SimulatedQwen(LAYOUT, first_pass("loop"), boxes))
    assert_all_five_once(result)
    assert result.page.status == "recovered"
    assert history(result) == [(0, "page", "loop"), (1, "mask", "complete")]
    assert result.page.attempts[0].loop.unit == "<tr><td></td><td></td><td></td></tr>"

    before, retry = look(calls[0].image, LAYOUT.texts), calls[1].image
    already_read = {LAYOUT.tables[0].title, *TRUTH[0][0], *TRUTH[0][1]} - {""}
    assert retry.height / retry.width < calls[0].image.height / calls[0].image.width  # only the unread band
    after = look(retry, LAYOUT.texts)
    down = np.polyfit([before[text].cy for text in after], [box.cy for box in after.values()], 1)
    for text in already_read:
        box = before[text]._replace(y0=np.polyval(down, before[text].y0), y1=np.polyval(down, before[text].y1))
        box = Box(*(side * size / 1000 for side, size in zip(box, retry.size * 2, strict=True)))
        assert np.asarray(retry)[box.grown(-1, -1).pixels].min(initial=255) >= 250, text
    assert set(after) == set(LAYOUT.texts) - already_read


def test_a_table_that_loops_whenever_it_is_seen_whole_is_read_in_parts(read, five_table_scan):
    def fault(call, number, whole):
        return "loop at once" if number == 0 and whole else None

    result, calls = read(five_table_scan, SimulatedQwen(LAYOUT, fault))
    assert_all_five_once(result)
    assert history(result)[-1][:2] == (3, "strips")
    assert len({call.image.tobytes() for call in calls}) == len(calls)


@pytest.mark.parametrize(("fault", "outcome"), [("skip", "complete"), ("stop", "truncated")])
def test_a_skipped_table_or_a_stop_in_mid_table_starts_recovery(read, five_table_scan, fault, outcome):
    result, _ = read(five_table_scan, SimulatedQwen(LAYOUT, first_pass(fault, table=2)))
    assert_all_five_once(result)
    assert history(result) == [(0, "page", outcome), (1, "mask", "complete")]


def test_pieces_of_a_table_with_only_row_rules_are_joined_with_its_blank_rows(read, tmp_path):
    layout = five_tables("rows")
    result, _ = read(rendered_page(draw(layout), tmp_path), SimulatedQwen(layout, first_pass("loop")))
    assert_all_five_once(result)


def test_pieces_of_a_table_with_no_rules_are_joined(read, tmp_path):
    layout = five_tables("none")
    result, _ = read(rendered_page(draw(layout), tmp_path), SimulatedQwen(layout, first_pass("loop")))
    assert [table.rows for table in result.tables] == [[row for row in rows if any(row)] for rows in TRUTH]


def test_what_is_never_read_is_listed_where_it_is(read, five_table_page):
    result, _ = read(five_table_page, SimulatedQwen(LAYOUT, lambda call, n, whole: "skip" if n == 4 else None))
    assert [table.rows for table in result.tables] == TRUTH[:4]
    assert result.page.status == "partial"
    assert max(attempt.round for attempt in result.page.attempts) == 3
    assert 0.7 < result.page.coverage < 0.9
    flagged = [Box(*region.bbox) for region in result.page.unread]
    page = draw(LAYOUT)[0]
    for text in LAYOUT.texts:
        is_flagged = any(box.contains_centre(Box(*page.search_for(text)[-1])) for box in flagged)
        assert is_flagged == (text in Layout(LAYOUT.tables[4:]).texts), text


def test_no_retries_means_one_request_and_an_honest_result(read, five_table_page):
    result, calls = read(five_table_page, SimulatedQwen(LAYOUT, first_pass("loop")), max_retries=0)
    assert (len(calls), result.page.status) == (1, "partial")
    assert result.tables[0].needs_review


def test_a_misread_amount_is_read_again(read, five_table_page):
    def model(call):
        answer = "".join(SimulatedQwen(LAYOUT)(call))
        return answer.replace("131.25", "131.26") if call.number == 0 else answer

    result, _ = read(five_table_page, model)
    assert_all_five_once(result)


def test_an_amount_that_is_always_misread_is_disputed(read, five_table_page):
    result, _ = read(five_table_page, lambda call: "".join(SimulatedQwen(LAYOUT)(call)).replace("131.25", "131.26"))
    disputed = [cell.text for table in result.tables for cell in table.cells if cell.check == "disputed"]
    assert disputed == ["131.26"]


def test_passing_errors_use_no_retries(read, five_table_page):
    def broken_off():
        yield "<h2>Travel"
        raise Drop

    def model(call):
        if call.number == 0:
            raise Refuse(503, "warming up")
        failures = {1: broken_off(), 2: ["<h2>", {"error": {"message": "engine died", "code": 500}}]}
        return failures.get(call.number) or SimulatedQwen(LAYOUT)(call)

    result, _ = read(five_table_page, model, max_retries=0)
    assert_all_five_once(result)
    assert history(result) == [(0, "page", "error")] * 3 + [(0, "page", "complete")]
    assert result.page.status == "clean"


def test_a_server_that_keeps_failing_fails_the_page_with_its_words(read, five_table_page):
    def model(call):
        raise Refuse(500, "out of memory")

    result, calls = read(five_table_page, model)
    assert (result.page.status, len(calls)) == ("failed", 6)
    assert "out of memory" in result.page.error.detail


def test_the_token_budget_holds_over_all_attempts(read, five_table_page):
    result, _ = read(five_table_page, SimulatedQwen(LAYOUT, first_pass("loop")), page_tokens=500)
    assert sum(attempt.output_tokens for attempt in result.page.attempts) == 500
    assert {region.reason for region in result.page.unread} == {"budget"}


def test_a_stalled_stream_ends_with_the_budget_and_keeps_what_came(read, five_table_page):
    def model(call):
        yield "<h2>Travel expenses</h2><p>Lodg"
        time.sleep(3)

    result, _ = read(five_table_page, model, page_seconds=1)
    assert history(result) == [(0, "page", "timeout")]
    assert [element.text for element in result.page.elements] == ["Travel expenses"]


def test_tables_go_first_in_a_round(read, tmp_path):
    document = draw(Layout([Table("", [[""]] * 20, "none"), LAYOUT.tables[0]]))
    for line in range(20):
        document[0].insert_text((50, 50 + 14 * line), f"A line of prose that stands above the table, number {line}")
    result, _ = read(rendered_page(document, tmp_path), lambda call: "", name="granite-docling", max_retries=1)
    bottoms = [attempt.region[3] for attempt in result.page.attempts[1:]]
    assert len(bottoms) > 2
    assert bottoms[0] == max(bottoms)


def test_a_blank_page_is_never_sent(read, tmp_path):
    result, calls = read(rendered_page(draw(Layout()), tmp_path), lambda call: "<p>Invented</p>")
    assert (result.page.status, result.page.elements, calls) == ("clean", [], [])


def test_a_loop_is_hung_up_on(read, five_table_page):
    def model(call):
        yield table_html(TRUTH[0])[:-8]
        for _ in itertools.count():
            time.sleep(0.002)
            yield "<td></td>"

    _, calls = read(five_table_page, model, max_retries=0)
    assert calls[0].ended.wait(30)
    assert calls[0].sent < calls[0].body["max_tokens"] / 2
