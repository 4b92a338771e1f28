"""The vocabulary's classes under the roles that the built-in schemas give them."""

from functools import lru_cache

from layout.text.vocabulary import Label as Label
from layout.text.vocabulary import Matcher, fold, folded_words, phrase_keys

# "other" is what would otherwise be taken for one of the roles after it.
_MATCHERS = {
    "invoice": Matcher(
        other=["other_number", "other_date", "other_amount", "ship_to"], number=["invoice_number"],
        title=["document_title"], document_number=["document_number"], any_number=["number"],
        sale_number=["sale_number"], due_date=["due_date"], date=["issue_date"], any_date=["date", "sale_date"],
        net=["net_total"], subtotal=["subtotal"], gross=["gross_total"], due=["amount_due", "balance"],
        tax_total=["tax_total"], tax=["tax"], total=["total"], paid=["paid", "payment_method"], buyer=["buyer"],
        seller=["seller"], adjustment=["reduction", "surcharge", "adjustment"], currency=["currency"],
    ),
    "statement": Matcher(
        "balance", "iban", "currency", other=["other_balance"], opening=["opening_balance"],
        closing=["closing_balance"], carried=["carried_forward"], brought=["brought_forward", "ambiguous_forward"],
        account=["account_number"], any_account=["account"], date=["statement_date", "date"], card=["card_statement"],
    ),
    "item_columns": Matcher(
        "unit_price", "quantity", other=["other_item_column", "date", "tax", "reduction", "balance"],
        amount=["line_amount", "amount", "total", "subtotal"], description=["item", "description"],
    ),
    "transaction_columns": Matcher(
        "value_date", "balance", "debit", "credit", "amount", "description",
        other=["other_transaction_column"], date=["booking_date", "date"],
    ),
    "sections": Matcher(other=["other_section"], credit=["credit_section"], debit=["debit_section"]),
}  # fmt: skip
_WORD_LISTS = {
    "qualifiers": "qualifier", "openers": "neutral_prefix", "fillers": "filler", "credit_notes": "credit_note_word",
    "invoices": "invoice_word", "reductions": "reduction", "charges": "surcharge", "owed": "overdrawn",
    "dates": "date", "counts": "amount_or_quantity", "dated": "date_prefix", "companies": "company_form",
}  # fmt: skip


def folded(text: str) -> str:
    """Returns the text in lower case and without accents, with each character in its place."""
    return text.lower() if text.isascii() else "".join(fold(character)[:1] or character for character in text)


def words(text: str) -> list[str]:
    return [word for word in folded_words(text) if word != "%"]


@lru_cache(4096)
def labels_in(text: str, part: str) -> tuple[Label, ...]:
    """Returns the longest label at each place, from left to right. `part` names the kind of text."""
    return tuple(_MATCHERS[part].find(text))


def role_of(text: str, part: str) -> str | None:
    """Returns the role of the text's first label."""
    return next((label.role for label in labels_in(text, part)), None)


def listed(name: str) -> frozenset[str]:
    return phrase_keys(_WORD_LISTS[name])
