"""The document as Markdown with pipe tables. Of its own text, only a `~~` pair takes effect as markup."""

import re

from layout.exports.notes import Notes
from layout.exports.reading import gap, headings, in_order, printable, warning, wording
from layout.result import Element, Result, Table
from layout.text.marks import STRUCK

DOUBT = " **(?)**"
_INLINE = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=#|[-+](?:\s|$)|[-=]{2}))")


def to_markdown(result: Result) -> bytes:
    blocks, notes = [_quote(warning(result))], Notes(result)
    for page, parts in in_order(result):
        blocks += [f"<!-- page {page.number} -->" * bool(parts or notes.on(page)), _quote(gap(page))]
        blocks += [_table(part, notes) if isinstance(part, Table) else _element(part, notes) for part in parts]
        blocks += [f">{DOUBT} {_inline(str(note))}" for note in notes.on(page)]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


def _element(element: Element, notes: Notes) -> str:
    if not element.text:
        return f"<!-- {element.kind} -->"
    text = _OPENS_BLOCK.sub(r"\g<0>\\", _inline(wording(element)), 1) + DOUBT * bool(notes.of(element))
    if element.kind == "heading":
        return f"## {text[:-1]}\\#" if text.endswith("#") and text != "\\#" else f"## {text}"
    return f"- {text}" if element.kind == "list_item" else text


def _table(table: Table, notes: Notes) -> str:
    """A pipe table has one header row and no merged cells, so headings are joined and a span's text is top left."""
    rows = [list(map(_inline, row)) for row in [headings(table), *table.rows[table.header_rows :]]]
    for cell in (cell for cell in table.cells if notes.at(table, cell)):
        rows[max(0, cell.row - table.header_rows + 1)][cell.col] += DOUBT
    rows.insert(1, ["---"] * table.n_cols)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _quote(note: str) -> str:
    return note and f"> **{_inline(note)}**"


def _inline(text: str) -> str:
    parts = [_escaped(part) for part in STRUCK.split(printable(text).strip())]
    padded = [f" {parts[0]}", *parts[1:-1], f"{parts[-1]} "]
    for at in range(1, len(parts), 2):  # Markdown ignores some tildes that touch other text, as in a~~(b)~~
        stands_apart = padded[at - 1].endswith(" ") and padded[at + 1].startswith(" ")
        parts[at] = f"~~{parts[at]}~~" if stands_apart else f"<del>{parts[at]}</del>"
    text = "".join(parts)
    return (text.replace("$", "\\$") if text.count("$") > 1 else text).replace("\n", "<br>")  # two make a formula


def _escaped(text: str) -> str:
    text = _INLINE.sub(r"\\\g<0>", text)
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
