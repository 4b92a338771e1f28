"""The names of the schemas that need no model."""

NAMES = ("invoice", "receipt", "bank_statement")
