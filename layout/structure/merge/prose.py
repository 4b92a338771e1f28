"""Makes paragraphs of the text outside the tables. Words that a retry filled in go back into their paragraph."""

from collections import defaultdict

from layout.answers.matching.readings import join_fragments
from layout.boxes import Box, bounding_box, containing_boxes
from layout.page.ticks import EMPTY, TICKED
from layout.structure.merge.drafts import DraftText, PassageFragment

MAX_LABEL_GAP = 3.0  # glyph heights from a tick box


def paragraphs(parts: list[PassageFragment], glyph: float) -> list[DraftText]:
    groups = _grouped(parts, glyph)
    for group in [group for group in groups if len(group) == 1 and group[0].fragment.text in (TICKED, EMPTY)]:
        if label := _label_of(group[0].fragment.box, [other for other in groups if other is not group], glyph):
            label += group
            groups.remove(group)
    return [
        DraftText(
            "text" if group[0].passage.kind == "table" else group[0].passage.kind,
            bounding_box(part.fragment.box for part in group),
            join_fragments(part.fragment for part in group),
        )
        for group in groups
    ]


def _grouped(parts: list[PassageFragment], glyph: float) -> list[list[PassageFragment]]:
    """Groups each part with the parts that fill its gaps."""
    parts = sorted(parts, key=lambda part: -len(part.fragment.readings))
    boxes = [part.fragment.box for part in parts]
    groups: dict[int, list[int]] = {}  # the indexes of each group's parts, by its last
    group_of: dict[int, int] = {}
    by_phrase: dict[int, list[int]] = defaultdict(list)
    for n, around in enumerate(containing_boxes([box.grown(glyph, 2) for box in boxes], boxes)):
        near = {m for m in around if m < n}.union(*(by_phrase[phrase] for phrase in parts[n].fragment.phrases))
        hosts = sorted({group_of[m] for m in near if _fills_in(parts[n], parts[m], glyph)})
        groups[n] = [*(m for host in hosts for m in groups.pop(host)), n]
        group_of.update(dict.fromkeys(groups[n], n))
        for phrase in parts[n].fragment.phrases:
            by_phrase[phrase].append(n)
    return [[parts[n] for n in group] for group in groups.values()]


def _label_of(tick: Box, groups: list[list[PassageFragment]], glyph: float) -> list[PassageFragment] | None:
    """Returns the text that a tick box goes with: one before it that ends in a colon, or else the one after it."""
    area = tick.grown(MAX_LABEL_GAP * glyph, 0)
    near = [
        ((not (is_before and word.text.endswith(":")), is_before), group)
        for group in groups
        for part in group
        if area.overlaps(part.fragment.box)
        for word in part.fragment.words
        if area.overlaps(word.box) and word.box.level_with(tick)
        for is_before in [word.box.x0 < tick.x0]
    ]
    return min(near, key=lambda pair: pair[0])[1] if near else None


def _fills_in(part: PassageFragment, host: PassageFragment, glyph: float) -> bool:
    """Returns whether `part` is more of the lines that `host` is on."""
    if part.passage.answer == host.passage.answer == 1 and "table" not in (part.passage.kind, host.passage.kind):
        return False  # on the whole page, the model's own paragraphs stand
    box = part.fragment.box
    return bool(part.fragment.phrases & host.fragment.phrases) or box.clipped(host.fragment.box.grown(glyph, 2)) == box
