"""What is outside the tables, as paragraphs. Words that a retry filled in go back into theirs."""

from layout.boxes import hull
from layout.matching.readings import joined
from layout.merge.drafts import DraftText, Part

WORD_SPACE = 1.3  # glyphs


def paragraphs(parts: list[Part], glyph: float) -> list[DraftText]:
    groups: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: -len(part.fragment.readings)):
        host = next((group for group in groups if _fills_in(part, group[0], glyph)), None)
        if host:
            host.append(part)
        else:
            groups.append([part])
    return [
        DraftText(
            "text" if group[0].passage.kind == "table" else group[0].passage.kind,
            hull(part.fragment.box for part in group),
            joined(part.fragment for part in group),
        )
        for group in groups
    ]


def _fills_in(part: Part, host: Part, glyph: float) -> bool:
    """Whether `part` is more of the lines that `host` is on."""
    if part.passage.answer == host.passage.answer and not part.passage.forced:
        return False
    area, box = host.fragment.box, part.fragment.box
    if not area.grown(WORD_SPACE * glyph, 0).overlaps(box):
        return False
    shared = {word.phrase for word in part.fragment.words} & {word.phrase for word in host.fragment.words}
    return bool(shared) or area.grown(glyph, 2).clipped(box) == box
