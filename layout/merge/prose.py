"""What is outside the tables, as paragraphs. Words that a retry filled in go back into theirs."""

from layout.boxes import hull
from layout.matching.readings import joined
from layout.merge.drafts import DraftText, Part


def paragraphs(parts: list[Part], glyph: float) -> list[DraftText]:
    groups: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: -len(part.fragment.readings)):
        hosts = [group for group in groups if any(_fills_in(part, other, glyph) for other in group)]
        groups = [group for group in groups if group not in hosts]
        groups.append([*(other for group in hosts for other in group), part])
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
    if part.passage.answer == host.passage.answer == 1 and "table" not in (part.passage.kind, host.passage.kind):
        return False  # on the whole page, the model's own paragraphs stand
    box = part.fragment.box
    return bool(part.fragment.phrases & host.fragment.phrases) or box.clipped(host.fragment.box.grown(glyph, 2)) == box
