"""Values that a reviewer sets: how they are checked, and what becomes of them and of the flags."""

import pytest

from layout.errors import BadOption
from layout.result import Alternative, Extraction, Flag, Problem, Region
from layout.semantics.review import with_extraction
from tests.support import invoices
from tests.support.results import page, result
from tests.support.reviewing import Reviewed, in_place, ruled
from tests.support.typed_pages import INVOICE, flags, typed, with_schema

PLACE = {"page": 1, "bbox": [40, 40, 90, 48]}
SUM = "does_not_add_up"
ROW = {"type": "object", "properties": {"name": {"type": "string"}, "fare": {"type": "number", "maximum": 500}}}
OWN = {
    "properties": {"code": {"type": "string", "maxLength": 3}, "trips": {"items": ROW | {"required": ["name"]}}},
    "required": ["code"],
}


def invoice(text=INVOICE, xml=None):
    return Reviewed(with_schema(typed(text), "invoice", xml), "invoice", xml)


def trips(**more):
    """A schema of the user's own as a model has filled it, with a flag on each fare."""
    original = result(in_place(page(ruled("Trip|Fare; Taxi|72.50; Bus|2.00; Tram|3.10"))))
    rows = original.tables[0].rows[1:]
    cited = {f"/trips/{c.row - 1}/{('name', 'fare')[c.col]}": c.bbox for c in original.tables[0].cells[2:]}
    about = {
        "status": "partial",
        "data": {"code": "A", "trips": [{"name": name, "fare": float(fare)} for name, fare in rows]},
        "citations": {pointer: Region(page=1, bbox=bbox) for pointer, bbox in cited.items()},
        "flags": [Flag(pointer=f"/trips/{n}/fare", code="other_label", detail="") for n in range(3)],
    }
    return Reviewed(with_extraction(original, Extraction(**about | more)), OWN)


def test_a_value_is_confirmed_typed_pointed_at_or_taken_from_the_alternatives():
    original = with_schema(typed(INVOICE), "invoice", None)
    original.extraction.alternatives["/buyer"] = [Alternative(value="Wile", confidence=0.2, page=1, bbox=(1, 2, 3, 4))]
    job = Reviewed(original, "invoice")
    now = job.set(
        {"/number": "A-17", "/seller": "ACME", "/buyer": "Wile", "/iban": "X", "/date": None}, places={"/iban": PLACE}
    )
    cited = {name: now.citations.get(f"/{name}") for name in ("number", "seller", "buyer", "iban", "date")}
    assert cited == {
        "number": original.extraction.citations["/number"], "seller": None, "date": None,
        "buyer": Region(page=1, bbox=(1, 2, 3, 4)), "iban": Region(**PLACE),
    }  # fmt: skip
    assert {now.confidence[pointer] for pointer in now.reviewed} == {1}
    assert (now.status, "/buyer" in now.alternatives, job.now.pages) == ("complete", False, original.pages)
    assert {("/extraction/data/seller", "Acme Tools GmbH", "ACME"), ("/extraction/data/number", "A-17", "A-17")} < {
        *job.told
    }


def test_what_was_set_outlives_corrections_and_overrules_the_xml():
    job = invoice(xml=invoices.cii())
    job.set({"/seller": "ACME", "/items/0/description": "Big anvil", "/number": "B-1"})
    job.add_table((30, 150, 450, 200))
    now = job.reword("Wile Trading Ltd", "Coyote Trading Ltd").extraction
    assert [now.data[name] for name in ("seller", "number", "buyer")] == ["ACME", "B-1", "Coyote Trading Ltd"]
    assert (now.data["items"][0]["description"], now.pinned, now.confidence["/seller"]) == ("Big anvil", ["/items"], 1)


def test_a_pinned_list_keeps_its_rows_and_its_other_values_follow_their_cells():
    job = trips()
    assert flags(job.set({"/trips/0/fare": 70}, remove=["/trips/1"])) == {("/trips/1/fare", "other_label")}
    job.cell(1, 1, "75.00")
    now = job.cell(3, 1, "3.70").extraction
    assert now.data["trips"] == [{"name": "Taxi", "fare": 70}, {"name": "Tram", "fare": 3.7}]
    assert ("/trips/1/name", "stale") in flags(job.reshape("Trip|Fare; Taxi|75.00").extraction)
    now = job.set({"/trips": now.data["trips"][::-1], "/trips/-": {"name": "Ferry"}}, texts={"/trips/2/fare": "4.50"})
    assert (now.status, job.now.review.needed, now.reviewed, now.pinned) == ("complete", False, ["/trips"], [])
    assert (now.citations["/trips/1/name"].bbox[1], now.data["trips"][2]) == (214, {"name": "Ferry", "fare": 4.5})


def test_a_sum_s_flag_goes_once_the_data_adds_up():
    job = invoice(INVOICE.replace("20.00", "70.00").replace("5.00", "6.00"))
    assert ("/items", SUM) in flags(job.now.extraction)
    assert ("/items", SUM) not in flags(job.set({"/items/1/amount": 20}))
    assert ("/items", SUM) not in flags(job.reword("Hill Road 1", "Hill Road 2").extraction)


def test_a_value_that_breaks_a_sum_flags_one_term_after_another():
    job = invoice()
    assert flags(job.set({"/total": 191})) == {("/net", SUM)}
    assert flags(job.reword("Hill Road 1", "Hill Road 2").extraction) == {("/net", SUM)}
    assert flags(job.set({"/net": 100})) == {("/tax", SUM)}
    assert (flags(job.set({"/tax": 19})), job.now.review.needed) == (set(), False)
    job.revert(1)
    assert flags(job.set({"/items/-": {"amount": 5}})) == {("/net", SUM)}
    assert job.set(remove=["/items/2"]).status == "complete"


def test_a_failed_extraction_is_keyed_in():
    job = Reviewed(with_schema(typed("Hello"), "bank_statement", None), "bank_statement")
    now = job.set({"/opening_balance": 10, "/transactions": [{"amount": 5}]})
    assert (flags(now), now.data["transactions"][0]["date"]) == ({("/closing_balance", "missing")}, None)
    assert job.set({"/closing_balance": 15}).status == "complete"
    assert job.reword("Hello", "Hullo").extraction.data["closing_balance"] == 15
    job.revert(1)
    now = job.set({"": {"holder": "Wile", "other_accounts": [{"account": "7"}]}})
    assert (now.status, now.error, now.data["other_accounts"][0]["transactions"]) == ("complete", None, [])


def test_what_a_model_never_filled_must_be_answered():
    down = Problem(code="model_unreachable", detail="No connection.")
    job = trips(status="failed", data=None, citations={}, flags=[], error=down)
    assert flags(job.set({"/code": "A"})) == {("/trips", "missing")}
    assert job.set({"/trips": None}).model_dump(include={"status", "data"}) == {
        "status": "complete",
        "data": {"code": "A"},
    }
    job = trips(flags=[], error=down)
    assert flags(job.set({"/code": "B"})) == {("", down.code)}
    job.set(dismiss=[{"pointer": "", "code": down.code}])
    assert job.cell(1, 1, "70.00").extraction.status == "complete"


def test_a_dismissal_outlives_a_refill_but_hides_no_later_change():
    job = trips(flags=[])
    stale = [{"pointer": "", "code": "stale"}]
    job.reshape("Trip|Fare; Taxi|72.50; Bus|2.00; Tram|3.10; Ferry|9.00")
    assert job.set(dismiss=stale).status == job.cell(0, 0, "Journey").extraction.status == "complete"
    assert flags(job.type((50, 500, 200, 510), "Cab 12.00").extraction) == {("", "stale")}


@pytest.mark.parametrize(
    ("pointer", "text", "is_pointed", "value"),
    [
        ("/total", "1.589,80", False, 1589.8),
        ("/total", "1,589", False, 1589),
        ("/total", "Total: € 7.50", True, 7.5),
        ("/total", " ", False, None),
        ("/date", "27Mar21", False, "2021-03-27"),
        ("/date", "Date: 13/04/2021", True, "2021-04-13"),
        ("/type", "Credit note", False, "credit_note"),
        ("/currency", "€", False, "EUR"),
    ],
)
def test_a_text_is_read_by_its_field_s_type(pointer, text, is_pointed, value):
    job = Reviewed(typed(INVOICE), "invoice")
    assert job.set(texts={pointer: text}, places={pointer: PLACE} if is_pointed else {}).data[pointer[1:]] == value


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"values": {"/totl": 1}}, "Did you mean `total`"),
        ({"values": {"/items/-": {"amont": 1}}}, "Did you mean `amount`"),
        ({"values": {"/items/0/amount": 1}}, "has 0 rows"),
        ({"values": {"/total/a": 1}}, "single value"),
        ({"values": {"total": 1}}, "not a JSON pointer"),
        ({"values": {"/total": "1"}}, "takes a number or null"),
        ({"values": {"/total": True}}, "takes a number or null"),
        ({"values": {"/total": 10**400}}, "finite"),
        ({"values": {"/items": None}}, "takes a list"),
        ({"values": {"": None}}, "cannot be null"),
        ({"values": {"/date": "2021-02-30"}}, "real date"),
        ({"values": {"/type": "bill"}}, "Choose from 'invoice'"),
        ({"values": {"/seller": "\0"}}, "U\\+0000"),
        ({"values": {"/total": 1}, "places": {"/net": PLACE}}, "not a single value that is set"),
        ({"values": {"/total": 1}, "places": {"/total": PLACE | {"bbox": [9, 9, 1, 1]}}}, "no area"),
        ({"values": {"/total": 1}, "remove": ["/net"]}, "not a row"),
        ({"values": {"/total": 1}, "dismiss": [{"pointer": "", "code": "stale"}]}, "no flag 'stale'"),
        ({"texts": {"/total": "33.7S"}, "places": {"/total": PLACE}}, "cannot be read"),
        ({"texts": {"/total": "1.589"}}, "could be 1.589 or 1589"),
        ({"texts": {"/date": "03/04/2021"}}, "could be 2021-03-04 or 2021-04-03"),
        ({}, "Send `values`"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(body, cause):
    with pytest.raises(BadOption, match=cause):
        Reviewed(typed("Hello"), "invoice").set(**body)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"/code": "ABCD"}, "maxLength"),
        ({"/code": None}, "takes a text"),
        ({"/trips/0/fare": 501}, "maximum"),
        ({"/trips/-": {"fare": 1}}, "`/trips/3/name` is required"),
    ],
)
def test_a_value_is_held_to_the_user_s_schema(values, cause):
    with pytest.raises(BadOption, match=cause):
        trips().set(values)
