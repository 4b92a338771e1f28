"""The names of the built-in schemas, which others can import without the cost of importing the schemas."""

AUTO = "auto"  # each document gets the schema of its kind
NAMES = (AUTO, "invoice", "receipt", "bank_statement")
KIND_IN_WORDS = {
    "invoice": "an invoice", "receipt": "a receipt", "bank_statement": "a bank statement",
    "other": "a document with no built-in schema",
}  # fmt: skip


def shares_schema(kind: str, other: str) -> bool:
    """Returns whether two kinds of document have the same values, as an invoice and a receipt do."""
    return kind == other or {kind, other} == {"invoice", "receipt"}
