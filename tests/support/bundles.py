"""Results with several documents, made by hand."""

from layout.result import Document, Extraction, Flag, Problem
from tests.support.results import page, result


def extraction(data, *flagged):
    flags = [Flag(pointer=pointer, code="unsure", detail="Check it.") for pointer in flagged]
    error = Problem(code="unsure", detail=f"{flagged[0]}: Check it.") if flagged else None
    return Extraction(status="partial" if flagged else "complete", data=data, flags=flags, error=error)


def invoice(*flagged, **values):
    data = {"type": "invoice", "number": "A-10", "date": "2026-03-01", "seller": "Harbour Timber GmbH", "total": 119.0}
    lines = {"taxes": [{"rate": 19, "tax": 19}], "items": [{"description": "Oak", "amount": 80}, {"amount": 20}]}
    return "invoice", extraction(data | lines | values, *flagged)


def booking(date="2026-03-02", amount=-4.5, description="Coffee", balance=None):
    return {"date": date, "description": description, "amount": amount, "balance": balance}


def statement(*flagged, **values):
    data = {"account": "DE89 3704 0044 0532 0130 00", "currency": "EUR", "period_start": "2026-03-01"}
    data |= {"period_end": "2026-03-31", "opening_balance": 100, "closing_balance": 1091.1}
    rows = [booking(), booking(), booking("2026-03-30", 1000.1, "Salary")]
    return "bank_statement", extraction(data | {"transactions": rows, "other_accounts": []} | values, *flagged)


OTHER = ("other", None)


def bundle(*documents, name="a.pdf", content=None):
    """Each document is a kind and an extraction, on a page of its own. By default the name stands for the bytes."""
    made = result(*(page(number=number) for number in range(1, len(documents) + 1)), name=name)
    made.file.sha256, made.engine.options = content or name, {"schema": "auto"}
    made.documents = [
        Document(kind=kind, pages=[number], confidence=1, extraction=filled)
        for number, (kind, filled) in enumerate(documents, 1)
    ]
    made.extraction = next((filled for _, filled in documents if filled), None)
    made.review.needed = any(filled and filled.status != "complete" for _, filled in documents)
    return made


def marks(made):
    return [(mark := document.duplicate_of) and (mark.file, mark.document) for document in made.documents]
