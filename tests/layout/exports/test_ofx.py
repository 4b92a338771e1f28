"""Statements as OFX, read back by two parsers that are not ours."""

import io
import warnings
from decimal import Decimal

import pytest
from ofxparse import OfxParser
from ofxtools.Parser import OFXTree

from layout.errors import Conflict
from layout.exports.ofx import to_ofx
from tests.support.bundles import OTHER, booking, bundle, invoice, statement


def read(*documents):
    """Returns each statement's response as ofxtools has it, once ofxparse has found the same."""
    content, tree = to_ofx(bundle(*documents)), OFXTree()
    tree.parse(io.BytesIO(content))
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # as for a text that is too long
        responses = list(tree.convert().bankmsgsrsv1)
        warnings.simplefilter("ignore")
        accounts = OfxParser.parse(io.BytesIO(content)).accounts
    assert [
        (account.statement.balance, [(row.id, row.amount, row.memo) for row in account.statement.transactions])
        for account in accounts
    ] == [(one.stmtrs.ledgerbal.balamt, [(t.fitid, t.trnamt, t.memo or "") for t in rows(one)]) for one in responses]
    return responses


def rows(response):
    return list(response.stmtrs.banktranlist)


def ids(*documents):
    return [row.fitid for response in read(*documents) for row in rows(response)]


def test_each_account_of_each_statement_has_its_transactions_and_closing_balance():
    savings = {"account": "FR76" + "1" * 23, "currency": "KWD", "closing_balance": -0.125, "transactions": []}
    first, other, second = read(invoice(), statement(other_accounts=[savings]), statement(closing_balance=7))
    assert [(str(row.dtposted.date()), row.trntype, str(row.trnamt), row.memo) for row in rows(first)] == [
        *[("2026-03-02", "DEBIT", "-4.50", "Coffee")] * 2,
        ("2026-03-30", "CREDIT", "1000.10", "Salary"),
    ]
    assert [str(one.stmtrs.ledgerbal.balamt) for one in (first, other, second)] == ["1091.10", "-0.125", "7.00"]
    assert (first.stmtrs.account.acctid, other.stmtrs.curdef) == ("DE89370400440532013000", "KWD")
    assert {one.status.severity for one in (first, other, second)} == {"INFO"}


def test_ids_differ_for_like_transactions_and_stay_when_another_is_corrected():
    before = ids(statement())
    assert (len(set(before)), ids(statement(opening_balance=100.0))) == (3, before)
    corrected = [booking(amount=-9), booking(description="Café"), booking(), booking("2026-03-30", 1000.1)]
    assert ids(statement(transactions=corrected))[1:] == before
    assert not set(before) & {*ids(statement(opening_balance=91)), *ids(statement(account="2"))}


def test_a_description_stays_text():
    text = "Müller & Söhne </MEMO><TRNAMT>9 &amp; 東京"
    plain, long = rows(read(statement(transactions=[booking(description=d) for d in (text, "a\r\n\0" * 200)]))[0])
    assert (plain.memo, plain.trnamt, long.name[:3]) == (text, Decimal("-4.5"), "a �")


@pytest.mark.parametrize(
    ("document", "checked", "says"),
    [
        (statement("/holder"), [False] * 3, "Incomplete: the data is partial. holder: Check it."),
        (statement("/transactions/1/amount"), [False, True, False], "partial"),
        (statement("/transactions"), [True] * 3, "partial"),
        (statement(transactions=[booking(), booking(amount=None)]), [True], "no amount: 1"),
        (statement(transactions=[booking(), booking(date=None)]), [False, True], "no date: 1"),
        (statement(currency="$"), [False] * 3, "currency is not known"),
    ],
)
def test_data_with_a_doubt_or_a_gap_does_not_look_whole(document, checked, says):
    (response,) = read(document)
    assert (response.status.severity, says in response.status.message) == ("WARN", True)
    assert ["[Check: " in row.memo for row in rows(response)] == checked


def test_a_closing_balance_is_worked_out_aloud_and_never_made_up():
    newest_first = [booking("2026-03-09", balance=1), booking(balance=5.5)]
    unknown = {"closing_balance": None, "opening_balance": None}
    summed, latest = read(statement(closing_balance=None), statement(**unknown, transactions=newest_first))
    assert [str(one.stmtrs.ledgerbal.balamt) for one in (summed, latest)] == ["1091.10", "1.00"]
    assert all("No closing balance was read" in one.status.message for one in (summed, latest))
    (kept,) = read(statement(), statement(**unknown))
    assert "An account on page 2 has no closing balance" in kept.status.message
    for documents, says in (([statement(**unknown)], "no closing balance"), ([invoice(), OTHER], "No bank statement")):
        with pytest.raises(Conflict, match=says):
            read(*documents)
