"""Fits the models that find the documents in a file."""
