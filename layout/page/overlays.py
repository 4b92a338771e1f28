"""Merges the text layer's words with OCR's, and finds the stamps and watermarks that lie over other words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from rapidfuzz import fuzz

from layout.boxes import box_array, box_polygons, containing_boxes
from layout.page.rendered import Word

MIN_STAMP_SIZE = 1.7  # times the usual size of type
MAX_STAMP_ANGLE = 30  # degrees: small type that slopes more than this labels a chart or a column
MIN_SIMILARITY = 60  # percent, for two readings of one word


def merge_layer_and_ocr(layer_words: Sequence[Word], ocr_words: Sequence[Word]) -> list[Word]:
    """Returns both lists as one. OCR adds nothing to a word of the layer: not its shadow, nor a line through it.

    Where OCR reads something else in that place, the layer's word is a stamp on a scan.
    """
    level = [word for word in layer_words if not word.angle % 90]
    kept, stamped = [], set[Word]()
    holding = containing_boxes([word.box.grown(1, 1) for word in level], [word.box for word in ocr_words])
    for word, indexes in zip(ocr_words, holding, strict=True):
        hosts = [level[n] for n in indexes if word.box.height < 2 * level[n].box.height or not word.text]
        is_other = any(map(str.isalnum, word.text)) and (word.is_sure or word.unsure)
        if not hosts or (is_other and all(fuzz.partial_ratio(word.text, host.text) < MIN_SIMILARITY for host in hosts)):
            kept.append(word)
            stamped.update(hosts)
    return _mark_overlays([*layer_words, *kept], stamped)


def _mark_overlays(words: list[Word], stamped: set[Word]) -> list[Word]:
    """Marks a whole line as an overlay if one of its words lies over others."""
    over_others = stamped | _find_stamps([word for word in words if word.text])
    lines = {(word.source, word.line) for word in over_others if word.line >= 0}
    return [replace(w, overlay=True) if w in over_others or (w.source, w.line) in lines else w for w in words]


def _find_stamps(words: Sequence[Word]) -> set[Word]:
    """Returns the words that are set aslant, or in large type over other words, as stamps and watermarks are."""
    if not words:
        return set()
    min_size = MIN_STAMP_SIZE * float(np.median([word.style.size for word in words]))
    large = [word for word in words if word.style.size > min_size]
    small = shapely.STRtree(box_polygons(box_array(word.box for word in words if word.style.size <= min_size)))
    stamps = {word for word in large if word.angle % 90 or len(small.query(shapely.box(*word.box), "contains")) >= 2}
    return stamps | {w for w in words if w.source == "text_layer" and 4 < min(w.angle, 360 - w.angle) < MAX_STAMP_ANGLE}
