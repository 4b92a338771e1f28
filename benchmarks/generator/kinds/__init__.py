"""The kinds of document. A new kind is a function from a `Draft` to its `Content`, and a line here."""

from collections.abc import Callable

from benchmarks.generator.draft import Draft
from benchmarks.generator.kinds.accounts import accounts
from benchmarks.generator.kinds.article import article
from benchmarks.generator.kinds.form import form
from benchmarks.generator.kinds.invoice import invoice
from benchmarks.generator.kinds.listing import listing
from benchmarks.generator.kinds.payslip import payslip
from benchmarks.generator.kinds.receipt import receipt
from benchmarks.generator.kinds.register import register
from benchmarks.generator.kinds.statement import statement
from benchmarks.generator.model import Content


def report(draft: Draft) -> Content:
    return draft.chance.weighted({accounts: 1, article: 2})(draft)


KINDS: dict[str, Callable[[Draft], Content]] = {
    "invoice": invoice,
    "statement": statement,
    "payslip": payslip,
    "receipt": receipt,
    "report": report,
    "form": form,
    "register": register,
    "listing": listing,
}
