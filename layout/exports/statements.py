"""The accounts of a file's statements as a bank's download has them, with a warning for each gap or doubt."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from pydantic import JsonValue

from layout.errors import Conflict
from layout.exports.documents import ShownDocument, shown_documents
from layout.exports.messages import why_not_complete
from layout.exports.presentation import incomplete_notice, pages_left_out
from layout.result import Result
from layout.text.dates import parse_date

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_IN_TRANSACTION = re.compile(r"(.*/transactions/[0-9]+)(?:/.*)?")
# A flag on one of these says that transactions may be missing or wrong, and not which.
_ABOUT_ALL_TRANSACTIONS = re.compile(r"|.*/(?:transactions|opening_balance|closing_balance|other_accounts(?:/\d+)?)")
Data = Mapping[str, JsonValue]


class Transaction(NamedTuple):
    id: str
    date: str
    amount: Decimal
    description: str
    warning: str


class Account(NamedTuple):
    """One account of one statement."""

    number: str
    currency: str
    start: str
    end: str
    closing_balance: Decimal
    transactions: list[Transaction]
    warning: str


def accounts(result: Result) -> list[Account]:
    """Returns the accounts of all the file's statements. Raises `no_statement` if none can be written."""
    found, left_out = list[Account](), list[str]()
    for document in shown_documents(result):
        for pointer, data in _records(document):
            try:
                found.append(_account(data, pointer, document, result))
            except _Unusable as error:
                left_out.append(f"An account on page{'s' * (not document.pages.isdecimal())} {document.pages} {error}.")
    if not found:
        advice = "" if result.documents else " That takes the whole file, with the schema auto or bank_statement."
        why = " ".join(left_out) or f"No bank statement was read from the file.{advice}"
        raise Conflict("no_statement", f"There is nothing to write as OFX. {why}")
    note = " ".join(["Incomplete: an account is left out.", *left_out]) if left_out else ""
    return [account._replace(warning=f"{note} {account.warning}".strip()) for account in found]


class _Unusable(Exception):
    """The account lacks what OFX cannot do without."""


def _records(document: ShownDocument) -> Iterator[tuple[str, Data]]:
    """Yields the data of each of a statement's accounts, after its pointer."""
    data = document.extraction.data if document.extraction else None
    if isinstance(data, dict) and "transactions" in data:
        yield "", data
        period = {name: data.get(name) for name in ("period_start", "period_end")}
        for number, other in enumerate(_objects(data.get("other_accounts"))):
            yield f"/other_accounts/{number}", {**period, **other}
    elif document.kind == "bank_statement":
        yield "", {}


def _account(data: Data, pointer: str, document: ShownDocument, result: Result) -> Account:
    if not data or not (extraction := document.extraction):
        raise _Unusable("has no data, which takes the schema auto or bank_statement")
    rows = _objects(data.get("transactions"))
    days = [day for row in rows if (day := _date(row.get("date")))]
    period = [day for name in ("period_start", "period_end") if (day := _date(data.get(name)))]
    closing, how = _closing_balance(data, rows, days)
    if not days and not period:
        raise _Unusable("has no date")
    flags = [flag.pointer for flag in extraction.flags]
    lost = sum(_amount(row.get("amount")) is None for row in rows)
    is_cut = lost or pages_left_out(result) or any(map(_ABOUT_ALL_TRANSACTIONS.fullmatch, flags))
    flagged = {found[1] for flag in flags if (found := _IN_TRANSACTION.fullmatch(flag))}
    number, currency = re.sub(r"\s", "", str(data.get("account") or "")), str(data.get("currency") or "")
    currency = currency if re.fullmatch("[A-Z]{3}", currency) else ""
    transactions, seen, near = [], Counter[object](), (days or period)[0]
    for index, row in enumerate(rows):
        day, amount = _date(row.get("date")), _amount(row.get("amount"))
        near = day or near
        if amount is not None:
            seen[key := (number, currency, _figure(data.get("opening_balance")), day, _figure(row["amount"]))] += 1
            id = hashlib.sha256(repr((key, seen[key])).encode()).hexdigest()[:32]
            warning = _warning(not day, f"{pointer}/transactions/{index}" in flagged, bool(is_cut))
            transactions.append(Transaction(id, near, amount, str(row.get("description") or ""), warning))
    is_partial = extraction.status != "complete"
    warnings = [
        f"Incomplete: the data is {extraction.status}." * is_partial,
        f"Incomplete: transactions that are left out, as they have no amount: {lost}." * bool(lost),
        f"Incomplete: transactions with no date: {len(rows) - len(days)}." * (len(days) < len(rows)),
        incomplete_notice(result),
        how,
        f"It is a duplicate of {document.original}." * bool(document.original),
        "Its currency is not known." * (not currency),
        why_not_complete(extraction),
    ]
    span = days + period
    return Account(number, currency, min(span), max(span), closing, transactions, " ".join(filter(None, warnings)))


def _warning(has_no_date: bool, is_flagged: bool, is_cut: bool) -> str:
    if has_no_date:
        return "its date was not read, and is a guess"
    return "it may be misread" if is_flagged else "the statement may be incomplete" if is_cut else ""


def _closing_balance(data: Data, rows: list[Data], days: list[str]) -> tuple[Decimal, str]:
    """Returns the closing balance, and how it was worked out if it is not printed."""
    if (closing := _amount(data.get("closing_balance"))) is not None:
        return closing, ""
    amounts = [amount for row in rows if (amount := _amount(row.get("amount"))) is not None]
    if rows and len(amounts) == len(rows) and (opening := _amount(data.get("opening_balance"))) is not None:
        return opening + sum(amounts), "No closing balance was read: it is the opening balance plus the transactions."
    is_ordered = len(rows) == 1 or (days and days[0] != days[-1])
    if is_ordered and (last := _amount(rows[0 if days[:1] > days[-1:] else -1].get("balance"))) is not None:
        return last, "No closing balance was read: it is the latest transaction's balance."
    raise _Unusable("has no closing balance")


def _objects(value: JsonValue) -> list[Data]:
    return [item if isinstance(item, dict) else {} for item in value] if isinstance(value, list) else []


def _date(value: JsonValue) -> str | None:
    return value if isinstance(value, str) and _ISO_DATE.fullmatch(value) and parse_date(value) else None


def _amount(value: JsonValue) -> Decimal | None:
    return Decimal(str(value)) if isinstance(value, int | float) and not isinstance(value, bool) else None


def _figure(value: JsonValue) -> str:
    """Returns an amount as one text, whether it is stored as 5 or as 5.0."""
    return "" if (amount := _amount(value)) is None else f"{amount:.4f}"
