"""Asking a model not to think, on servers that comply, refuse, or mistake the answer for reasoning."""

import threading
from contextlib import closing

import pytest
from PIL import Image

from tests.support.model_server import Delta, Refuse
from workers.config.settings import Settings
from workers.engines.base import Request
from workers.engines.server import ServerEngine
from workers.extraction.choose import check_constrained, open_model

REQUEST = Request(Image.new("RGB", (64, 64)), "read", 4000, 30)
OFF = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
ANSWER = "<p>Travel</p>"


def ask(server, times=1):
    with closing(ServerEngine([server.url])) as engine:
        return [list(engine.stream(REQUEST)) for _ in range(times)][-1]


def thinking_fields(server):
    return [{name: call.body[name] for name in OFF if name in call.body} for call in server.calls]


def when_asked_not_to_think(outcome, otherwise=ANSWER):
    def model(call):
        if "reasoning_effort" not in call.body:
            return otherwise
        if isinstance(outcome, Refuse):
            raise outcome
        return outcome

    return model


@pytest.mark.parametrize("name", ["Qwen/Qwen3.5-9B", "qwen3-vl:8b-instruct", "gemini-2.5-flash"])
def test_pages_and_schemas_ask_for_no_thinking(serve, name):
    server = serve(lambda call: "{}", name=name)
    ask(server)
    with closing(open_model(Settings(vlm_url=server.url))) as model:
        list(model.stream("Fill.", {}, threading.Event()))
    assert thinking_fields(server) == [OFF, OFF]


@pytest.mark.parametrize("name", ["Qwen/Qwen3-VL-8B-Thinking", "qwen3-vl:8b", "qwen3-vl", "deepseek-r1:8b"])
def test_a_model_that_always_thinks_is_not_asked(serve, name):
    server = serve(lambda call: ANSWER, name=name)
    ask(server)
    assert thinking_fields(server) == [{}]


@pytest.mark.parametrize(
    ("said", "left_out"),
    [
        ("Unsupported value: 'reasoning_effort' does not support 'none' with this model.", {"reasoning_effort"}),
        ("Budget 0 is invalid. This model only works in thinking mode.", set(OFF)),
        ("Reasoning is mandatory for this endpoint and cannot be disabled.", set(OFF)),
        ("chat_template is not supported for Mistral tokenizers.", set(OFF)),
        ('invalid think value: "none"', set(OFF)),
        ("Bad request", set(OFF)),
    ],
)
def test_a_refusal_costs_one_try_and_no_other_field(serve, said, left_out):
    server = serve(when_asked_not_to_think(Refuse(400, said)))
    assert ask(server, times=2)[-1].finish == "stop"
    first, *later = (set(call.body) for call in server.calls)
    assert later == [first - left_out] * 2


@pytest.mark.parametrize(
    "outcome",
    [
        Refuse(500, "Unmapped reasoning effort: none"),
        [{"error": {"code": 400, "message": "This model only works in thinking mode."}}],
        [Delta(reasoning=ANSWER)],
    ],
)
def test_a_page_that_fails_for_it_is_sent_again_without_using_a_retry(read, five_table_page, outcome):
    result, calls = read(five_table_page, when_asked_not_to_think(outcome), max_retries=0)
    assert [attempt.outcome for attempt in result.page.attempts] == ["error", "complete"]
    assert set(calls[0].body) - set(calls[1].body) == set(OFF)


@pytest.mark.parametrize("outcome", [[Delta(reasoning="{}")], Refuse(400, "response_format needs thinking to be on")])
def test_a_schema_that_fails_for_it_is_sent_again(serve, outcome):
    server = serve(when_asked_not_to_think(outcome, "{}"))
    with closing(open_model(Settings(vlm_url=server.url))) as model:
        check_constrained(model)
    assert thinking_fields(server) == [OFF, {}]


def test_a_model_that_reasons_anyway_keeps_its_answer_and_is_not_asked_again(serve):
    server = serve(lambda call: [Delta(reasoning="Hm"), ANSWER])
    assert "".join(chunk.text for chunk in ask(server, times=2)) == ANSWER
    assert thinking_fields(server) == [OFF, {}]
