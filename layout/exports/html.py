"""The document as one HTML page, which has no script and loads nothing."""

from collections import defaultdict
from html import escape
from itertools import groupby

from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.exports.presentation import document_warning, in_order, page_warning, printable, without_bullet
from layout.result import Cell, Doubt, Element, LabelledValue, Page, Result, Table
from layout.semantics.doubt_index import DoubtIndex, details
from layout.text.marks import STRUCK

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
body { font: 16px/1.45 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #bbb; margin-top: 2rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { border: 1px solid #999; padding: .2rem .5rem; text-align: start; vertical-align: top; height: 1.45em }
th { background: #eee }
.number, .furniture, .picture { color: #666; font-size: .85em }
.warning { background: #fde7e7; border-inline-start: 4px solid #c00; padding: .5rem }
table.disputed { background: none; outline-offset: 2px }
.disputed { background: #ffe08a; outline: 2px dashed #a60; outline-offset: -2px }
aside { background: #fff4d1; border-inline-start: 4px solid #a60; padding: .5rem; margin: .5rem 0 }
"""
_TAGS = {"list_item": "li", "code": "pre"}


def to_html(result: Result, choices: ExportOptions = DEFAULT_EXPORT_OPTIONS) -> bytes:
    doubts, pages = DoubtIndex(result), in_order(result, choices.furniture)
    lines = [
        '<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(printable(result.file.name))}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        _warning(document_warning(result)),
        *(_page(page, parts, doubts) for page, parts in pages if parts or page_warning(page) or doubts.on_page(page)),
        _fields(result.fields),
        "</body>\n</html>\n",
    ]
    return "\n".join(filter(None, lines)).encode()


def _page(page: Page, parts: list[Element | Table], doubts: DoubtIndex) -> str:
    lines = [
        f'<section id="page-{page.number}">\n<p class="number">Page {page.number}</p>',
        _warning(page_warning(page)),
    ]
    for is_list, run in groupby(parts, lambda part: isinstance(part, Element) and part.kind == "list_item"):
        inner = "\n".join(_table(part, doubts) if isinstance(part, Table) else _element(part, doubts) for part in run)
        lines.append(f"<ul>\n{inner}\n</ul>" if is_list else inner)
    lines += [f"<aside>{_text(doubts.describe(doubt))}</aside>" for doubt in doubts.on_page(page)]
    return "\n".join([*filter(None, lines), "</section>"])


def _fields(fields: list[LabelledValue]) -> str:
    pairs = "".join(f'<dt dir="auto">{_text(f.label)}</dt><dd dir="auto">{_text(f.value)}</dd>\n' for f in fields)
    return pairs and f"<details>\n<summary>Fields</summary>\n<dl>\n{pairs}</dl>\n</details>"


def _element(element: Element, doubts: DoubtIndex) -> str:
    tag = f"h{element.level or 2}" if element.kind == "heading" else _TAGS.get(element.kind, "p")
    marks = _marks(doubts.of_element(element), element.kind)
    return f'<{tag}{marks} dir="auto">{_text(without_bullet(element) or f"[{element.kind}]")}</{tag}>'


def _table(table: Table, doubts: DoubtIndex) -> str:
    rows = defaultdict(list)
    for cell in table.cells:
        tag = "th" if cell.row < table.header_rows else "td"
        rows[cell.row].append((cell.col, _cell(cell, tag, doubts.of_cell(table, cell))))
    # No <thead>: a span cannot cross out of one.
    lines = (f"<tr>{''.join(html for _, html in sorted(rows.pop(row, [])))}</tr>" for row in range(table.n_rows))
    return "\n".join([f'<table id="{escape(table.id)}"{_marks(doubts.of_table(table))}>', *lines, "</table>"])


def _cell(cell: Cell, tag: str, doubts: list[Doubt]) -> str:
    spans = "".join(f' {name}="{n}"' for name, n in (("rowspan", cell.row_span), ("colspan", cell.col_span)) if n > 1)
    direction = "" if cell.text.isascii() else ' dir="auto"'
    return f"<{tag}{spans}{_marks(doubts)}{direction}>{_text(cell.text)}</{tag}>"


def _marks(doubts: list[Doubt], *classes: str) -> str:
    """Returns the attributes `class` and `title`, where there is something to put in them."""
    values = {"class": " ".join([*classes, "disputed"] if doubts else classes), "title": printable(details(doubts))}
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value)


def _warning(text: str) -> str:
    return text and f'<p class="warning">{_text(text)}</p>'


def _text(text: str) -> str:
    return STRUCK.sub(r"<del>\1</del>", escape(printable(text))).replace("\n", "<br>")
