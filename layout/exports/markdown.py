"""The document as Markdown, with pipe tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from layout.exports.inline import inline
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.exports.pictures import list_pictures
from layout.exports.presentation import document_warning, headings, page_warning, printable, without_bullet
from layout.result import Element, Result, Table
from layout.semantics.doubt_index import DoubtIndex
from layout.structure.text_flow import ReadingBlock, is_label, paragraph_joint, reading_blocks

DOUBT_MARK = " **(?)**"
_OPENS_BLOCK = re.compile(r"^(?:[0-9]+(?=[.)](?:\s|$))|(?=[#>]|[-+](?:\s|$)|[-=]{2}))")
_ITEM_MARK = re.compile(r"([0-9]{1,3}[.)]) +(?=\S)|[-–] +(?=[^\W\d])")


def to_markdown(result: Result, choices: ExportOptions = DEFAULT_EXPORT_OPTIONS) -> bytes:
    texts, doubts, on_page = [_quote(document_warning(result))], DoubtIndex(result), defaultdict(list)
    for block in reading_blocks(result, choices.furniture):
        on_page[block.page.number].append(block)
    for page in result.pages:
        own, page_doubts = on_page[page.number], doubts.on_page(page)
        texts += [
            f"<!-- page {page.number} -->" * bool(choices.furniture and (own or page_doubts)),
            _quote(page_warning(page)),
        ]
        links = map(choices.picture_link or (lambda _: None), list_pictures([page]))
        for indent, block in indented(own):
            if block.table:
                texts.append("\n".join(table_lines(block.table, doubts)))
            elif block.first.kind == "picture" and (link := next(links)):
                texts += [f"![]({link})", block_text(block, doubts) if block.first.text else ""]
            else:
                texts.append(indent + block_text(block, doubts))
        texts += [f">{DOUBT_MARK} {inline(doubts.describe(doubt))}" for doubt in page_doubts]
    return ("\n\n".join(filter(None, texts)) + "\n").encode()


def indented(some: Iterable[ReadingBlock]) -> Iterator[tuple[str, ReadingBlock]]:
    """Yields each block after its indent. An item is at most one level deeper than the one before."""
    depth = 0
    for block in some:
        depth = min(depth + 1, block.first.level or 1) if block.first.kind == "list_item" else 0
        yield "    " * max(0, depth - 1), block


def _joined(parts: list[Element]) -> str:
    if is_label(parts[0]):
        return "; ".join(map(_inline, parts))
    text = _inline(parts[0])
    for before, after in pairwise(parts):
        between = paragraph_joint(before.text or "", after.text or "")
        text = text.removesuffix("-" * (between == "none")) + " " * (between == "space") + _inline(after)
    return text


def block_text(block: ReadingBlock, doubts: DoubtIndex) -> str:
    first, elements = block.first, [element for _, element in block.parts]
    mark = DOUBT_MARK * any(map(doubts.of_element, elements))
    if not first.text:
        return f"<!-- {first.kind} -->"
    if first.kind == "code":
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", first.text)))
        return f"{fence}\n{printable(first.text)}\n{fence}" + f"\n{mark}" * bool(mark)
    text = _joined(elements)
    own_mark = _ITEM_MARK.match(text) if first.kind == "list_item" and without_bullet(first) == first.text else None
    text = _OPENS_BLOCK.sub(r"\g<0>\\", text[own_mark.end() if own_mark else 0 :], 1) + mark
    if first.kind == "heading":
        text = f"{text[:-1]}\\#" if text.endswith("#") and text != "\\#" else text
        return f"{'#' * (first.level or 2)} " + re.sub(r"^(\d+)\\", r"\1", text)
    return f"{(own_mark and own_mark[1]) or '-'} {text}" if first.kind == "list_item" else text


def table_lines(table: Table, doubts: DoubtIndex) -> list[str]:
    """Returns a pipe table, in which headings are joined into one row, and a merged cell's text is top left."""
    rows = [
        [inline(text, in_table=True) for text in row] for row in [headings(table), *table.rows[table.header_rows :]]
    ]
    for cell in table.cells:
        texts = rows[max(0, cell.row - table.header_rows + 1)]
        if cell.row >= table.header_rows and "$" in cell.text and _has_formulas(cell.source, cell.check):
            texts[cell.col] = inline(cell.text, has_formulas=True, in_table=True)
        texts[cell.col] += DOUBT_MARK * bool(doubts.of_cell(table, cell))
    rows.insert(1, ["---"] * table.n_cols)
    return [f"| {' | '.join(row)} |" for row in rows]


def _inline(element: Element) -> str:
    text = without_bullet(element)
    cut = len(element.text or "") - len(text)  # its bullet
    spans = [
        span.model_copy(update={"start": max(0, span.start - cut), "end": span.end - cut})
        for span in element.spans
        if span.end > cut and (element.kind != "heading" or span.link)
    ]
    return inline(text, spans, _has_formulas(element.source, element.check))


def _has_formulas(source: str | None, check: str | None) -> bool:
    return source == "model" and check in ("unchecked", "disputed")


def _quote(note: str) -> str:
    return note and f"> **{inline(note)}**"
