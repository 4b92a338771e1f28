"""The settings that add, replace and remove the fields of a request."""

import json
import threading
from contextlib import closing

import pytest
from PIL import Image

import whiteout
from layout.errors import BadOption, ModelError
from tests.support.model_server import Refuse
from workers.config.settings import load_settings
from workers.engines.base import Request
from workers.engines.choose import open_server
from workers.engines.probe import draw_page
from workers.extraction.choose import open_model

REQUEST = Request(Image.new("RGB", (64, 64)), "read", 4000, 30)


def ask(server, extra_body):
    with closing(open_server(load_settings(vlm_url=server.url, vlm_extra_body=json.dumps(extra_body)))) as engine:
        list(engine.stream(REQUEST))
    return server.calls[-1].body


def test_fields_are_added_replaced_and_removed(serve):
    body = ask(serve(lambda call: "ok"), {"top_k": 1, "temperature": 0.1, "top_p": None, "stream_options": None})
    assert (body["top_k"], body["temperature"], body["reasoning_effort"]) == (1, 0.1, "none")
    assert {"top_p", "stream_options"}.isdisjoint(body)


@pytest.mark.parametrize(
    "extra_body",
    [
        {"reasoning_effort": "high"}, {"reasoning_effort": None}, {"reasoning": {"effort": "low"}},
        {"chat_template_kwargs": {"enable_thinking": True}},
    ],
)  # fmt: skip
def test_the_users_word_on_thinking_is_the_only_one(serve, extra_body):
    body = ask(serve(lambda call: "ok"), extra_body)
    for name in ("reasoning", "reasoning_effort", "chat_template_kwargs"):
        assert body.get(name) == extra_body.get(name)


@pytest.mark.parametrize("name", ["temperature", "top_k", "odd[(name"])
def test_a_refused_field_of_the_users_is_never_left_out(serve, name):
    def model(call):
        raise Refuse(400, f"Unknown parameter: '{name}'.")

    server = serve(model)
    with pytest.raises(ModelError, match="Unknown parameter") as caught:
        ask(server, {name: 1})
    assert caught.value.detail.endswith(f"Correct or remove {name} in WHITEOUT_VLM_EXTRA_BODY.")
    assert all(call.body[name] == 1 for call in server.calls)


@pytest.mark.parametrize(
    ("is_apart", "schema_extra_body", "top_k"),
    [(False, None, 1), (False, "{}", None), (False, '{"top_k": 2}', 2), (True, None, None), (True, '{"top_k": 2}', 2)],
)
def test_schemas_take_the_pages_fields_only_on_the_same_server(serve, is_apart, schema_extra_body, top_k):
    server = serve(lambda call: "{}")
    urls = {"vlm_url": serve(None).url, "schema_url": server.url} if is_apart else {"vlm_url": server.url}
    settings = load_settings(**urls, vlm_extra_body='{"top_k": 1}', schema_extra_body=schema_extra_body)
    with closing(open_model(settings)) as model:
        list(model.stream("Fill.", {}, threading.Event()))
    assert server.calls[0].body.get("top_k") == top_k


@pytest.mark.parametrize(
    ("value", "says"),
    [
        ("top_k=1", "a JSON object"), ("[1]", "a JSON object"), ('{"top_k": NaN}', "a JSON object"),
        ('{"stream": false}', "may set stream"), ('{"max_tokens": null}', "may set max_tokens"),
        ('{"response_format": {}}', "may set response_format"),
    ],
)  # fmt: skip
def test_a_bad_value_is_refused_by_the_settings_name(monkeypatch, value, says):
    monkeypatch.setenv("WHITEOUT_SCHEMA_EXTRA_BODY", value)
    with pytest.raises(BadOption, match=f"WHITEOUT_SCHEMA_EXTRA_BODY is not valid: .*{says}"):
        load_settings()


def test_parse_takes_a_dict(serve, tmp_path):
    server, path = serve(lambda call: "<p>Ink</p>"), tmp_path / "page.png"
    draw_page().save(path)
    whiteout.parse(path, vlm_url=server.url, vlm_extra_body={"top_k": 1}, max_retries=0, model_only=True)
    assert server.calls[0].body["top_k"] == 1
    with pytest.raises(BadOption, match="`vlm_extra_body` cannot be sent as JSON"):
        whiteout.parse(path, vlm_extra_body={"stop": {"a"}})
