"""A round's pieces go to the model side by side, within its slots and the page's budget."""

import itertools
import threading

from tests.support.documents import five_tables
from tests.support.simulated_qwen import table_html
from workers.recovery.slots import Slots

GRANITE = "ibm-granite/granite-docling-258M"


def test_a_rounds_pieces_are_in_flight_together_and_never_more_than_the_slots(read, five_table_page):
    lock, pair, flying = threading.Lock(), threading.Event(), [0]

    def model(call):
        with lock:
            flying.append(flying[-1] + 1)
        if flying[-1] == 2:
            pair.set()
        if call.number:
            pair.wait(20)
        with lock:
            flying.append(flying[-1] - 1)
        return ""

    result, calls = read(five_table_page, model, GRANITE, max_retries=1, slots=Slots(2))
    assert (max(flying), len(result.page.attempts)) == (2, len(calls))
    assert len(calls) > 3


def test_pieces_in_flight_share_the_pages_tokens(read, five_table_page):
    def model(call):
        return itertools.repeat(table_html(five_tables().tables[0].rows)) if call.number else ""

    result, _ = read(five_table_page, model, GRANITE, page_tokens=100, slots=Slots(8))
    assert 60 < sum(attempt.output_tokens for attempt in result.page.attempts) <= 100 + 8
    assert {region.reason for region in result.page.unread} == {"budget"}
