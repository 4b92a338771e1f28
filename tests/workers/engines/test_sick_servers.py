"""Model servers that stall, turn every page away or talk nonsense, and what callers are told of it."""

import threading
import time
from contextlib import closing

import pymupdf
import pytest
from PIL import Image

from layout.errors import ModelUnavailable
from layout.result import Problem
from tests.support.documents import rendered_page
from tests.support.model_server import MODEL, Raw, Refuse
from tests.support.programs import until
from tests.support.receipts import ROWS, receipts
from tests.support.simulated_qwen import table_html
from workers.config.settings import Settings
from workers.engines import balance, chat
from workers.engines.base import Request
from workers.engines.outages import hide_addresses
from workers.engines.profiles import profile_for
from workers.engines.server import ServerEngine
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.tasks import model as worker_model

REQUEST = Request(Image.new("RGB", (64, 64)), "read", 4000, 60)
TABLE = table_html(ROWS)


@pytest.fixture(scope="module")
def receipt(tmp_path_factory):

    return rendered_page(pymupdf.open(stream=receipts()), tmp_path_factory.mktemp("receipt"))


@pytest.fixture
def thaw(monkeypatch):
    monkeypatch.setattr(balance, "STALL_SECONDS", 0.3)
    monkeypatch.setattr(balance, "REST_SECONDS", 0)
    monkeypatch.setattr(chat, "PROBE_EVERY", 0.05)
    yield (event := threading.Event())
    event.set()


def frozen(thaw, after=0):
    def model(call):
        yield TABLE[:after]
        thaw.wait(60)
        yield TABLE[after:]

    return model


@pytest.mark.parametrize("after", [0, 8])
def test_a_frozen_server_is_taken_out_and_probed_and_its_pages_go_to_the_other(serve, thaw, receipt, after):
    sick, well = serve(frozen(thaw, after)), serve(lambda call: TABLE)
    with closing(ServerEngine([sick.url, well.url])) as engine:
        for _ in range(6):
            result = read_page(receipt, 1, Reader(engine, profile_for(MODEL), model_only=False))
            assert (result.page.status, result.page.fallback, result.tables[0].rows) == ("clean", None, ROWS)
        until(lambda: sick.calls[balance.MAX_STRIKES :])
        assert (engine.servers_out, sick.calls[balance.MAX_STRIKES].image.size) == (1, (64, 64))
        thaw.set()
        until(lambda: not engine.servers_out)


def test_a_request_keeps_its_place_in_the_queue_of_a_server_that_answers_others():
    servers = balance.Servers(["busy", "idle"])
    with servers.take([]) as queued:
        queued.heard_at -= 100
        assert not servers.should_move(queued, [queued.server], 300)
        queued.server.silent_since -= 100
        assert servers.should_move(queued, [queued.server], 300)
        with servers.take([queued.server]) as other:
            other.server.silent_since -= 100
            assert not servers.should_move(queued, [queued.server], 300)


def test_a_lone_slow_server_is_waited_for(serve, thaw):
    with closing(ServerEngine([serve(lambda call: time.sleep(0.6) or "late").url])) as engine:
        assert next(iter(list(engine.stream(REQUEST)))).text == "late"


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (Refuse(402, "pay"), "model_unpaid"),
        (Refuse(429, "slow down"), "model_rate_limited"),
        (Raw(b"<html>Sign in</html>"), "model_bad_answer"),
        (Raw(b'{"choices": [{"message": {"content": "a"}}]}'), "model_bad_answer"),
        (Raw(b'data: {"choi\n\n'), "model_bad_answer"),
        (Raw(b'data: {"hello": 1}\n\ndata: [DONE]\n\n'), "model_bad_answer"),
    ],
)
def test_a_server_that_turns_all_away_is_an_outage_until_it_reads_again(serve, fault, code):
    def refuse(call):
        raise fault

    server = serve(refuse)
    model = worker_model.Model(Settings(vlm_url=server.url))
    assert (model.check(reading=True), model.check(), model.report) == (False, False, code)
    with pytest.raises(ModelUnavailable):
        list(model.engine.stream(REQUEST))
    server.model = lambda call: "blank"
    assert (model.check(), model.report) == (True, None)
    model.engine.close()


def test_two_pages_turned_away_are_an_outage_though_a_probe_passes_and_one_is_not(serve):
    model = worker_model.Model(Settings(vlm_url=serve(lambda call: "blank").url))
    for page in (1, 1, 1):
        model.turned_away(page, "model_rate_limited")
        assert model.check(reading=True)
    model.read_one()
    model.turned_away(2, "model_rate_limited")
    assert model.check(reading=True)
    model.turned_away(3, "model_rate_limited")
    assert (model.check(reading=True), model.problem) == (False, "model_rate_limited")
    model.engine.close()


@pytest.mark.parametrize(("answer", "code"), [("", "model_empty"), ("<p>Quux</p>", "model_unmatched"), (TABLE, None)])
def test_a_page_that_the_model_never_read_says_so(read, receipt, answer, code):
    result, _ = read(receipt, lambda call: answer, model_only=False, max_retries=0)
    assert (result.tables[0].rows, result.page.fallback and result.page.fallback.code) == (ROWS, code)


def test_a_page_out_of_time_says_that_it_fell_back_and_a_native_one_does_not(read, receipt, thaw):
    assert read(receipt, frozen(thaw), model_only=False, page_seconds=0.2)[0].page.fallback.code == "model_timeout"
    assert read(receipt, None, model_only=False, mode="native")[0].page.fallback is None


def test_a_stored_error_names_no_address():
    said = "The model server at http://model:8000/v1 answered 502: no route to model:8000 (10.0.0.7:80) or gpu.corp."
    problem = Problem(code="model_error", detail=said)
    hide_addresses([problem, None], Settings(vlm_url="http://model:8000/v1,https://gpu.corp/v1"))
    assert problem.detail == "The model server answered 502: no route to [address] ([address]) or [address]."
