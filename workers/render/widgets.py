"""Makes one word of each form field whose drawing is not its value: a tick box, a comb field or a list box."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pymupdf

from layout.boxes import Box, containing_boxes
from layout.page.rendered import Word
from layout.page.ticks import EMPTY, TICKED
from layout.page.words import merge_words

mupdf = pymupdf.mupdf
BUTTONS = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
LIST_BOX = mupdf.PDF_WIDGET_TYPE_LISTBOX


def merge_widgets(page: Any, words: list[Word], scale: float) -> list[Word]:
    """Replaces the words in each such field by one that has its value."""
    widgets = [w for w in page.widgets() if w.field_type in (*BUTTONS, LIST_BOX) or _is_comb(w)]
    boxes = [Box(*(widget.rect * page.rotation_matrix * scale)) for widget in widgets]
    inside: list[list[Word]] = [[] for _ in widgets]
    kept: list[Word] = []
    for word, indexes in zip(words, containing_boxes(boxes, [word.box for word in words]), strict=True):
        is_own = indexes and (not _is_comb(widgets[indexes[0]]) or (len(word.text) == 1 and not word.angle))
        (inside[indexes[0]] if is_own else kept).append(word)
    for widget, box, own in zip(widgets, boxes, inside, strict=True):
        if widget.field_type in BUTTONS:
            kept.append(Word(box, int(box.width + box.height), _tick_state(page, widget), "text_layer"))
        elif own and widget.field_type == LIST_BOX:
            style = replace(own[0].style, font="")  # its text is not its drawing, so it is no sample of a font
            kept.append(replace(merge_words(own, ""), text="; ".join(_choices(page, widget)) or EMPTY, style=style))
        elif own:
            kept.append(merge_words(sorted(own, key=lambda word: word.box.x0), ""))
    return kept


def _is_comb(widget: Any) -> bool:
    return widget.field_type not in (*BUTTONS, LIST_BOX) and bool(widget.field_flags & pymupdf.PDF_TX_FIELD_IS_COMB)


def _tick_state(page: Any, widget: Any) -> str:
    """Returns ☒ or ☐ by the box's own appearance first, since Yes and No may share a field and its value."""
    kind, state = page.parent.xref_get_key(widget.xref, "AS")
    return EMPTY if (state[1:] if kind == "name" else widget.field_value) in ("Off", "", None, False) else TICKED


def _choices(page: Any, widget: Any) -> Iterator[str]:
    """Yields a list box's chosen options as they are shown. PyMuPDF's own value is empty if there are several."""
    field = mupdf.pdf_load_object(mupdf.pdf_specifics(page.parent.this), widget.xref)
    value, options = (mupdf.pdf_dict_gets_inheritable(field, key) for key in ("V", "Opt"))
    shown = {texts[0]: texts[-1] for option in _items(options) if (texts := _texts(option))}
    yield from (shown.get(text, text) for text in _texts(value) if text.strip())


def _texts(value: Any) -> list[str]:
    return [mupdf.pdf_to_text_string(item) or mupdf.pdf_to_name(item) for item in _items(value)]


def _items(value: Any) -> list[Any]:
    """Returns the items of a PDF array, or else the object alone."""
    is_array = mupdf.pdf_is_array(value)
    return [mupdf.pdf_array_get(value, n) for n in range(mupdf.pdf_array_len(value))] if is_array else [value]
