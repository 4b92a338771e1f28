"""The order in which owners get the renderers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from layout.errors import Cancelled
from tests.support.programs import until
from workers.render.turns import Turns

GO_ON = threading.Event()


def test_owners_take_turns_however_many_pages_each_has_waiting():
    turns, served, done = Turns(1), [], threading.Semaphore(0)

    def render(page):
        with turns.take(page[0], GO_ON):
            served.append(page)
            done.acquire(timeout=30)

    pages = ["a1", "a2", "a3", "b1", "c1"]
    with ThreadPoolExecutor(len(pages)) as threads:
        for count, page in enumerate(pages, 1):
            threads.submit(render, page)
            until(lambda count=count: len(served) + turns.waiting == count)
        at_first = list(served)
        done.release()
        until(lambda: served[2:])
        done.release(len(pages))
    assert at_first == ["a1", "b1"]  # the spare is for an owner with nothing running
    assert served[2:] == ["c1", "a2", "a3"]


def test_a_page_that_is_cancelled_leaves_the_line():
    turns, stop = Turns(1), threading.Event()
    stop.set()
    with turns.take("a", GO_ON), pytest.raises(Cancelled), turns.take("a", stop):
        pass
    with turns.take("a", stop):
        assert turns.waiting == 0
