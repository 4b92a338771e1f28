"""Having the model write an array's items. After a cut, the good ones are kept, and the rest is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from layout.extraction import prompts
from layout.extraction.document import Row
from layout.extraction.grounding import Items
from layout.extraction.schema_tree import Path, Shape, at, for_model
from layout.extraction.values import Doubt
from workers.extraction.asking import FAULTS, Asker

MOST_FRUITLESS = 2  # broken answers in a row with no new item


@dataclass(frozen=True)
class Written:
    said: int
    new: int
    fault: Doubt | None


class Listing:
    def __init__(self, asker: Asker, root: Shape, path: Path, item: Shape) -> None:
        self._asker, self._path, self._schema = asker, path, for_model(root, [path])
        self.items = Items(asker.finder, item)
        self.has_ended_well = False  # some answer

    def write(self, rows: Sequence[Row], task: str) -> Written:
        count, new, fault = 0, 0, None
        for reply in self._asker.ask(rows, f"{task} {prompts.RULES}", self._schema):
            said = at(reply.value, self._path)
            if isinstance(said, list):
                count, new = count + len(said), new + self.items.add(said, reply.rows)
            fault = fault or reply.fault or (None if isinstance(said, list | None) else FAULTS["malformed"])
        self.has_ended_well |= not fault
        return Written(count, new, fault)

    def write_all(self, rows: Sequence[Row]) -> Doubt | None:
        """Gives the fault of a cut answer, unless a later one shows that nothing was lost by it."""
        before, last = len(self.items.found), self.write(rows, prompts.ITEMS)
        if not (fault := last.fault):
            return None
        rest, fruitless = rows, int(not last.new)
        while last.fault and fruitless < MOST_FRUITLESS:
            rest = self._after_last(rest) if last.new else rest
            last = self.write(rest, prompts.ITEMS_AGAIN if fruitless or rest is rows else prompts.MORE_ITEMS)
            fruitless = 0 if last.new else fruitless + 1
        if not last.fault and not last.said and rest is not rows:  # the loop may have come after the last item
            last = self.write(rows, prompts.ITEMS_AGAIN)
        is_whole = last.new or last.said >= len(self.items.found) - before
        return None if is_whole and not last.fault else fault

    def _after_last(self, rows: Sequence[Row]) -> Sequence[Row]:
        """A paragraph may list several items, so the last one's is shown again."""
        home = self.items.found[-1].row
        rest = [row for row in rows if home and (row.order > home.order or (row is home and not row.grid))]
        return rest if 0 < len(rest) < len(rows) else rows
