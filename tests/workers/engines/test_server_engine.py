import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

from layout.errors import Cancelled, ModelBusy, ModelError, ModelUnavailable
from tests.support.model_server import MODEL, Refuse
from workers.engines.base import Request, StreamChunk
from workers.engines.profiles import profile_for
from workers.engines.server import ServerEngine

REQUEST = Request(Image.new("RGB", (64, 64)), "read", 4000, 30)


def ask(*servers, times=1, **options):
    with closing(ServerEngine([server.url for server in servers], **options)) as engine:
        return [list(engine.stream(REQUEST)) for _ in range(times)][-1]


def test_the_request_is_greedy_and_capped_with_the_image_first(serve):
    server = serve(lambda call: "Hello 1", key="secret")
    assert ask(server, api_key="secret")[-2:] == [StreamChunk("1", 3), StreamChunk("", 3, "stop")]
    body = server.calls[0].body
    assert [part["type"] for part in body["messages"][0]["content"]] == ["image_url", "text"]
    expected = {
        "model": MODEL,
        "max_tokens": 4000,
        "temperature": 0,
        "repetition_penalty": 1,
        "skip_special_tokens": False,
    }
    assert {name: body[name] for name in expected} == expected


def test_a_wrong_key_is_refused_before_any_page(serve):
    with pytest.raises(ModelUnavailable, match=r"401: Unauthorized\. Check WHITEOUT_VLM_API_KEY"):
        ServerEngine([serve(lambda call: "", key="secret").url], api_key="other")


def test_fields_that_only_vllm_knows_are_dropped_once_refused(serve):
    def strict(call):
        if "skip_special_tokens" in call.body:
            raise Refuse(400, "Unrecognized request argument supplied: skip_special_tokens")
        return "ok"

    server = serve(strict)
    assert (ask(server, times=2)[0].text, len(server.calls)) == ("ok", 3)


def test_the_cap_is_lowered_to_fit_a_small_context(serve):
    def small(call):
        if call.body["max_tokens"] > 2500:
            raise Refuse(400, "This model's maximum context length is 4096 tokens")
        return "ok"

    assert ask(serve(small))[0].text == "ok"


@pytest.mark.parametrize(
    ("status", "kind"), [(400, ModelError), (404, ModelUnavailable), (429, ModelBusy), (503, ModelBusy)]
)
def test_refusals_are_sorted_by_whether_waiting_helps(serve, status, kind):
    def refuse(call):
        raise Refuse(status, "because")

    with pytest.raises(ModelError, match=f"{status}: because") as caught:
        ask(serve(refuse))
    assert type(caught.value) is kind


def test_the_servers_own_repetition_stop_counts_as_a_loop(read, five_table_page):
    stopped = ["<p>Travel expenses</p>", {"choices": [{"delta": {}, "finish_reason": "repetition"}]}]
    result, _ = read(five_table_page, lambda call: stopped, max_retries=0)
    assert result.page.attempts[0].outcome == "loop"


def test_several_urls_take_turns(serve):
    servers = serve(lambda call: "a"), serve(lambda call: "b")
    ask(*servers, times=4)
    assert [len(server.calls) for server in servers] == [2, 2]


def test_a_server_that_fails_passes_its_request_on_and_is_rested(serve):
    def dead(call):
        raise Refuse(503, "the engine is dead")

    servers = serve(dead), serve(lambda call: "b")
    assert ask(*servers, times=4)[0].text == "b"
    assert [len(server.calls) for server in servers] == [1, 4]


def test_a_busy_server_is_passed_over(serve):
    servers = serve(lambda call: "a"), serve(lambda call: "b")
    with closing(ServerEngine([server.url for server in servers])) as engine, closing(engine.stream(REQUEST)) as held:
        assert next(held).text == "a"
        assert [next(iter(list(engine.stream(REQUEST)))).text for _ in range(3)] == ["b"] * 3


def test_a_stop_ends_the_wait_for_a_server_that_has_not_answered(serve):
    request, released = replace(REQUEST, stop=threading.Event()), threading.Event()

    def silent(call):
        request.stop.set()
        released.wait(60)
        return "late"

    start = time.monotonic()
    with closing(ServerEngine([serve(silent).url])) as engine, pytest.raises(Cancelled):
        list(engine.stream(request))
    released.set()
    assert time.monotonic() - start < request.seconds


@pytest.mark.parametrize("size", [(1700, 2200), (900, 30), (5000, 700)])
def test_qwen_gets_whole_blocks_within_its_token_budget(size):
    width, height = profile_for(MODEL).fit(Image.new("RGB", size)).size
    assert width % 32 == height % 32 == 0
    assert 0 < width * height <= 2048 * 32 * 32
