"""Results made from pages that are typed as plain text, and the built-in schemas filled from them."""

import re
from textwrap import dedent

from layout.documents.filling import with_one_document
from layout.extraction.builtin.fill import fill_builtin
from layout.result import Element
from tests.support.results import page, result
from workers.extraction.builtin import Sources, with_builtin

HEAD = """
    Acme Tools GmbH
    Hill Road 1
    10115 Berlin

    Bill to:                                      Invoice no:    A-17
    Wile Trading Ltd                              Invoice date:  15 March 2021
    7 Mesa Street
    20095 Hamburg
"""
LINES = """
    Description                 Qty      Unit price      Amount
    Anvil                         2           40.00       80.00
    Climbing rope                 4            5.00       20.00
"""
TOTALS = """
                                       Subtotal          100.00
                                       VAT 19%            19.00
                                       Total EUR         119.00
"""
INVOICE = HEAD + LINES + TOTALS


def typed(*texts):
    """Each text is a page. Words that are two spaces or more apart are in different paragraphs."""
    pages = [page(number=number) for number in range(1, len(texts) + 1)]
    for own, text in zip(pages, texts, strict=True):
        own.page.elements = [
            Element(kind="text", text=run[0], source="text_layer", bbox=_box(row, run))
            for row, line in enumerate(dedent(text).splitlines())
            for run in re.finditer(r"\S+(?: \S+)*", line)
        ]
    return result(*pages)


def _box(row, run):
    return (40 + 6 * run.start(), 40 + 13 * row, 40 + 6 * run.end(), 48 + 13 * row)


def filled(document, name="invoice", xml=None, **options):
    return fill_builtin(typed(document) if isinstance(document, str) else document, name, xml, **options)


def with_schema(document, name, xml):
    """The result of a file that is taken to be one document."""
    return with_builtin(with_one_document(document, name), name, Sources(lambda: xml), None)


def flags(extraction):
    return {(flag.pointer, flag.code) for flag in extraction.flags}


def values(data, names):
    return [data[name] for name in names.split()]


def element(document, text):
    return next(one for own in document.pages for one in own.elements if one.text == text)
