"""Finds which letters of a PDF's text layer are visible. A letter is, if the page looks different without it."""

from collections.abc import Sequence
from typing import Any, cast

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from layout.boxes import Box, bounding_box, box_array, box_polygons, containing_boxes
from layout.page.ink import MIN_SHADE_CONTRAST, contrast
from layout.page.rendered import Pixels
from workers.render.letters import GAP, LayerLine, Letter

MIN_VISIBLE_SHARE = 0.03  # of a letter's box; under a black bar, the tip of a tail may still peep out
MIN_AREA = 20  # pixels
MIN_OVERLAP = 0.3  # of the height of two lines that share a place
PAINTS = ("fill-path", "fill-image", "fill-shade")

Lines = list[LayerLine]


def visible_text(page: Any, lines: Lines, image: Pixels, textless: Pixels, scale: float) -> tuple[Lines, Pixels]:
    """Returns `lines` with a space for each hidden letter, and a mask of the text's ink."""
    ink = (contrast(image, textless) > MIN_SHADE_CONTRAST).view(np.uint8)
    letters = [letter for line in lines for letter in line.letters]
    corners = box_array(letter.box for letter in letters)
    areas = np.prod(corners[:, 2:] - corners[:, :2], axis=1)
    min_ink = np.where([letter.text.isalnum() for letter in letters], MIN_VISIBLE_SHARE * areas, 0)
    # An accent may have no width, and the letters of very small type fall between pixels.
    blank = (letters[n] for n in np.flatnonzero((_ink_in_boxes(ink, corners) <= min_ink) & (areas > MIN_AREA)).tolist())
    hidden = {id(letter) for letter in blank if letter.text not in (" ", GAP)}
    if overlapping := _overlapping_letters(lines):
        hidden |= {id(letter) for letter in overlapping if _has_colour_of_paper(letter, textless)}
        hidden |= {id(letter) for letter in _painted_over(page, overlapping, scale)}
    return [_blank_letters(line, hidden) for line in lines] if hidden else lines, ink


def _blank_letters(line: LayerLine, hidden: set[int]) -> LayerLine:
    letters = [letter._replace(text=" ") if id(letter) in hidden else letter for letter in line.letters]
    return line._replace(letters=letters)


def _ink_in_boxes(ink: Pixels, corners: NDArray[np.float64]) -> NDArray[np.int32]:
    table = cast(NDArray[np.int32], cv2.integral(ink))
    x0, y0, x1, y1 = corners.round().astype(int).clip(0, ink.shape[::-1] * 2).T
    sums: NDArray[np.int32] = table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]
    return sums


def _overlapping_letters(lines: Sequence[LayerLine]) -> list[Letter]:
    """Returns the letters of lines that lie over one another, where the ink may be the other line's."""
    boxes = [bounding_box(letter.box for letter in line.letters) for line in lines]
    cores = box_polygons(box_array(box.grown(-1, -MIN_OVERLAP * box.height / 2) for box in boxes))
    a, b = shapely.STRtree(cores).query(cores)
    return [letter for n in np.unique(a[a != b]) for letter in lines[n].letters if letter.text.strip()]


def _has_colour_of_paper(letter: Letter, textless: Pixels) -> bool:
    under = textless[letter.box.pixels].astype(int)
    return bool(under.size) and np.abs(under - list(letter.colour.to_bytes(3))).max() <= MIN_SHADE_CONTRAST


def _painted_over(page: Any, letters: Sequence[Letter], scale: float) -> list[Letter]:
    """Returns the letters that were drawn, then covered, and then typed over."""
    matrix = page.rotation_matrix * scale
    if not (paints := _paints_on_text(page)):
        return []
    drawn = [(span["seqno"], char) for span in page.get_texttrace() for char in span["chars"] if char[0] > 32]
    boxes = [Box(*char[3]) for _, char in drawn]
    covers = containing_boxes([box for _, box in paints], boxes)
    under = [n for n, near in enumerate(covers) if near and drawn[n][0] < paints[near[-1]][0]]
    over = containing_boxes(
        [box.grown(0.2 * box.width, 0) for box in boxes] if under else [], [boxes[n] for n in under]
    )
    a, b, c, d, e, f = matrix
    covered = set()
    for index, others in zip(under, over, strict=True):
        (order, (code, _, (x, y), _)), box, near = drawn[index], boxes[index], covers[index]
        last = max((drawn[n][0] for n in others), default=order)
        if any(order < paints[n][0] < last and paints[n][1].y_overlap(box) > 0.5 * box.height for n in near):
            covered.add((chr(code), round(a * x + c * y + e), round(b * x + d * y + f)))
    return _first_at(covered, letters)


def _paints_on_text(page: Any) -> list[tuple[int, Box]]:
    """Returns each fill or image that touches text that was drawn before it, with its place in the order of drawing."""
    log = [(kind, Box(*box)) for kind, box in page.get_bboxlog()]
    paints = np.flatnonzero([kind in PAINTS for kind, _ in log])
    texts = np.flatnonzero([kind.endswith("text") for kind, _ in log])
    boxes = box_polygons(box_array(box for _, box in log))
    paint, text = shapely.STRtree(boxes[texts]).query(boxes[paints])
    return [(n, log[n][1]) for n in sorted(set(paints[paint][paints[paint] > texts[text]].tolist()))]


def _first_at(covered: set[tuple[str, int, int]], letters: Sequence[Letter]) -> list[Letter]:
    seen: set[tuple[str, int, int]] = set()
    hidden = []
    for letter in letters:  # the same letter may be typed again in the very same place
        place = letter.text, round(letter.origin[0]), round(letter.origin[1])
        if place in covered and place not in seen:
            seen.add(place)
            hidden.append(letter)
    return hidden
