"""Filling a schema, through a real HTTP server with a simulated model behind it."""

import json
import threading
from contextlib import closing
from itertools import chain, count, repeat

import pytest

from layout.errors import Cancelled, ModelError
from layout.extraction.document import Document
from layout.extraction.runaway import RunawayDetector
from layout.extraction.search import ValueFinder
from layout.result import Unread
from tests.support.filling import Filler, array, obj, prompt_in, read_schema_file, result_of, text_at
from tests.support.model_server import Delta, Drop, Refuse, tokens
from workers.extraction import validate
from workers.extraction.choose import check_constrained
from workers.extraction.extract import fill_schema
from workers.extraction.server import JsonServer

LINES = [
    ["Description", "Qty", "Unit", "Price", "Amount"],
    ["Consulting", "2", "hours", "$30.00", "$60.00"],
    ["Document fee", "1", "", "$1,234.50", "$1,234.50"],
    ["Refund", "4", "pages", "(50.00)", "(200.00)"],
]
INVOICE = result_of(["Northwind Ltd.", "Invoice no: INV-100 Date: 11/15/2019", LINES, [None, ["Total", "$1,094.50"]]])
ITEMS = [
    {"what": "Consulting", "count": 2, "cost": 60},
    {"what": "Document fee", "count": 1, "cost": 1234.5},
    {"what": "Refund", "count": 4, "cost": -200},
]
COLUMNS = {"what": "Description", "count": "Qty", "cost": "Amount"}
ITEM = obj(["what", "cost"], what="string", count="integer", cost="number")
DATE = {"type": "string", "format": "date"}
SCHEMA = obj(["number", "items", "total"], number="string", date=DATE, items=array(ITEM), total="number")
DATA = {"number": "INV-100", "date": "2019-11-15", "items": ITEMS, "total": 1094.5}
LISTED = obj(["items"], items=array(ITEM))

GUESTS = [{"name": name, "age": age} for age, name in enumerate(("Ada", "Ben", "Cyd", "Dot", "Eli"), 31)]
PARTY = result_of([f"We met {guest['name']}, who is {guest['age']}." for guest in GUESTS])
PARTY_SCHEMA = obj(guests=array(obj(name="string", age="integer")))


@pytest.fixture
def fill(serve):
    def run(model, schema=SCHEMA, result=INVOICE, seconds=30, stop=None):
        server = serve(model)
        with closing(JsonServer([server.url], "any", None, seconds)) as client:
            counted = _Counted(client)
            run.result = fill_schema(result, schema, counted, stop or threading.Event())
        run.calls, run.taken = server.calls, counted.taken
        return run.result.extraction

    return run


class _Counted:
    """How many tokens of each answer were taken before hanging up. A server on loopback runs far ahead of that."""

    def __init__(self, client):
        self._client, self.taken = client, []

    def stream(self, *request):
        self.taken.append(0)
        with closing(self._client.stream(*request)) as chunks:
            for chunk in chunks:
                self.taken[-1] = chunk.tokens
                yield chunk


def at_first(answer, then):
    return lambda call: answer if call.number == 0 else then(call)


def codes(extraction):
    return {(flag.pointer, flag.code) for flag in extraction.flags}


def ledger(length):
    rows = [[f"Payee {n:04}x", f"{n % 7}", f"{n * 37 + 1000:,}.25"] for n in range(length)]
    items = [{"what": what, "count": int(n), "cost": float(cost.replace(",", ""))} for what, n, cost in rows]
    return [["Description", "Qty", "Amount"], *rows], items


def test_every_value_is_filled_and_cites_its_place(fill):
    extraction = fill(Filler(DATA))
    assert (extraction.status, extraction.data, extraction.error, extraction.flags) == ("complete", DATA, None, [])
    assert not fill.result.review.needed
    cited = {pointer: text_at(INVOICE, citation) for pointer, citation in extraction.citations.items()}
    assert len(cited) == 12
    assert (cited["/total"], cited["/items/2/cost"]) == ("$1,094.50", "(200.00)")
    assert extraction.citations["/items/1/cost"].bbox == INVOICE.tables[0].cells[14].bbox


def test_the_model_gets_text_and_the_same_schema_in_prompt_and_grammar(fill):
    fill(Filler(DATA))
    for call in fill.calls:
        assert json.loads(prompt_in(call).rpartition("\n")[2]) == read_schema_file(call)
        assert "Document fee" in prompt_in(call)
        assert call.body["max_tokens"]
    assert read_schema_file(fill.calls[1])["properties"]["total"] == {"type": ["number", "null"]}


def test_a_long_table_is_copied_from_a_few_rows_of_it(fill):
    rows, items = ledger(2000)
    extraction = fill(Filler({"items": items}), LISTED, result_of([rows]))
    assert (extraction.status, extraction.data) == ("complete", {"items": items})
    assert len(extraction.citations) == 6000
    assert sum(fill.taken) < 400


def test_a_repeated_item_is_cut_and_the_rest_is_asked_for(fill):
    good = json.dumps({"guests": GUESTS[:2]})[:-2]
    loop = chain([good], repeat(f", {json.dumps(GUESTS[1])}"))
    extraction = fill(at_first(loop, Filler({"guests": GUESTS})), PARTY_SCHEMA, PARTY)
    assert (extraction.status, extraction.data) == ("complete", {"guests": GUESTS})
    assert fill.taken[0] - len(tokens(good)) < 300
    assert "Ada" not in prompt_in(fill.calls[1])


@pytest.mark.parametrize(
    "more",
    [
        lambda n: ITEMS[1],
        lambda n: ITEMS[n % 2],
        lambda n: ITEMS[1] | {"count": 70 + n},
        lambda n: {"what": f"Thing {n}x", "count": 70 + n, "cost": 900 + n},
        lambda n: {"what": None, "count": None, "cost": None},
        lambda n: ITEMS[1] | {f"note {k}": "Document fee" for k in range(20)},
    ],
    ids=["same", "two in turn", "counting", "invented", "empty", "long"],
)
def test_a_model_that_always_loops_is_cut_within_300_tokens_and_is_never_complete(fill, more):
    good = json.dumps({"items": [*ITEMS[:2], more(0)]})[:-2]
    extraction = fill(lambda _: chain([good], (f", {json.dumps(more(n))}" for n in count(1))), LISTED)
    assert (extraction.status, extraction.data) == ("partial", {"items": ITEMS})
    assert max(fill.taken) - len(tokens(good)) < 300
    assert len(fill.calls) <= 6


def test_a_loop_in_prose_that_nothing_follows_keeps_its_good_items_and_is_partial(fill):
    loop = chain([json.dumps({"guests": GUESTS[:2]})[:-2]], repeat(f", {json.dumps(GUESTS[1])}"))
    extraction = fill(at_first(loop, lambda _: '{"guests": []}'), PARTY_SCHEMA, PARTY)
    assert (extraction.status, extraction.data) == ("partial", {"guests": GUESTS[:2]})
    assert codes(extraction) == {("/guests", "runaway")}


def test_a_loop_after_the_last_item_loses_nothing(fill):
    loop = chain([json.dumps({"guests": GUESTS})[:-2]], repeat(f", {json.dumps(GUESTS[4])}"))

    def model(call):
        return Filler({"guests": GUESTS if "Ada" in prompt_in(call) else []})(call)

    extraction = fill(at_first(loop, model), PARTY_SCHEMA, PARTY)
    assert (extraction.status, extraction.data) == ("complete", {"guests": GUESTS})


def test_rows_that_really_repeat_are_all_kept(fill):
    result = result_of([[LINES[0], *[LINES[1]] * 9]])
    extraction = fill(Filler({"items": [ITEMS[0]] * 9}), LISTED, result)
    assert (extraction.status, extraction.data, len(fill.calls)) == ("complete", {"items": [ITEMS[0]] * 9}, 1)
    assert len({citation.bbox for citation in extraction.citations.values()}) == 27


HEAD = obj(["number", "total"], number="string", seller="string", total="number")
HEAD_DATA = {"number": "INV-100", "seller": "Northwind Ltd.", "total": 1094.5}
BEGUN = '{"number": "INV-100", "seller":'
RUNAWAYS = {
    "spaces": (" ", " ", 60),
    "lines": (" ", "\n\t", 60),
    "spaces in a string": (' "North', " ", 60),
    "a phrase": (' "', "Northwind Ltd. ", 300),
    "dots": (' "Northwind', ".", 300),
    "escapes": (' "Northwind', "\\n", 300),
    "digits": (" 1", "0", 300),
    "a key": (" null", ', "seller": null', 300),
}


@pytest.mark.parametrize(("start", "unit", "most"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_is_cut_and_the_fields_that_are_left_are_asked_for(fill, start, unit, most):
    extraction = fill(at_first(chain([BEGUN + start], repeat(unit)), Filler(HEAD_DATA)), HEAD)
    assert extraction.status == "complete"
    assert extraction.data["total"] == 1094.5
    assert fill.taken[0] - len(tokens(BEGUN + start)) <= most
    assert all("number" not in read_schema_file(call)["properties"] for call in fill.calls[1:])


def test_a_field_that_always_runs_away_costs_no_other(fill):
    def model(call):
        if "seller" in read_schema_file(call)["properties"]:
            return chain(['{"seller": "'], repeat("Northwind "))
        return Filler(HEAD_DATA)(call)

    extraction = fill(model, obj(seller="string", number="string", total="number"))
    assert (extraction.status, extraction.data) == ("partial", {"number": "INV-100", "total": 1094.5})
    assert codes(extraction) == {("/seller", "runaway")}


def test_whitespace_from_the_start_fails_after_a_few_tries(fill):
    extraction = fill(lambda _: chain("{", repeat(" ")))
    assert (extraction.status, extraction.data, extraction.error.code) == ("failed", None, "runaway")
    assert max(fill.taken) <= 60
    assert len(fill.calls) <= 12
    assert fill.result.review.needed
    assert fill.result.tables == INVOICE.tables


def test_a_long_passage_of_the_document_is_no_runaway(fill):
    terms = " ".join(f"Clause {n} binds “both” sides." for n in range(60))
    extraction = fill(Filler({"terms": terms}), obj(terms="string"), result_of([terms]))
    assert (extraction.status, extraction.data) == ("complete", {"terms": terms})


@pytest.mark.parametrize("torn", [BEGUN, BEGUN + ' "North', BEGUN + ' null, "total": 1094', BEGUN + " null,"])
def test_an_end_token_in_mid_json_is_never_complete(fill, torn):
    extraction = fill(lambda _: torn, HEAD)
    assert (extraction.status, extraction.data) == ("partial", {"number": "INV-100"})
    assert {("/total", "truncated"), ("/total", "missing")} <= codes(extraction)
    assert fill(at_first(torn, Filler(HEAD_DATA)), HEAD).data["total"] == 1094.5


def test_json_that_is_never_closed_is_not_complete_though_every_field_is_in_it(fill):
    assert fill(lambda _: json.dumps(HEAD_DATA | {"total": "1,094.50"})[:-1], HEAD).status == "partial"
    assert fill(lambda _: json.dumps({"items": ITEMS})[:-2], LISTED).status == "partial"


def test_a_whole_answer_is_taken_whatever_its_finish_reason_and_its_fence(fill):
    ending = {"choices": [{"delta": {}, "finish_reason": "length"}]}
    assert fill(lambda _: ["```json\n", json.dumps(HEAD_DATA, indent=2), "\n```", ending], HEAD).data == HEAD_DATA


@pytest.mark.parametrize("answer", ["{}", '{"items": []}', '{"number": null, "items": [{}], "total": null}'])
def test_an_empty_answer_is_never_complete(fill, answer):
    extraction = fill(lambda _: answer)
    assert (extraction.status, extraction.error.code) == ("failed", "short_of_items")


def test_an_empty_array_is_counted_against_the_tables(fill):
    extraction = fill(Filler(DATA | {"items": []}))
    assert (extraction.status, codes(extraction)) == ("partial", {("/items", "short_of_items")})
    schema = obj(discounts=array(obj(description="string", amount="number")), items=array(ITEM), total="number")
    extraction = fill(Filler(DATA), schema)
    assert (extraction.status, extraction.data["discounts"]) == ("complete", [])


def test_a_total_under_items_with_no_header_does_not_excuse_an_empty_array(fill):
    result = result_of([[None, *LINES[1:], ["Total", "", "", "", "$1,094.50"]]])
    extraction = fill(Filler({"total": 1094.5}), obj(total="number", items=array(ITEM)), result)
    assert codes(extraction) == {("/items", "short_of_items")}


@pytest.mark.parametrize(
    ("kind", "said"), [(array(ITEM), None), ({"type": "object", "additionalProperties": ITEM}, {})]
)
def test_null_for_an_inner_array_and_an_empty_open_object_are_counted_too(fill, kind, said):
    extraction = fill(Filler([{"number": "INV-100", "items": said}]), array(obj(number="string", items=kind)))
    assert codes(extraction) == {("", "short_of_items")}


@pytest.mark.parametrize("stray", [{"description": "Northwind"}, {"description": "Total", "amount": 1094.5}])
def test_a_stray_item_does_not_excuse_the_table_whose_headers_name_the_fields(fill, stray):
    extraction = fill(Filler([stray]), array(obj(description="string", amount="number")))
    assert codes(extraction) == {("", "short_of_items")}


def test_a_one_row_form_beside_the_items_is_not_held_against_an_empty_array(fill):
    terms = [["Salesperson", "Terms"], ["Ada", "Net 30"]]
    data, schema = {"items": ITEMS, "notes": []}, obj(items=array(ITEM), notes=array("string"))
    extraction = fill(Filler(data), schema, result_of([terms, "Items", LINES]))
    assert (extraction.status, extraction.data) == ("complete", data)
    assert fill(Filler({"name": "Bo"}), obj(name="string", items=array(ITEM)), result_of(["Bo", LINES[:2]])).flags


def test_an_invoice_in_a_list_is_no_row_of_its_table_of_totals(fill):
    totals = [None, ["Subtotal", "9.00"], ["Tax", "1.00"], ["Total", "10.00"]]
    data = [{"number": "INV-100", "total": 10}]
    extraction = fill(Filler(data), array(obj(number="string", total="number")), result_of(["No. INV-100", totals]))
    assert (extraction.status, extraction.data) == ("complete", data)


@pytest.mark.parametrize("listed", [[], ITEMS[:1]])
def test_an_answer_short_of_items_is_made_up_by_the_columns_that_the_model_names(fill, listed):
    extraction = fill(Filler(DATA | {"items": listed}, COLUMNS))
    assert (extraction.status, extraction.data) == ("complete", DATA)


@pytest.mark.parametrize("columns", [None, dict.fromkeys(COLUMNS, "Description"), COLUMNS | {"cost": "Price"}])
def test_a_short_answer_with_columns_that_make_no_sense_is_partial(fill, columns):
    extraction = fill(Filler(DATA | {"items": ITEMS[:1]}, columns))
    assert (extraction.status, extraction.data, codes(extraction)) == ("partial", DATA, {("/items", "uncertain_rows")})


def test_some_rows_of_a_table_are_written_by_the_model_and_said_to_be_only_some(fill):
    rows, items = ledger(40)
    extraction = fill(Filler({"items": items[1::2]}, COLUMNS, "some"), LISTED, result_of([rows]))
    assert (extraction.status, extraction.data) == ("partial", {"items": items[1::2]})
    assert extraction.error.detail == "/items: 20 of the 40 rows of table t1 are not among its items."


def test_where_one_item_or_an_array_will_do_the_array_is_filled(fill):
    extraction = fill(Filler({"items": ITEMS}), obj(items={"anyOf": [ITEM, array(ITEM)]}))
    assert (extraction.status, extraction.data) == ("complete", {"items": ITEMS})


def test_a_list_is_counted_too(fill):
    result = result_of(["Guests", tuple(f"• {guest['name']}, aged {guest['age']}" for guest in GUESTS)])
    assert fill(Filler({"guests": GUESTS}), PARTY_SCHEMA, result).status == "complete"
    assert codes(fill(Filler({"guests": GUESTS[:4]}), PARTY_SCHEMA, result)) == {("/guests", "short_of_items")}


def test_a_table_that_goes_on_over_the_page_is_counted_with_its_start(fill):
    rows, items = ledger(6)
    result = result_of([rows[:4]], [[None, *rows[4:]]])
    assert fill(at_first(json.dumps({"items": items[:3]}), Filler({"items": items})), LISTED, result).data == {
        "items": items
    }
    assert codes(fill(Filler({"items": items[:3]}), LISTED, result)) == {("/items", "short_of_items")}


def test_two_tables_with_one_header_fill_two_arrays(fill):
    rows, items = ledger(6)
    data, schema = {"paid": items[:3], "owed": items[3:]}, obj(paid=array(ITEM), owed=array(ITEM))
    result = result_of(["Paid", rows[:4], "Owed", [rows[0], *rows[4:]]])
    extraction = fill(Filler(data), schema, result)
    assert (extraction.status, extraction.data) == ("complete", data)


def test_arrays_inside_items_are_grounded_and_counted(fill):
    schema = obj(invoices=array(obj(number="string", items=array(ITEM))))
    data = {"invoices": [{"number": "INV-100", "items": ITEMS}]}
    extraction = fill(Filler(data), schema)
    assert (extraction.status, extraction.data) == ("complete", data)
    assert text_at(INVOICE, extraction.citations["/invoices/0/items/2/cost"]) == "(200.00)"
    short = Filler({"invoices": [{"number": "INV-100", "items": ITEMS[:2]}]})
    assert codes(fill(short, schema)) == {("/invoices", "short_of_items")}


def test_fields_that_are_parts_of_a_cell_are_written_by_the_model_a_few_rows_at_a_time(fill):
    people = [{"first": f"Ann{n:02}x", "last": f"Lee{n:02}x", "age": 20 + n} for n in range(40)]
    rows = [["Name", "Age"], *([f"{item['first']} {item['last']}", str(item["age"])] for item in people)]
    extraction = fill(Filler(people), array(obj(first="string", last="string", age="integer")), result_of([rows]))
    assert (extraction.status, extraction.data) == ("complete", people)
    assert max(fill.taken) < 600


def test_one_slip_in_the_examples_is_told_of_and_the_table_is_still_copied(fill):
    rows, items = ledger(100)
    slipped = [items[0], items[1] | {"cost": 1}, *items[2:]]
    extraction = fill(Filler({"items": slipped}), LISTED, result_of([rows]))
    assert (extraction.data, codes(extraction), len(fill.calls)) == (
        {"items": items},
        {("/items", "uncertain_column")},
        1,
    )


def test_a_field_from_two_columns_is_the_models_and_the_other_fields_are_still_copied(fill):
    rows = [["Payee", "Debit", "Credit", "Balance"]]
    rows += [[f"Shop {n:02}x", *([f"{n}.50", ""] if n % 4 else ["", f"{n}.50"]), f"{n}9.00"] for n in range(1, 21)]
    items = [{"what": f"Shop {n:02}x", "sum": n + 0.5, "balance": n * 10 + 9} for n in range(1, 21)]
    said = [*items[:10], items[10] | {"balance": 11.5}, *items[11:]]
    extraction = fill(Filler(said), array(obj(what="string", sum="number", balance="number")), result_of([rows]))
    assert (extraction.status, extraction.data) == ("complete", items)


def test_a_field_that_the_model_left_null_is_copied_once_it_names_the_column(fill):
    schema = obj(items=array(obj(what="string", unit_price="number", fee="number")))
    said = {"items": [{"what": item["what"]} for item in ITEMS]}
    extraction = fill(Filler(said, {"what": "Description", "unit_price": "Price"}), schema)
    assert (extraction.status, extraction.data["items"][0]) == ("complete", {"what": "Consulting", "unit_price": 30})
    assert codes(fill(Filler(said, {"fee": "Amount"}), schema)) == {("/items", "uncertain_column")}


def test_sums_and_blank_rows_are_no_items(fill):
    foot = [
        [""] * 5,
        ["", "", "", "Subtotal", "$1,094.50"],
        ["", "", "", "Tax", "$9.00"],
        ["Total", "7", "", "", "1.00"],
    ]
    extraction = fill(Filler({"items": ITEMS}), LISTED, result_of([LINES + foot]))
    assert (extraction.status, extraction.data) == ("complete", {"items": ITEMS})


def test_a_row_of_one_cell_is_not_dropped_in_silence(fill):
    extraction = fill(Filler({"items": ITEMS}), LISTED, result_of([[*LINES, ["for late delivery", "", "", "", ""]]]))
    assert codes(extraction) == {("/items", "uncertain_rows")}


def test_a_header_is_no_item_and_one_that_looks_like_data_is_told_of(fill):
    extraction = fill(Filler({"items": [{"what": "Description"}, *ITEMS]}), LISTED)
    assert (extraction.status, extraction.data) == ("complete", {"items": ITEMS})
    headless = result_of([LINES[1:]])
    assert fill(Filler({"items": ITEMS}), LISTED, headless).data == {"items": ITEMS}
    assert codes(fill(Filler({"items": ITEMS[1:]}), LISTED, headless)) == {("/items", "uncertain_rows")}


def test_an_item_from_outside_the_table_is_told_of(fill):
    extraction = fill(Filler({"items": [*ITEMS, {"what": "Total", "cost": 1094.5}]}), LISTED)
    assert codes(extraction) == {("/items", "uncertain_rows")}


def test_a_value_that_is_not_the_one_by_the_fields_label_is_told_of(fill):
    extraction = fill(Filler({"total": 60, "invoice_no": "Northwind"}), obj(total="number", invoice_no="string"))
    assert codes(extraction) == {("/total", "other_label"), ("/invoice_no", "other_label")}
    result = result_of([[["Item", "Line total"], ["Tea", "2.50"], ["Bun", "1.50"]], [None, ["Total", "4.00"]]])
    assert [fill(Filler({"total": n}), obj(total="number"), result).status for n in (2.5, 4)] == ["partial", "complete"]


def test_tokens_spent_on_reasoning_are_not_taken_for_whitespace():
    detector = RunawayDetector(ValueFinder(Document(INVOICE)))
    assert [detector.push("\n", 500), detector.push("\n", 501), detector.push(" ", 540)] == [None, None, "whitespace"]


def test_what_is_said_once_for_all_rows_is_in_each_item(fill):
    schema = obj(items=array(obj(what="string", cost="number", invoice="string")))
    items = [{"what": item["what"], "cost": item["cost"], "invoice": "INV-100"} for item in ITEMS]
    extraction = fill(Filler({"items": items}), schema)
    assert (extraction.status, extraction.data) == ("complete", {"items": items})


def test_a_header_that_names_a_field_outweighs_the_model_and_the_doubt_is_told(fill):
    said = [{"description": item["what"], "price": item["cost"]} for item in ITEMS]
    extraction = fill(Filler({"items": said}), obj(items=array(obj(description="string", price="number"))))
    assert [item["price"] for item in extraction.data["items"]] == [30, 1234.5, -50]
    assert codes(extraction) == {("/items", "uncertain_column")}


def test_a_nested_field_is_not_taken_from_the_header_that_has_its_last_name(fill):
    money = obj(amount="number")
    prices = zip(ITEMS, (30, 1234.5, -50), strict=True)
    items = [{"what": item["what"], "each": {"amount": n}, "all": {"amount": item["cost"]}} for item, n in prices]
    extraction = fill(Filler(items), array(obj(what="string", each=money, all=money)))
    assert (extraction.status, extraction.data) == ("complete", items)


def test_what_is_invented_is_left_out(fill):
    items = [*ITEMS, {"what": "Gift wrap", "count": 77, "cost": 99}]
    extraction = fill(Filler(DATA | {"number": "INV-101", "total": 1094.55, "date": "2019-11-16", "items": items}))
    assert (extraction.status, extraction.data) == ("partial", {"items": ITEMS})
    assert {("/number", "not_in_document"), ("/date", "not_in_document"), ("/total", "missing")} <= codes(extraction)


def test_what_the_document_does_not_say_is_null_or_left_out(fill):
    schema = obj(["number", "vat"], number="string", iban="string", vat={"type": ["string", "null"]}, to=HEAD)
    extraction = fill(Filler({"number": "INV-100", "iban": "N/A"}), schema)
    assert (extraction.status, extraction.data) == ("complete", {"number": "INV-100", "vat": None})
    extraction = fill(Filler({"number": "INV-100"}), schema | {"required": ["iban"]})
    assert (extraction.status, codes(extraction)) == ("partial", {("/iban", "missing")})
    assert fill.result.review.needed


def test_the_users_own_schema_judges_the_data(fill):
    schema = obj(number={"type": "string", "pattern": "^[0-9]+$"}, total={"type": "number", "maximum": 1000})
    assert codes(fill(Filler(DATA), schema)) == {("/number", "invalid"), ("/total", "invalid")}


@pytest.mark.parametrize("rule", [{"pattern": "^(?=a)(a+)+$"}, {"patternProperties": {"^(a+)+$": {}}}])
def test_a_pattern_that_never_ends_is_stopped_and_the_data_is_kept(fill, monkeypatch, rule):
    monkeypatch.setattr(validate, "SECONDS", 1)
    text = "a" * 80 + "b"
    data = {"code": text if "pattern" in rule else {text: "Tea"}}
    extraction = fill(Filler(data), obj(code=rule), result_of([text, "Tea"]))
    assert (extraction.status, extraction.data, codes(extraction)) == ("partial", data, {("", "unchecked")})
    assert "Simplify its patterns" in extraction.error.detail


def test_a_disputed_cell_and_writing_unread_by_the_table_make_it_partial(fill):
    result = INVOICE.model_copy(deep=True)
    result.tables[0].cells[9].check = "disputed"
    result.pages[0].unread = [Unread(bbox=(500, 700, 600, 710), reason="illegible")]
    assert codes(fill(Filler(DATA), result=result)) == {("/items/0/cost", "disputed_cell")}
    result.pages[0].unread = [Unread(bbox=(0, 73, 300, 80), reason="illegible")]
    assert ("", "page_unread") in codes(fill(Filler(DATA), result=result))


@pytest.mark.parametrize("status", [400, 422, 500])
def test_a_schema_that_the_server_cannot_compile_fails_closed(fill, status):
    def model(_):
        raise Refuse(status, "The provided JSON schema contains features not supported by xgrammar.")

    extraction = fill(model)
    assert (extraction.status, extraction.data, extraction.error.code) == ("failed", None, "schema_refused")
    assert "xgrammar" in extraction.error.detail
    assert len(fill.calls) == 1


@pytest.mark.parametrize("answer", [f"Sure! {json.dumps(DATA)}", "[1, 2]", "null", "", '{"items": NaN}', "[" * 500])
def test_free_text_is_never_used(fill, answer):
    assert fill(lambda _: answer).status == "failed"
    assert all("response_format" in call.body for call in fill.calls)


def test_a_server_that_refuses_vllms_fields_or_fails_once_is_asked_again(fill):
    def model(call):
        if "repetition_penalty" in call.body:
            raise Refuse(400, "Unrecognized request argument supplied: repetition_penalty")
        if call.number == 1:
            raise Drop
        return Filler(DATA)(call)

    assert fill(model).data == DATA


@pytest.mark.parametrize(
    "first",
    [
        ["\n", *[Delta(reasoning_content="Hm {")] * 60],
        ["<think>" + 'Is it {"total": 1}? ' * 20 + "</think>\n\n"],
        ["Let me see. " * 20 + "</think>"],
    ],
)
def test_reasoning_does_not_spoil_the_json(fill, first):
    extraction = fill(lambda _: [*first, '{"total": 1094.5}'], obj(total="number"))
    assert (extraction.status, extraction.data, len(fill.calls)) == ("complete", {"total": 1094.5}, 1)


def test_the_schema_is_sent_even_in_the_barest_request(fill):
    def model(_):
        raise Refuse(400, "Bad request")

    assert fill(model).error.code == "schema_refused"
    assert set(fill.calls[-1].body) == {"model", "messages", "stream", "max_tokens", "response_format"}


def test_a_document_longer_than_the_context_is_shown_in_parts(fill):
    def model(call):
        if len(prompt_in(call)) > 5000 or call.body["max_tokens"] > 1024:
            raise Refuse(400, "This model's maximum context length is 2048 tokens.")
        return json.dumps(
            {"total": 77.5 if "Total: 77.50" in prompt_in(call) else 12 if "12." in prompt_in(call) else None}
        )

    result = result_of([*(f"Nothing of note is in paragraph {n}." for n in range(600)), "Total: 77.50"])
    extraction = fill(model, obj(total="number"), result)
    assert (extraction.status, extraction.data) == ("complete", {"total": 77.5})


def test_a_model_that_stalls_runs_out_of_time_and_what_was_filled_is_kept(fill):
    release = threading.Event()

    def stall():
        while not release.wait(0.05):
            yield None

    extraction = fill(at_first(json.dumps({"items": ITEMS}), lambda _: stall()), seconds=2)
    release.set()
    assert (extraction.status, extraction.data, extraction.error.code) == ("partial", {"items": ITEMS}, "timeout")


def test_the_doctors_check_finds_a_server_that_ignores_the_schema(serve):
    answers = iter(['{"a": "b"}', "Hello!"])
    with closing(JsonServer([serve(lambda _: next(answers)).url], "any", None, 30)) as model:
        check_constrained(model)
        with pytest.raises(ModelError, match="did not keep"):
            check_constrained(model)


def test_it_can_be_stopped(fill):
    stop = threading.Event()
    with pytest.raises(Cancelled):
        fill(lambda call: stop.set() or Filler(DATA)(call), stop=stop)


def test_a_document_with_no_text_asks_no_model(fill):
    assert (fill(Filler(DATA), result=result_of([])).error.code, fill.calls) == ("no_text", [])
