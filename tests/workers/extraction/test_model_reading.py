"""What a built-in schema is filled with: the threshold, and a model's reading if one is to be asked."""

import itertools
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from layout.documents.filling import with_one_document
from layout.errors import BadOption
from layout.extraction.builtin.names import NAMES
from layout.extraction.builtin.schemas import SCHEMAS
from tests.support.filling import Filler, result_of
from tests.support.invoices import LINES, TOTALS
from tests.support.model_server import ModelServer, Refuse
from workers.config.options import Options
from workers.config.settings import Settings
from workers.extraction import builtin, model_reading
from workers.extraction.filler import SchemaFiller

ITEMS = [
    {"description": "Anvil", "quantity": 2, "unit_price": 40, "amount": 80},
    {"description": "Rope", "quantity": 4, "unit_price": 5, "amount": 20},
]
ANSWER = {"seller": "Acme GmbH", "buyer": "Nobody Ltd", "total": 119, "items": ITEMS}


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(model, **more):
            stack.callback((server := ModelServer(model, **more)).stop)
            return server

        yield serve


@pytest.fixture
def fill(monkeypatch):
    """Fills an invoice, and returns the threshold and the model's reading that `fill_builtin` was given."""
    calls = []
    monkeypatch.setattr(builtin, "fill_builtin", lambda result, *given: calls.append(given[2:4]) or None)
    monkeypatch.setattr(model_reading, "_paused_until", {})

    def fill(mode="native", min_confidence=None, **settings):
        options = Options(mode, schema="invoice", min_confidence=min_confidence)
        filler = SchemaFiller(Settings(**settings), options, SimpleNamespace(run=lambda *_: None), None)
        filler.connect()
        list(
            filler.fill(
                [(SimpleNamespace(source=None), with_one_document(result_of(["Acme GmbH", LINES, TOTALS]), "invoice"))]
            )
        )
        return calls.pop()

    return fill


def test_the_model_s_reading_has_only_what_is_on_the_page(fill, serve):
    threshold, reading = fill(min_confidence=0, schema_url=serve(Filler(ANSWER)).url)
    assert (threshold, set(SCHEMAS)) == (0, set(NAMES))
    assert {name: reading.data[name] for name in ANSWER} == ANSWER | {"buyer": None}
    assert "/total" in reading.citations


def test_the_main_server_is_asked_only_if_it_reads_the_pages_and_can_fill_a_schema(fill, serve, caplog):
    main, reader = serve(Filler(ANSWER)), serve(Filler(ANSWER), name="ibm-granite/granite-docling-258M")
    assert fill("native", vlm_url=main.url) == fill("model", vlm_url=reader.url) == fill("model") == (None, None)
    assert not main.calls + reader.calls + [record for record in caplog.records if record.levelname == "WARNING"]
    assert fill("auto", vlm_url=main.url)[1].data["total"] == 119


def test_a_reading_that_the_server_cuts_short_is_left_out_with_a_warning(fill, serve, caplog):
    def lists_only(call):
        if "seller" in str(call.body["response_format"]):
            raise Refuse(400, "No.")
        return Filler(ANSWER)(call)

    assert fill(schema_url=serve(lists_only).url) == (None, None)
    assert "filled without the model" in caplog.text


def test_a_server_that_hangs_holds_up_one_document_and_not_the_next(fill, serve, monkeypatch):
    monkeypatch.setattr(model_reading, "QUICK_FAILURE_SECONDS", 0)
    server = serve(lambda call: (time.sleep(0.02) for _ in itertools.count()))
    for _ in range(2):
        assert fill(schema_url=server.url, schema_seconds=0.2) == (None, None)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("threshold", "schema", "told"),
    [(1.5, "invoice", "from 0 to 1"), (float("nan"), "invoice", "from 0 to 1"), (0, None, "needs a schema")],
)
def test_a_threshold_is_refused_out_of_range_or_with_no_schema(threshold, schema, told):
    with pytest.raises(BadOption, match=told):
        Options(schema=schema, min_confidence=threshold)
