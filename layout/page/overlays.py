"""Words that lie over other words: stamps, watermarks, and a PDF's own text over its pixels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from rapidfuzz import fuzz

from layout.boxes import holders, shapes, sides
from layout.page.rendered import Word

LARGE = 1.7  # times the usual size of type
STAMP_ANGLE = 30  # degrees: small type that slopes more than this labels a chart or a column
SAME = 60  # percent alike


def together(typed: Sequence[Word], read: Sequence[Word]) -> list[Word]:
    """The text layer's words and OCR's. OCR adds nothing to a typed word: not its shadow, nor a line through it.

    Where it reads something else there, the typed word is a stamp on a scan.
    """
    level = [word for word in typed if not word.angle % 90]
    kept, stamped = [], set[Word]()
    holding = holders([word.box.grown(1, 1) for word in level], [word.box for word in read])
    for word, over in zip(read, holding, strict=True):
        hosts = [level[n] for n in over if word.box.height < 2 * level[n].box.height or not word.text]
        is_other = any(map(str.isalnum, word.text)) and (word.is_sure or word.unsure)
        if not hosts or (is_other and all(fuzz.partial_ratio(word.text, host.text) < SAME for host in hosts)):
            kept.append(word)
            stamped.update(hosts)
    return _with_overlays([*typed, *kept], stamped)


def _with_overlays(words: list[Word], stamped: set[Word]) -> list[Word]:
    """A whole line is an overlay if one of its words lies over others."""
    over_others = stamped | _stamps([word for word in words if word.text])
    lines = {(word.source, word.line) for word in over_others if word.line >= 0}
    return [replace(w, overlay=True) if w in over_others or (w.source, w.line) in lines else w for w in words]


def _stamps(words: Sequence[Word]) -> set[Word]:
    """A stamp or a watermark is set aslant, or in large type over other words."""
    if not words:
        return set()
    least = LARGE * float(np.median([word.style.size for word in words]))
    large = [word for word in words if word.style.size > least]
    small = shapely.STRtree(shapes(sides(word.box for word in words if word.style.size <= least)))
    found = {word for word in large if word.angle % 90 or len(small.query(shapely.box(*word.box), "contains")) >= 2}
    return found | {w for w in words if w.source == "text_layer" and 4 < min(w.angle, 360 - w.angle) < STAMP_ANGLE}
