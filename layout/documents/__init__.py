"""The documents in a file: where each starts, which kind it is, and its data."""
