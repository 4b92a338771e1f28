"""Workers and renderers die, freeze and drain in mid-work."""

import signal
import time

import psutil

from tests.support.drills import assert_whole, in_mid_page, is_running, kill
from tests.support.programs import until
from tests.support.receipts import HEAVY, receipts


def test_a_killed_workers_page_goes_to_another_within_a_minute(start, scale, clerk, receiver):
    service = start(**scale)
    job = in_mid_page(service, clerk, receiver)
    kill(service.workers[0])
    service.start_worker()
    until(lambda: clerk.numbers().count(1) == 2, 60)
    clerk.held = set()
    assert_whole(service, receiver, job)
    assert sorted(clerk.numbers()) == [0, 1, 1]


def test_the_embedded_service_resumes_after_a_kill_and_drains_on_sigterm(start, clerk, receiver):
    service = start()
    job = in_mid_page(service, clerk, receiver)
    kill(service.api)
    service.start_api()
    until(lambda: clerk.numbers().count(1) == 2, 60)

    max(service.api.children(), key=lambda child: child.num_threads()).kill()  # its worker alone
    until(lambda: clerk.numbers().count(1) == 3, 60)

    service.api.terminate()
    until(lambda: "draining" in service.log)
    clerk.held = set()
    assert (service.api.wait(60), len(receiver.hooks)) == (0, 1)
    service.start()
    assert_whole(service, receiver, job)
    assert sorted(clerk.numbers()) == [0, 1, 1, 1]


def test_a_worker_drains_and_hands_back_at_once_what_it_cannot_finish(start, scale, clerk, receiver):
    service = start(**scale, drain_seconds=4, lease_seconds=600, concurrency=2)
    clerk.held = {0, 1}
    job = service.job(receipts(0, 1, 2), webhook_url=receiver.url)
    until(lambda: len(clerk.calls) == 2)
    service.workers[0].terminate()
    until(lambda: "draining" in service.log)
    clerk.held = {1}
    assert (service.workers[0].wait(60), service.now(job)["progress"]["pages_done"], len(clerk.calls)) == (0, 1, 2)
    clerk.held = set()
    service.start_worker()
    assert_whole(service, receiver, job, 3)
    assert sorted(clerk.numbers()) == [0, 1, 1, 2]


def test_a_frozen_worker_that_wakes_stores_nothing_twice(start, scale, clerk, receiver):
    service = start(**scale, lease_seconds=3)
    job = in_mid_page(service, clerk, receiver)
    service.workers[0].suspend()
    clerk.held = set()
    service.start_worker()
    service.ended(job)
    service.workers[0].resume()
    service.workers[0].terminate()
    assert service.workers[0].wait(60) == 0
    assert_whole(service, receiver, job)
    assert service.metric('whiteout_pages_total{status="clean"}') == 2


def test_a_page_that_kills_every_worker_is_given_up_alone(start, clerk, receiver):
    service = start()
    job = in_mid_page(service, clerk, receiver)
    for count in range(1, 6):
        until(lambda count=count: clerk.numbers().count(1) == count)
        max(service.api.children(), key=lambda child: child.num_threads()).kill()
    assert service.ended(job)["result_status"] == "partial"
    assert [page["error"] and page["error"]["code"] for page in service.result(job)["pages"]] == [None, "worker_lost"]


def test_a_page_that_hangs_or_crashes_the_renderer_fails_alone(start, scale):
    service = start(**scale, render_seconds=12, concurrency=1)

    def codes(job):
        return [page["error"] and page["error"]["code"] for page in service.result(service.ended(job))["pages"]]

    def renderers():
        return [child for child in service.workers[0].children() if "spawn_main" in str(child.cmdline())]

    assert codes(service.job(receipts(0, HEAVY, 1))) == [None, "render_timeout", None]
    job = service.job(receipts(HEAVY, 0))
    until(lambda: service.now(job)["state"] == "running")
    for _ in range(2):
        renderer = until(renderers, ignoring=[psutil.Error])[0]
        time.sleep(0.5)
        renderer.send_signal(signal.SIGSEGV)
        until(lambda renderer=renderer: not is_running(renderer))
    assert codes(job) == ["render_crashed", None]
