"""A failure in words that a clerk can act on, with its figures written as the document writes them."""

import re

from layout.semantics.arithmetic.checks import TIMES, Check
from layout.semantics.arithmetic.figures import Figure

CHECK = "Check them on the page."
MOST_SPELT_OUT = 4  # terms


def detail(check: Check) -> str:
    cell, terms = check.cell, check.terms
    expected, printed = _written(check.expected, check), _written(cell.value, check)
    if check.kind == "product":
        factors = f"{_printed(terms[0])} × {_printed(terms[1])}"
        for term, sign in zip(terms[2:], check.signs[2:], strict=True):
            factors += f" {'×' if sign == TIMES else 'less' if sign < 0 else 'plus'} {_printed(term)}"
        return f"{factors} comes to {expected}, and the amount says {printed}. Check this line on the page."
    if check.kind == "balance":
        before = f"The balance before, {_written(terms[0].value, check)},"
        return f"{before} and the amounts since come to {expected}, and the balance says {printed}. {CHECK}"
    if min(check.signs) < 0 and len(terms) <= MOST_SPELT_OUT:
        signed = (
            f"{'less' if sign < 0 else 'plus'} {_written(one.value, check)}"
            for one, sign in zip(terms, check.signs, strict=True)
        )
        lines = f"{' '.join(signed).removeprefix('plus ').capitalize()} comes to"
    else:
        lines = "The figures in this row add up to" if terms[0].place[:2] == cell.place[:2] else "The lines add up to"
    return f"{lines} {expected}, and the total says {printed}. {CHECK}"


def _printed(figure: Figure) -> str:
    return figure.number.digits + "%" * figure.number.is_percent


def _written(value: float, check: Check) -> str:
    """With the marks of the check's longest figure."""
    places = len(f"{check.cell.step:.15f}".rstrip("0").partition(".")[2])
    model = max((check.cell, *check.terms), key=lambda one: (one.step < 1, len(one.number.digits)))
    marks = re.findall(r"\D", model.number.digits)
    point = marks.pop() if model.step < 1 else "."
    return f"{value + 0:,.{places}f}".translate({ord(","): marks[0] if marks else "", ord("."): point})
