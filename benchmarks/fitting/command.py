"""The arguments that the fits' commands share."""

from argparse import ArgumentParser
from pathlib import Path


def argument_parser(description: str | None, *more: str) -> ArgumentParser:
    """Returns a parser that takes the folders of the documents, that of the cache, and any `more`."""
    parser = ArgumentParser(description=description)
    for name in ("corpus", "fetched", "generated", "cache", *more):
        parser.add_argument(name, type=Path)
    return parser
