"""Chooses the boxes that a retry whites out."""

from layout.answers.images.masks import mask_boxes
from layout.answers.matching.ledger import Ledger
from layout.boxes import Box


def retry_masks(ledger: Ledger) -> list[Box]:
    """Returns boxes over all that has been read. A ruled table with nothing left to read gets a single box."""
    wanted = ledger.to_retry

    def is_done(box: Box) -> bool:
        return not any(box.overlaps(word.box) for word in wanted)

    areas = [grid.box.grown(4, 4) for grid in ledger.grids if is_done(grid.box)]
    areas += [passage.box for passage in ledger.passages if passage.kind == "picture" and passage.box]
    groups = []
    for passage in ledger.passages:
        words = [word for fragment in passage.fragments for word in (*fragment.words, *fragment.marks)]
        groups.append(
            [w for w in words if ledger.is_settled(w) and not any(area.contains_centre(w.box) for area in areas)]
        )
    return areas + mask_boxes(groups, wanted)
