"""Servers other than vLLM: what they refuse, what they list, and how their streams differ."""

from contextlib import closing

import pytest
from PIL import Image

from layout.errors import ModelBusy, ModelError, ModelUnavailable
from tests.support.model_server import MODEL, Delta, Drop, Refuse
from workers.engines.base import Request, StreamChunk
from workers.engines.server import ServerEngine

REQUEST = Request(Image.new("RGB", (64, 64)), "read", 4000, 30)
BAREST = {"model", "messages", "stream", "max_tokens"}
PENALTIES = {"presence_penalty", "frequency_penalty", "repetition_penalty"}
RENAME = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."


def ask(*servers, times=1):
    with closing(ServerEngine([server.url for server in servers])) as engine:
        return [list(engine.stream(REQUEST)) for _ in range(times)][-1]


def refusing(field, said, status=400, answer="ok"):
    def model(call):
        if field in call.body or field in call.body.get("stream_options", ()):
            raise Refuse(status, said(call.body) if callable(said) else said)
        return answer

    return model


def forbidden(field, given):
    return {"detail": [{"loc": ["body", field], "msg": "Extra inputs are not permitted", "input": given}]}


@pytest.mark.parametrize(
    ("field", "status", "said"),
    [
        ("temperature", 400, "Unsupported value: 'temperature' does not support 0 with this model."),
        ("top_p", 400, "`temperature` and `top_p` cannot both be specified for this model."),
        ("top_p", 400, "Unsupported param: top_p"),
        ("repetition_penalty", 400, "Unrecognized request argument supplied: repetition_penalty"),
        ("repetition_penalty", 400, "property 'repetition_penalty' is unsupported"),
        ("frequency_penalty", 400, [{"error": {"message": 'Unknown name "frequency_penalty": Cannot find field.'}}]),
        ("frequency_penalty", 400, "gemini does not support parameters: {'frequency_penalty': 0}"),
        ("stream_options", 422, lambda body: forbidden("stream_options", body["stream_options"])),
        ("presence_penalty", 422, lambda body: forbidden("presence_penalty", body)),
    ],
)
def test_only_the_refused_field_is_dropped_and_it_is_remembered(serve, field, status, said):
    server = serve(refusing(field, said, status))
    assert ask(server, times=2)[0].text == "ok"
    first, *later = (set(call.body) for call in server.calls)
    assert later == [first - {field}] * 2


def test_penalties_refused_as_a_kind_all_go(serve):
    server = serve(refusing("presence_penalty", "Penalty is not enabled for models/gemini-2.5-flash"))
    ask(server)
    assert set(server.calls[0].body) - set(server.calls[1].body) == PENALTIES


def test_usage_is_still_asked_for_where_only_running_usage_is_refused(serve):
    server = serve(refusing("continuous_usage_stats", "Unknown parameter: 'stream_options.continuous_usage_stats'."))
    ask(server)
    assert server.calls[1].body["stream_options"] == {"include_usage": True}


def test_max_tokens_is_renamed_at_its_full_size_for_that_server_only(serve):
    strict, plain = serve(refusing("max_tokens", RENAME)), serve(lambda call: "ok")
    ask(strict, plain, times=4)
    assert [call.body.get("max_completion_tokens") for call in strict.calls] == [None, 4000, 4000]
    assert [call.body["max_tokens"] for call in plain.calls] == [4000, 4000]


def test_a_server_that_ignores_the_renamed_cap_is_hung_up_on(serve):
    last = ask(serve(refusing("max_tokens", RENAME, answer=[Delta(content="ab" * 4000)] * 9)))[-1]
    assert (last.finish, last.tokens) == ("length", 5000)


@pytest.mark.parametrize(
    "said",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: 4000. This model's maximum context length is 4096",
        "max_tokens is too large: 4000. This model supports at most 3072 completion tokens",
        "the request exceeds the available context size",
    ],
)
def test_an_overflow_shrinks_only_its_own_request(serve, said):
    def model(call):
        if call.number == 0:
            raise Refuse(400, said)
        return "ok"

    server = serve(model)
    ask(server, times=2)
    assert [call.body["max_tokens"] for call in server.calls] == [4000, 3000, 4000]


def test_a_refusal_that_names_nothing_gets_the_barest_request_and_special_tokens_come_back(serve):
    server = serve(refusing("top_p", "Bad request"))
    ask(server, times=2)
    assert [set(call.body) - BAREST for call in server.calls[2:]] == [set(), {"skip_special_tokens", "temperature"}]


def test_a_server_that_never_says_why_is_learnt_in_the_end(serve):
    server = serve(refusing("skip_special_tokens", "Bad request"))
    ask(server, times=4)
    assert (len(server.calls), set(server.calls[-1].body) - BAREST) == (7, {"temperature"})


def test_a_refused_image_costs_two_more_tries_and_no_field(serve):
    def model(call):
        if call.number < 3:
            raise Refuse(400, "cannot decode this image")
        return "ok"

    server = serve(model)
    with closing(ServerEngine([server.url])) as engine:
        with pytest.raises(ModelError, match="cannot decode"):
            list(engine.stream(REQUEST))
        list(engine.stream(REQUEST))
    assert server.calls[3].body == server.calls[0].body


def test_a_refused_field_costs_a_page_no_attempt(read, five_table_page):
    result, _ = read(five_table_page, refusing("max_tokens", RENAME, answer="<p>Travel</p>"), max_retries=0)
    assert [attempt.outcome for attempt in result.page.attempts] == ["complete"]


def listing(serve, *names):
    return [serve(None, pages={"/v1/models": {"data": [{"id": name} for name in names]}}).url]


@pytest.mark.parametrize(("names", "chosen"), [(["mine"], "mine"), (["nomic-embed-text", MODEL, "phi"], MODEL)])
def test_the_only_model_or_the_only_vision_model_is_chosen(serve, names, chosen):
    with closing(ServerEngine(listing(serve, *names))) as engine:
        assert engine.model == chosen


@pytest.mark.parametrize("names", [("one", "two"), (MODEL, "granite-docling")])
def test_any_other_list_of_models_is_refused_and_shown(serve, names):
    with pytest.raises(ModelUnavailable, match=f"{', '.join(names)}. Name one with --model"):
        ServerEngine(listing(serve, *names))


@pytest.mark.parametrize(
    ("delta", "chunk"),
    [
        (Delta(reasoning="Hm"), StreamChunk("", 1, reasoning="Hm")),
        (Delta(reasoning_content="Hm", content=None), StreamChunk("", 1, reasoning="Hm")),
        (
            Delta(content=[{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]),
            StreamChunk("", 1, None, "Hm"),
        ),
        (Delta(content=[{"type": "text", "text": "a"}, {"type": "text", "text": "b"}]), StreamChunk("ab", 1)),
    ],
)
def test_reasoning_is_apart_and_counted_and_content_may_be_parts(serve, delta, chunk):
    assert ask(serve(lambda call: [delta], name="Qwen3-VL-8B-Thinking")) == [chunk, StreamChunk("", 1, "stop")]


def hanging_up(text, end):
    def model(call):
        yield text
        if end is None:
            raise Drop
        yield end

    return model


@pytest.mark.parametrize("end", [None, {"choices": []}, {"error": "prediction aborted, token repeat limit reached"}])
def test_a_hang_up_after_equal_tokens_is_a_loop(serve, end):
    assert ask(serve(hanging_up("Total" + "." * 30, end)))[-1] == StreamChunk("", 31, "repetition")


@pytest.mark.parametrize(("text", "end"), [("." * 40 + "Total", None), ("." * 9, None), ("." * 40, {"error": "dead"})])
def test_any_other_broken_stream_is_an_outage(serve, text, end):
    with pytest.raises(ModelBusy):
        ask(serve(hanging_up(text, end)))


def test_equal_tokens_with_a_finish_reason_are_an_answer(serve):
    assert ask(serve(lambda call: "." * 40))[-1].finish == "stop"


def test_doctags_without_their_tags_end_the_page_with_advice(read, five_table_page):
    untagged = "<loc_0><loc_0><loc_500><loc_500>ItemCountPriceRope1248.50"  # as llama.cpp sends a table
    result, calls = read(five_table_page, lambda call: untagged, "granite-docling")
    assert (result.page.status, result.page.error.code, len(calls)) == ("failed", "model_drops_tags", 1)
    assert "Start llama.cpp with --special" in result.page.error.detail


@pytest.mark.parametrize("answer", ["<doctag><text><loc_5><loc_5><loc_9><loc_9>A</text>", "<local>", "See <loc_1>"])
def test_other_answers_with_boxes_are_passed_on(serve, answer):
    assert "".join(chunk.text for chunk in ask(serve(lambda call: answer))) == answer
