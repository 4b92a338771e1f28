"""The order in which owners get the renderers."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from layout.errors import Cancelled
from tests.support.programs import until
from workers.render.scheduler import FairScheduler

GO_ON = threading.Event()


def test_owners_take_turns_however_many_pages_each_has_waiting():
    scheduler, served, done = FairScheduler(1), [], threading.Semaphore(0)

    def render(page):
        with scheduler.slot(page[0], GO_ON):
            served.append(page)
            done.acquire(timeout=30)

    pages = ["a1", "a2", "a3", "b1", "c1"]
    with ThreadPoolExecutor(len(pages)) as threads:
        for count, page in enumerate(pages, 1):
            threads.submit(render, page)
            until(lambda count=count: len(served) + scheduler.waiting == count)
        at_first = list(served)
        done.release()
        until(lambda: served[2:])
        done.release(len(pages))
    assert at_first == ["a1", "b1"]  # the spare is for an owner with nothing running
    assert served[2:] == ["c1", "a2", "a3"]


def test_a_page_that_is_cancelled_leaves_the_line():
    scheduler, stop = FairScheduler(1), threading.Event()
    stop.set()
    with scheduler.slot("a", GO_ON), pytest.raises(Cancelled), scheduler.slot("a", stop):
        pass
    with scheduler.slot("a", stop):
        assert scheduler.waiting == 0
