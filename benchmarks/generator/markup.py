"""Writes a document as HTML. A cell is marked `data-cell="table,row,col"`, so that it can be measured."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from benchmarks.generator.model import Block, Box, Cell, Content, Table, tables_in
from benchmarks.generator.styles import FONTS, Theme

CSS = Path(__file__).with_name("page.css").read_text("utf-8")
ZOOM = 3  # Chromium draws no border under one pixel. Laid out this much larger and printed smaller, that is 0.25 pt.


def document_html(content: Content, theme: Theme, size: tuple[int, int | None]) -> str:
    """The blocks in one flow, and an empty page for paginate.js to copy and fill."""
    tables = list(tables_in(content.blocks))
    width, height = size
    variables = (
        f"zoom:{ZOOM};font:{theme.size}pt/{theme.leading} '{theme.font}',{FONTS[theme.font][0]};color:{theme.ink};"
        f"--dark:{theme.dark};--light:{theme.light};--gap:{theme.gap}em;--margin:{theme.margin}pt;"
        f"--width:{width}pt;--height:{f'{height - 1}pt' if height else 'auto'}"
    )
    frames = '<div class="frame stack"></div>' * content.text_columns
    header, footer = _blocks(content.header, tables), _blocks(content.footer, tables)
    flow = _blocks([block if isinstance(block, Box) else Box("", [block]) for block in content.blocks], tables)
    return (
        f'<!doctype html><meta charset="utf-8"><title>{content.variant}</title><style>{CSS}</style>'
        f'<body style="{variables}"><template><section class="page"><header>{header}</header><main>{frames}</main>'
        f'<footer>{footer}</footer></section></template><div id="flow">{flow}</div>'
    )


def _blocks(blocks: Sequence[Block], tables: list[Table]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            parts.append(_table(block, tables.index(block)))
        elif isinstance(block, Box):
            parts.append(f'<div class="{block.classes}" style="{block.css}">{_blocks(block.children, tables)}</div>')
        else:
            parts.append(block)
    return "".join(parts)


def _classes(*names: str, **flags: object) -> str:
    return " ".join([*names, *(name.replace("_", "-") for name, is_set in flags.items() if is_set)])


def _table(table: Table, index: int) -> str:
    style, header_rows = table.style, table.header_rows
    cells = [""] * len(table.rows)
    spanned, starts = set(), set()
    for r, c, cell in table.placed():
        cells[r] += _bar(table, r, c) + _cell(table, cell, index, r, c)
        spanned |= set(range(r + 1, r + cell.row_span))
        if cell.row_span > 1 and r > header_rows:
            starts.add(r)
    last_item = max(r for r, row in enumerate(table.rows) if row.role == "body")
    rows = []
    for r, row in enumerate(table.rows):
        before = table.rows[r - 1].role if r else None
        classes = _classes(
            row.role,
            row.classes,
            striped=style.zebra and row.role != "head" and (r - header_rows) % 2,
            group_start=r in starts or (row.role == "section" and before != "head"),
            last_item=r == last_item,
            may_break=before not in ("head", "section") and row.role in ("body", "section") and r not in spanned,
        )
        above = _typed_rule(table, table.bars.top_rule) if table.bars and not r else ""
        line = f'<tr class="{classes}" style="{row.css}">{cells[r]}{_bar(table, r, len(table.columns))}</tr>'
        rows.append(above + line + _typed_rule(table, row.typed_rule))
    classes = _classes(
        f"rules-{style.rules} head-{style.head} totals-{style.totals} sections-{style.sections}",
        table.classes,
        full_width=style.full_width,
        small_details=style.small_details,
        head_repeats=style.head_repeats,
        fields=table.fields,
        splits=table.splits,
        barred=table.bars,
    )
    variables = (
        f"--rule:{style.rule_width}pt;--rule-colour:{style.rule_colour};--pad-x:{style.pad_x}em;"
        f"--pad-y:{style.pad_y}em;--valign:{style.valign};--head-valign:{style.head_valign};"
        f"--blank-foot:{style.blank_foot}em;{table.css}"
    )
    wide = next((column for column in table.columns if column.wraps and style.text_share), None)
    widths = (f"{style.text_share}%" if column is wide else column.width or "auto" for column in table.columns)
    cols = "".join(f'<col style="width:{width}">' for width in widths if not table.bars)
    head = f"<thead>{''.join(rows[:header_rows])}</thead>" if header_rows else ""
    return (
        f'<table data-table="{index}" class="{classes}" style="{variables}"><colgroup>{cols}</colgroup>'
        f"{head}<tbody>{''.join(rows[header_rows:])}</tbody></table>"
    )


def _bar(table: Table, r: int, c: int) -> str:
    """Returns the bar that is typed before a column, once for each line of the row."""
    if not table.bars or (c in (0, len(table.columns)) and not table.bars.outer):
        return ""
    lines = 1 + max(cell.text.count("\n") for cell in table.rows[r].cells)
    return f'<td class="bar">{"<br>".join([table.bars.mark] * lines)}</td>'


def _typed_rule(table: Table, mark: str) -> str:
    if not mark:
        return ""
    joint = f'<td class="bar">{table.bars.joint or mark}</td>' if table.bars else ""
    side = joint if table.bars and table.bars.outer else ""
    stretches = [f'<td class="typed-rule"><div>{leader(mark)}</div></td>'] * len(table.columns)
    return f"<tr>{side}{joint.join(stretches)}{side}</tr>"


def leader(mark: str) -> str:
    """Returns a span that paginate.js fills with as many marks as reach the edge of its parent."""
    return f'<span class="leader" data-mark="{escape(mark)}"></span>'


def _cell(table: Table, cell: Cell, index: int, r: int, c: int) -> str:
    column, in_head = table.columns[c], r < table.header_rows
    first, *more = map(escape, cell.text.split("\n"))
    if cell.numbered:
        number, label = first.split(" ", 1)
        first = f'<span class="number">{number}</span>{label}'
    if "ledger" in column.classes and cell.value is not None:
        first = f'{first[:-2]}<span class="cents">{first[-2:]}</span>'
    if table.style.leaders and c == 0 and first and table.rows[r].role not in ("head", "section"):
        first += leader(table.style.leaders)
    text = first + "".join(f"<br>{line}" if in_head else f'<p class="detail">{line}</p>' for line in more)
    if cell.currency:
        text = f"<span>{escape(cell.currency)}</span><span>{text}</span>"
    classes = _classes(
        cell.align or column.align,
        column.classes,
        cell.classes,
        numbered=cell.numbered,
        bold=cell.bold,
        wraps=column.wraps and cell.col_span == 1,
        figure=cell.value is not None,
        detached=cell.currency,
        spans_columns=cell.col_span > 1,
        spans_rows=cell.row_span > 1,
    )
    indent = f' style="margin-left:{cell.indent}em"' if cell.indent else ""
    spans = f'colspan="{2 * cell.col_span - 1 if table.bars else cell.col_span}" rowspan="{cell.row_span}"'
    return f'<td data-cell="{index},{r},{c}" class="{classes}" {spans}><div{indent}>{text}</div></td>'
