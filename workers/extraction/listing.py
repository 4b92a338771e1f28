"""Has the model write an array's items. After a cut, the good ones are kept, and the rest is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from layout.extraction import prompts
from layout.extraction.document import Row
from layout.extraction.grounding import ItemCollector
from layout.extraction.schema_tree import Path, Shape, at, for_model
from layout.result import Flag
from workers.extraction.asking import FAULTS, Asker

MAX_FAILED_ANSWERS = 2  # broken answers in a row with no new item


@dataclass(frozen=True)
class ListingOutcome:
    listed: int  # items in the answer
    new: int  # of those, the ones that were not yet known
    fault: Flag | None


class Listing:
    def __init__(self, asker: Asker, root: Shape, path: Path, item: Shape) -> None:
        self._asker, self._path, self._schema = asker, path, for_model(root, [path])
        self.items = ItemCollector(asker.finder, item)
        self.has_ended_well = False  # whether any answer has

    def write(self, rows: Sequence[Row], task: str) -> ListingOutcome:
        count, new, fault = 0, 0, None
        for reply in self._asker.ask(rows, f"{task} {prompts.RULES}", self._schema):
            answer = at(reply.value, self._path)
            if isinstance(answer, list):
                count, new = count + len(answer), new + self.items.add(answer, reply.rows)
            fault = fault or reply.fault or (None if isinstance(answer, list | None) else FAULTS["malformed"])
        self.has_ended_well |= not fault
        return ListingOutcome(count, new, fault)

    def write_all(self, rows: Sequence[Row]) -> Flag | None:
        """Asks for all the items. Returns the fault of a cut answer, unless a later one shows that nothing was lost."""
        before, last = len(self.items.found), self.write(rows, prompts.ITEMS)
        if not (fault := last.fault):
            return None
        rest, failures = rows, int(not last.new)
        while last.fault and failures < MAX_FAILED_ANSWERS:
            rest = self._rows_after_last_item(rest) if last.new else rest
            last = self.write(rest, prompts.ITEMS_AGAIN if failures or rest is rows else prompts.MORE_ITEMS)
            failures = 0 if last.new else failures + 1
        if not last.fault and not last.listed and rest is not rows:  # the loop may have come after the last item
            last = self.write(rows, prompts.ITEMS_AGAIN)
        is_complete = last.new or last.listed >= len(self.items.found) - before
        return None if is_complete and not last.fault else fault

    def _rows_after_last_item(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Returns the rows still to ask about. The last item's paragraph is among them, as it may list more."""
        home = self.items.found[-1].row
        rest = [row for row in rows if home and (row.order > home.order or (row is home and not row.grid))]
        return rest if 0 < len(rest) < len(rows) else rows
