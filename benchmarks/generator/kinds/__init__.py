"""The kinds of document. A new kind is a function from a `Draft` to its `Content`, and a line here."""

from collections.abc import Callable

from benchmarks.generator.draft import Draft
from benchmarks.generator.kinds import layouts
from benchmarks.generator.kinds.accounts import accounts
from benchmarks.generator.kinds.article import article
from benchmarks.generator.kinds.form import form
from benchmarks.generator.kinds.invoice import invoice
from benchmarks.generator.kinds.listing import listing
from benchmarks.generator.kinds.payslip import payslip
from benchmarks.generator.kinds.receipt import receipt, till
from benchmarks.generator.kinds.register import register
from benchmarks.generator.kinds.statement import statement
from benchmarks.generator.kinds.timetable import timetable
from benchmarks.generator.kinds.typed import typed
from benchmarks.generator.model import Content


def report(draft: Draft) -> Content:
    return draft.chance.weighted({accounts: 1, article: 2})(draft)


DOCUMENTS: dict[str, Callable[[Draft], Content]] = {  # whole documents, which are printed by default
    "invoice": invoice,
    "statement": statement,
    "payslip": payslip,
    "receipt": receipt,
    "report": report,
    "form": form,
    "register": register,
    "listing": listing,
}
LAYOUTS: dict[str, Callable[[Draft], Content]] = {  # pages that each dwell on one layout that is hard to read
    "headers": layouts.headers,
    "records": layouts.records,
    "totals": layouts.totals,
    "neighbours": layouts.neighbours,
    "distant": layouts.distant,
    "ruled": layouts.ruled,
    "typed": typed,
    "timetable": timetable,
    "till": till,
    "small": layouts.small,
    "figures": layouts.figures,
    "contents": layouts.contents,
}
KINDS = DOCUMENTS | LAYOUTS
