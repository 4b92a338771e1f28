"""Typing fields' values, and keeping fields in step with the cells that they stand in."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from layout.boxes import Box
from layout.result import Cell, LabelledValue
from layout.text.locales import DocumentLocale
from layout.text.values import as_json, typed_values

_TOKEN = re.compile(r"[^\s:]+|:")


def with_typed_values(fields: Iterable[LabelledValue], locale: DocumentLocale) -> list[LabelledValue]:
    """Sets each field's typed value. It is read as a cell beside its label, so that an account number stays a code."""
    found = []
    for field in fields:
        parsed = typed_values([[field.label, field.value]], 0, locale).get((0, 1))
        value, unit = (as_json(parsed.value), parsed.unit) if parsed else (None, None)
        found.append(field.model_copy(update={"typed": value, "unit": unit}))
    return found


def update_fields(fields: Sequence[LabelledValue], cell: Cell, text: str) -> list[LabelledValue]:
    """Returns the fields once a cell's text is replaced. A field whose label or value is gone is left out."""
    changed = (_update_field(field, cell, text) if field.page == cell.page else field for field in fields)
    return [field for field in changed if field.label and field.value]


def _update_field(field: LabelledValue, cell: Cell, text: str) -> LabelledValue:
    has_label, has_value = (
        bool(cell.bbox and bbox and Box(*cell.bbox).contains_centre(Box(*bbox)))
        for bbox in (field.label_bbox, field.bbox)
    )
    label_at = max(0, cell.text.find(field.label)) if has_label else 0
    after_label = label_at + len(field.label) * has_label
    label = _replacement(field.label, label_at, cell.text, text).rstrip(" :") if has_label else field.label
    value = _replacement(field.value, after_label, cell.text, text) if has_value else field.value
    return field.model_copy(update={"label": label, "value": value})


def _replacement(part: str, start: int, old: str, new: str) -> str:
    """Returns what `new` has where `old` has `part`, from `start` on. A part may span cells, and so contain `old`."""
    if (start := old.find(part, start)) < 0:
        return part.replace(old, new, 1) if old else part
    before, after = (list(_TOKEN.finditer(text)) for text in (old, new))
    own = {n for n, token in enumerate(before) if start <= token.start() < start + len(part)}
    changes = SequenceMatcher(None, [token[0] for token in before], [token[0] for token in after], autojunk=False)
    kept: list[int] = []
    for _, a, b, c, d in changes.get_opcodes():
        if b - a == d - c:
            kept += (c + n - a for n in range(a, b) if n in own)
        elif own.intersection(range(a, b) or (a - 1, a)):
            kept += range(c, d)
    return new[after[kept[0]].start() : after[kept[-1]].end()] if kept else ""
