"""What others need to know of the built-in schemas, without the cost of importing them."""

NAMES = ("invoice", "receipt", "bank_statement")
MAX_ATTACHED_BYTES = 10_000_000  # of the XML invoice in a PDF
