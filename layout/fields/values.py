"""What fields' values mean, and keeping them in step with the cells that they stand in."""

from collections.abc import Iterable, Sequence

from layout.boxes import Box
from layout.result import Cell, LabelledValue
from layout.text.locales import Locale
from layout.text.values import as_json, meanings


def typed(fields: Iterable[LabelledValue], locale: Locale) -> list[LabelledValue]:
    """Each is read as a cell with its label at its left, so that an account's number stays a code."""
    found = []
    for field in fields:
        meaning = meanings([[field.label, field.value]], 0, locale).get((0, 1))
        value, unit = (as_json(meaning.value), meaning.unit) if meaning else (None, None)
        found.append(field.model_copy(update={"typed": value, "unit": unit}))
    return found


def after_change(fields: Sequence[LabelledValue], cell: Cell, text: str) -> list[LabelledValue]:
    """The fields once a cell has this text in place of its own. One whose label or value is gone is left out."""
    changed = (_changed(field, cell, text) if field.page == cell.page else field for field in fields)
    return [field for field in changed if field.label and field.value]


def _changed(field: LabelledValue, cell: Cell, text: str) -> LabelledValue:
    update = {}
    for name, bbox in (("label", field.label_bbox), ("value", field.bbox)):
        if cell.bbox and bbox and Box(*cell.bbox).holds(Box(*bbox)):
            update[name] = _in_place_of(getattr(field, name), cell.text, text)
    if "label" in update:
        update["label"] = update["label"].rstrip(" :")
    return field.model_copy(update=update)


def _in_place_of(part: str, old: str, new: str) -> str:
    """What `new` has where `old` has `part`. The two share only some of their text if a value fills several cells."""
    if part not in old:
        return part.replace(old, new, 1) if old else part
    before, _, after = old.rpartition(part)
    if new.startswith(before) and new[len(before) :].endswith(after):
        return new[len(before) : len(new) - len(after)].strip()
    return part if part in new else new if not (before + after).strip(" :") else ""
