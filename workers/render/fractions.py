"""Writes each stacked fraction of the text layer on its line, as 1/2, and not as a footnote mark and a stray figure."""

from itertools import groupby, pairwise

from layout.boxes import Box, bounding_box
from layout.page.ink import MIN_INK_CONTRAST, contrast
from layout.page.rendered import Pixels
from workers.render.letters import LayerLine, Letter

MAX_PART_SIZE = 0.88  # against the size of the text beside it
MIN_DROP, MAX_DROP = 0.7, 1.7  # from one part's baseline to the other's, in their size
MAX_OVERHANG = 0.6  # of the bar past the digits, likewise


def join_stacked_fractions(lines: list[LayerLine], textless: Pixels) -> list[LayerLine]:
    """Returns the lines with each fraction as a word. Its bar is text too, and so is erased from `textless`."""
    letters = [letter for line in lines if not line.angle for letter in line.letters if letter.text.strip()]
    runs = [list(run) for _, run in groupby(letters, lambda x: (x.origin[1], x.style.size))]
    changes: dict[int, list[Letter]] = {}
    for n, pair in enumerate(pairwise(runs)):
        if abs(pair[0][-1].box.cx - pair[1][0].box.cx) > 2 * pair[0][0].style.size:
            continue
        top, bottom = sorted(pair, key=lambda run: run[0].origin[1])
        beside = [letter for run in runs[max(0, n - 3) : n] + runs[n + 2 : n + 5] for letter in (run[0], run[-1])]
        if _are_stacked(top, bottom) and (host := _host(top, bottom, beside)) and _erase_bar(top, bottom, textless):
            box = bounding_box(letter.box for letter in top + bottom)
            text = "/".join("".join(letter.text for letter in part) for part in (top, bottom))
            fraction = host._replace(text=text, box=box, origin=(box.x0, host.origin[1]))
            space = fraction._replace(text=" ", box=box._replace(x1=box.x0))
            changes |= {id(letter): [] for letter in top + bottom} | {id(top[0]): [space, fraction]}
    if not changes:
        return lines
    changed = (
        line._replace(letters=[x for old in line.letters for x in changes.get(id(old), [old])]) for line in lines
    )
    return [line for line in changed if line.letters]


def _are_stacked(top: list[Letter], bottom: list[Letter]) -> bool:
    size, (a, b) = top[0].style.size, (bounding_box(letter.box for letter in part) for part in (top, bottom))
    is_under = MIN_DROP * size < bottom[0].origin[1] - top[0].origin[1] < MAX_DROP * size
    return is_under and abs(a.cx - b.cx) < size / 4 and all(letter.text.isdecimal() for letter in top + bottom)


def _host(top: list[Letter], bottom: list[Letter], beside: list[Letter]) -> Letter | None:
    """Returns a letter on whose line the fraction stands: a larger one, or one at its side. A sum's rows have none."""
    size, box = top[0].style.size, bounding_box(letter.box for letter in top + bottom)
    for letter in beside:
        is_larger = size < MAX_PART_SIZE * letter.style.size
        lowest = bottom[0].box.y1 if is_larger else bottom[0].origin[1] - size / 5
        is_level = top[0].origin[1] + size / 10 < letter.origin[1] < lowest
        if is_level and (is_larger or box.x_overlap(letter.box) > -size):
            return letter
    return None


def _erase_bar(top: list[Letter], bottom: list[Letter], textless: Pixels) -> bool:
    """Erases the short bar between a fraction's parts, and returns whether there was one."""
    size, box = top[0].style.size, bounding_box(letter.box for letter in top + bottom)
    gap = Box(box.x0, top[0].origin[1] - 1, box.x1, bottom[0].origin[1] - size / 2).grown(MAX_OVERHANG * size, 0)
    if not (area := textless[gap.pixels]).size:
        return False
    paper = area[:, :1].repeat(area.shape[1], axis=1)
    inked = contrast(area, paper) > MIN_INK_CONTRAST
    if is_bar := bool(inked.any(axis=0).sum() > 0.7 * box.width and not inked[:, -1].any()):
        area[:] = paper
    return is_bar
