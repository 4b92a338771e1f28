"""A failure in words that a clerk can act on, with its figures written as the document writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from layout.semantics.arithmetic.checks import TIMES, SumCheck
from layout.semantics.arithmetic.figures import Figure

ADVICE = "Check them on the page."
MAX_LISTED_TERMS = 4


def describe_failure(check: SumCheck) -> str:
    terms = check.terms
    computed, printed = _format(check.computed, check), _format(check.cell.value, check)
    if check.kind == "product":
        factors = f"{_as_printed(terms[0])} × {_as_printed(terms[1])}"
        for term, sign in zip(terms[2:], check.signs[2:], strict=True):
            factors += f" {'×' if sign == TIMES else 'less' if sign < 0 else 'plus'} {_as_printed(term)}"
        return f"{factors} comes to {computed}, and the amount says {printed}. Check this line on the page."
    if check.kind == "balance":
        before = f"The balance before, {_format(terms[0].value, check)},"
        return f"{before} and the amounts since come to {computed}, and the balance says {printed}. {ADVICE}"
    if min(check.signs) < 0 and len(terms) <= MAX_LISTED_TERMS:
        pairs = zip(terms, check.signs, strict=True)
        signed = (f"{'less' if sign < 0 else 'plus'} {_format(term.value, check)}" for term, sign in pairs)
        lines = f"{' '.join(signed).removeprefix('plus ').capitalize()} comes to"
    else:
        lines = "The figures in this row add up to" if check.is_across_row else "The lines add up to"
    return f"{lines} {computed}, and the total says {printed}. {ADVICE}"


def _as_printed(figure: Figure) -> str:
    return figure.number.digits + "%" * figure.number.is_percent


def _format(value: Decimal, check: SumCheck) -> str:
    """Writes a value with the result's decimals, and with the separators of the check's longest figure."""
    step = check.cell.step
    model = max(check.figures, key=lambda figure: (figure.step < 1, len(figure.number.digits)))
    marks = re.findall(r"\D", model.number.digits)
    point = marks.pop() if model.step < 1 else "."
    text = f"{(value / step).to_integral_value(ROUND_HALF_UP) * step:z,.{-step.adjusted()}f}"
    return text.translate({ord(","): marks[0] if marks else "", ord("."): point})
