"""Reading a user's schema, and a model's JSON."""

import json
from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from layout.extraction.schema import read_schema
from layout.extraction.schema_tree import BadSchema, for_model, shape_of
from layout.extraction.stream import JsonStream, MalformedJson
from layout.extraction.validation import violations
from tests.support.filling import array, obj

SMALL = obj(größe="number")
SCALARS = st.sampled_from([None, True, False, 0, -12, 10**20, 1.5, -2e-7, 1e22])
TEXTS = st.text('a "\\\n,]}é😀', max_size=5)
FLAT = st.one_of(SCALARS, TEXTS, st.lists(SCALARS, max_size=2), st.dictionaries(TEXTS, SCALARS, max_size=2))
JSON = st.one_of(FLAT, st.lists(FLAT, max_size=3), st.dictionaries(TEXTS, FLAT, max_size=3))
QUICK = settings(max_examples=50)


def deep(levels):
    return array(deep(levels - 1)) if levels else {"type": "string"}


def doubling(levels):
    twice = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"type": "object", "not": {"$ref": "#/$defs/d0"}, "$defs": twice | {f"d{levels}": {}}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_schema_saved_on_windows_is_read(encoding):
    text = json.dumps(SMALL, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert read_schema(text.encode(encoding)) == read_schema("\ufeff" + text) == SMALL


REFUSED = {
    "empty": (b"", "not JSON"),
    "torn": (b'{"type":\n "object",}', "line 2"),
    "Latin-1": ('{"title": "größe"}'.encode("latin-1"), "Save it as UTF-8"),
    "a list": ([], "must be a JSON object"),
    "an example": ({"total": "number"}, "asks for nothing"),
    "a wrong type": (obj(total="money"), "at /properties/total/type"),
    "wrong properties": ({"properties": ["a"]}, "at /properties"),
    "a wrong pattern": (obj(a={"pattern": "("}), "regex"),
    "a wrong draft": (SMALL | {"$schema": []}, r"\$schema"),
    "NaN": (b'{"type": "number", "maximum": NaN}', "NaN"),
    "NUL": (obj(**{"a\0": "string"}), "NUL"),
    "a long number": (b'{"maximum": ' + b"9" * 5000 + b"}", "too long"),
    "a dangling reference": (obj(a={"$ref": "#/$defs/gone"}), "points to nothing"),
    "a file": (obj(a={"$ref": "other.json"}), "not fetched"),
    "recursion": (obj(a=array({"$ref": "#"})), "refers to itself"),
    "large": (SMALL | {"description": "x" * 100_000}, "100 kB"),
    "deep": (deep(17), "limit of 16"),
    "deep in a default": (b'{"type": "array", "default": ' + b"[" * 70 + b"]" * 70 + b"}", "limit of 64"),
    "very deep": (b"[" * 90_000, "limit of 64"),
    "wide": (obj(**{f"f{n}": {} for n in range(1000)}), "1,000"),
    "many values": (obj(a={"enum": list(range(10_000))}), "10,000"),
    "a long list": ({"type": [*range(150), *map(str, range(150))]}, "limit of 200"),
    "many objects": (SMALL | {"$defs": dict.fromkeys(map(str, range(2000)), True)}, "2,000"),
    "slow patterns": (obj(a={"pattern": "[\u0100-\uffff]" * 51}), "limit of 50"),
    "doubling": (doubling(25), "1,000"),
}


@pytest.mark.parametrize(("schema", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_schema_is_refused_with_its_cause(schema, cause):
    with pytest.raises(BadSchema, match=cause):
        read_schema(schema if isinstance(schema, bytes) else json.dumps(schema))


def test_a_schema_at_the_limits_is_read():
    for schema in (deep(16), obj(**{f"f{n}": "string" for n in range(999)})):
        assert read_schema(json.dumps(schema)) == schema


def test_a_remote_reference_is_not_fetched(serve, monkeypatch):
    server, reached = serve(None), []
    monkeypatch.setattr(server, "verify_request", lambda *request: reached.append(request))
    for schema in (obj(a={"$ref": f"{server.url}/a.json"}), SMALL | {"if": {"$ref": server.url}}):
        with pytest.raises(BadSchema, match="not fetched"):
            read_schema(json.dumps(schema))
    assert read_schema(json.dumps(SMALL | {"$schema": server.url}))
    assert not reached


def test_references_by_id_and_by_anchor_are_followed():
    inside = {"money": {"$anchor": "money", "type": "number"}, "name": {"$id": "name", "type": "string"}}
    schema = obj(a={"$ref": "#money"}, b={"$ref": "name"}) | {"$id": "https://example.com/bill", "$defs": inside}
    shape = shape_of(read_schema(json.dumps(schema)))
    assert [inner.types for inner in shape.properties.values()] == [{"number"}, {"string"}]
    assert len(violations(schema, {"a": "x", "b": 1})) == 2


def test_cents_are_multiples_of_a_hundredth():
    flags = violations(array({"multipleOf": 0.01}), [19.99, 0.07, 3, 19.995])
    assert [flag.pointer for flag in flags] == ["/3"]


def test_pydantics_schemas_are_understood_and_loosened_for_the_model():
    class Line(BaseModel):
        amount: Decimal
        unit: Literal["kg", "l"] | None

    class Bill(BaseModel):
        due: date | None = None
        lines: list[Line]
        first: Line | None

    shape = shape_of(read_schema(json.dumps(Bill.model_json_schema())))
    assert shape.properties["due"].is_date
    assert [path for path, _ in shape.leaves()] == [("due",), ("lines",), ("first", "amount"), ("first", "unit")]
    asked = for_model(shape, [("lines",)])
    assert list(asked["properties"]) == ["lines"]
    assert asked["properties"]["lines"]["items"]["properties"] == {
        "amount": {"type": ["number", "string", "null"]},
        "unit": {"type": ["string", "null"], "enum": ["kg", "l", None]},
    }


KEYWORDS = "type properties items anyOf allOf $ref $id $schema enum const required not".split()  # noqa: SIM905
WORDS = st.sampled_from(["object", "array", "string", "#", "#/items", "#/enum/0", "a", True, 1, None])
SCHEMAS = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=3)
)


@QUICK
@given(st.dictionaries(st.sampled_from(KEYWORDS), SCHEMAS, max_size=3))
def test_any_json_is_a_schema_that_can_be_used_or_is_refused(candidate):
    try:
        schema = read_schema(json.dumps({"type": "object"} | candidate))
    except BadSchema as refusal:
        cause = str(refusal)
    else:
        cause = json.dumps([for_model(shape_of(schema)), len(violations(schema, {"a": [1]}))])
    assert cause


@QUICK
@given(JSON, st.sampled_from([None, 2]), st.booleans(), st.integers(1, 9))
def test_json_is_parsed_however_it_is_cut_in_chunks(value, indent, is_ascii, size):
    text, stream = json.dumps(value, indent=indent, ensure_ascii=is_ascii), JsonStream()
    for start in range(0, len(text), size):
        stream.push(text[start : start + size])
    stream.finish()
    assert (stream.is_done, stream.value) == (True, value)


@QUICK
@given(st.lists(JSON, max_size=4), st.data())
def test_a_torn_array_gives_only_its_whole_items(items, data):
    text, stream = json.dumps({"items": items}), JsonStream()
    stream.push(text[: data.draw(st.integers(11, len(text) - 1))])
    stream.finish()
    kept = stream.complete_part()["items"]
    assert not stream.is_done
    assert kept == items[: len(kept)]


@given(st.text('{}[]:,"\\ 1.-eatrun', max_size=14))
def test_only_json_is_taken_for_json(text):
    stream, taken = JsonStream(), ""
    try:
        while text[len(taken) :] and not stream.is_done:
            taken += text[len(taken)]
            stream.push(taken[-1])
    except MalformedJson:
        with pytest.raises(json.JSONDecodeError):
            json.loads(text)
    assert not stream.is_done or json.JSONDecoder().raw_decode(taken.lstrip())[0] == stream.value
