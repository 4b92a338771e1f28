"""A file's bank statements as OFX 1.0.2 in UTF-8, with every tag closed."""

from decimal import Decimal
from xml.sax.saxutils import escape

from layout.exports.presentation import printable
from layout.exports.statements import Account, Transaction, accounts
from layout.result import Result

HEADER = (
    "OFXHEADER:100", "DATA:OFXSGML", "VERSION:102", "SECURITY:NONE", "ENCODING:UTF-8", "CHARSET:NONE",
    "COMPRESSION:NONE", "OLDFILEUID:NONE", "NEWFILEUID:NONE",
)  # fmt: skip
MAX_LENGTHS = {"NAME": 32, "MEMO": 255, "MESSAGE": 255, "ACCTID": 22}  # characters, as OFX has them
UNKNOWN, NO_CURRENCY = "UNKNOWN", "XXX"


def to_ofx(result: Result) -> bytes:
    """Returns the same bytes each time: the file is dated by its statements, and not by a clock."""
    found = accounts(result)
    made = _day(max(account.end for account in found))
    signon = _group("SIGNONMSGSRSV1", _group("SONRS", _status(""), _tags(DTSERVER=made, LANGUAGE="ENG")))
    statements = _group("BANKMSGSRSV1", *(_statement(number, account) for number, account in enumerate(found, 1)))
    return "\r\n".join([*HEADER, "", _group("OFX", signon, statements), ""]).encode()


def _statement(number: int, account: Account) -> str:
    own_id = account.number[-MAX_LENGTHS["ACCTID"] :] or UNKNOWN
    period = _tags(DTSTART=_day(account.start), DTEND=_day(account.end))
    body = _group(
        "STMTRS",
        _tags(CURDEF=account.currency or NO_CURRENCY),
        _group("BANKACCTFROM", _tags(BANKID=UNKNOWN, ACCTID=own_id, ACCTTYPE="CHECKING")),
        _group("BANKTRANLIST", period, *map(_transaction, account.transactions)),
        _group("LEDGERBAL", _tags(BALAMT=_money(account.closing_balance), DTASOF=_day(account.end))),
    )
    return _group("STMTTRNRS", _tags(TRNUID=str(number)), _status(account.warning), body)


def _transaction(transaction: Transaction) -> str:
    """Returns a transaction with its warning in its memo, since few programs show a statement's message."""
    warning = f" [Check: {transaction.warning}]" if transaction.warning else ""
    tags = _tags(
        TRNTYPE="DEBIT" if transaction.amount < 0 else "CREDIT",
        DTPOSTED=_day(transaction.date),
        TRNAMT=_money(transaction.amount),
        FITID=transaction.id,
        NAME=transaction.description,
        MEMO=transaction.description[: MAX_LENGTHS["MEMO"] - len(warning)] + warning,
    )
    return _group("STMTTRN", tags)


def _status(warning: str) -> str:
    return _group("STATUS", _tags(CODE="0", SEVERITY="WARN" if warning else "INFO", MESSAGE=warning))


def _group(name: str, *parts: str) -> str:
    return "\r\n".join([f"<{name}>", *parts, f"</{name}>"])


def _tags(**texts: str) -> str:
    """Returns an element for each text that is not blank, on one line and cut to its tag's length."""
    lines = {name: " ".join(printable(text).split())[: MAX_LENGTHS.get(name)].strip() for name, text in texts.items()}
    return "\r\n".join(f"<{name}>{escape(line)}</{name}>" for name, line in lines.items() if line)


def _day(date: str) -> str:
    """Returns a date's noon, which is on the same day in nearly every time zone."""
    return f"{date.replace('-', '')}120000"


def _money(amount: Decimal) -> str:
    return f"{amount:.2f}" if amount == Decimal(f"{amount:.2f}") else f"{amount:f}"
