"""An extraction as a spreadsheet holds it: its verdict, its values with their confidence, and its lists' rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import JsonValue

from layout.exports.messages import why_not_complete
from layout.exports.sheet_cells import Record, sheet_cell
from layout.exports.workbook import SheetCell
from layout.result import Extraction
from layout.text.dates import parse_date
from layout.text.pointers import pointer_to

MAX_DIGITS = 15  # that a spreadsheet keeps
PERCENT = "0.0%"
TAXES, OTHER_ACCOUNTS, OTHER_TRANSACTIONS = "taxes", "other_accounts", "other_transactions"


class ValueCells(NamedTuple):
    """Values and the confidence of those that have one, both by the value's name."""

    values: Record
    confidence: Record

    @property
    def row(self) -> Record:
        """Returns the values, and after them their confidence, under headings such as `total confidence`."""
        return self.values | {f"{name} confidence": cell for name, cell in self.confidence.items()}


class DataCells:
    """An extraction's cells. Each value is named by its path, as in `seller.name`, and a flagged one has a note."""

    def __init__(self, extraction: Extraction) -> None:
        self._extraction = extraction
        self._flags: dict[str, list[str]] = defaultdict(list)
        for flag in extraction.flags:
            self._flags[flag.pointer].append(flag.detail)
        self.verdict = SheetCell(extraction.status, note=why_not_complete(extraction))

    def single_values(self) -> ValueCells:
        """Returns the values that are in no list. A list with a flag or a confidence is there as its count of rows."""
        cells, data = ValueCells({}, {}), self._extraction.data
        for path, leaf in leaves(data, [], into_lists=False) if data is not None else ():
            if not isinstance(leaf, list):
                self._add(cells, ".".join(path) or "value", path, leaf)
            elif path and (pointer_to(path) in self._flags or pointer_to(path) in self._extraction.confidence):
                self._add(cells, ".".join(path), path, f"{len(leaf)} row{'s' * (len(leaf) != 1)}")
        return cells

    def lists(self) -> dict[str, list[Record]]:
        """Returns the rows of each list, by its name. The transactions of other accounts make one more list."""
        lists = {}
        for path, leaf in leaves(self._extraction.data, [], into_lists=False):
            if isinstance(leaf, list) and path == [OTHER_ACCOUNTS]:
                lists[OTHER_ACCOUNTS], lists[OTHER_TRANSACTIONS] = self._other_accounts(leaf)
            elif isinstance(leaf, list):
                lists[".".join(path) or "items"] = [self._row(item, [*path, str(n)]) for n, item in enumerate(leaf)]
        return lists

    def _other_accounts(self, accounts: list[JsonValue]) -> tuple[list[Record], list[Record]]:
        """Returns a row for each account, and one for each of their transactions, which says whose it is."""
        account_rows, transaction_rows = [], list[Record]()
        for number, account in enumerate(accounts):
            path, transactions = [OTHER_ACCOUNTS, str(number)], list[JsonValue]()
            if isinstance(account, dict) and isinstance(listed := account.get("transactions"), list):
                account, transactions = account | {"transactions": len(listed)}, listed
            account_rows.append(row := self._row(account, path))
            whose = {name: SheetCell(row[name].shown) for name in ("account", "currency") if name in row}
            for n, transaction in enumerate(transactions):
                transaction_rows.append(whose | self._row(transaction, [*path, "transactions", str(n)]))
        return account_rows, transaction_rows

    def _row(self, item: JsonValue, path: list[str]) -> Record:
        """Returns a list's row. A flag on the row as a whole is noted on its first cell."""
        cells, pointer = ValueCells({}, {}), pointer_to(path)
        for at, leaf in leaves(item, path, into_lists=True):
            self._add(cells, ".".join(at[len(path) :]) or "value", at, leaf)
        if isinstance(item, dict) and cells.values:
            if pointer in self._flags:
                name, first = next(iter(cells.values.items()))
                cells.values[name] = first._replace(note=f"{first.note}\n{self._note(pointer)}".strip())
            if pointer in self._extraction.confidence:
                cells.confidence["row"] = SheetCell(self._extraction.confidence[pointer], PERCENT)
        return cells.row

    def _add(self, cells: ValueCells, name: str, path: list[str], value: JsonValue) -> None:
        pointer = pointer_to(path)
        cells.values[name] = _json_cell(value, self._note(pointer))
        if pointer in self._extraction.confidence:
            cells.confidence[name] = SheetCell(self._extraction.confidence[pointer], PERCENT)

    def _note(self, pointer: str) -> str:
        """Returns why a value is flagged and what else it could be, or nothing if it has no flag."""
        if pointer not in self._flags:
            return ""
        others = [
            f"It could be {'blank' if other.value is None else other.value} ({other.confidence:.0%})."
            for other in self._extraction.alternatives.get(pointer, ())
            if not isinstance(other.value, list | dict)
        ]
        return "\n".join([*self._flags[pointer], *others])


def leaves(value: JsonValue, path: list[str], into_lists: bool) -> Iterator[tuple[list[str], JsonValue]]:
    """Yields each value that is no object, after its path. Without `into_lists`, a list is one value."""
    if isinstance(value, dict):
        for name, part in value.items():
            yield from leaves(part, [*path, name], into_lists)
    elif isinstance(value, list) and into_lists:
        for n, part in enumerate(value):
            yield from leaves(part, [*path, str(n)], into_lists)
    else:
        yield path, value


def _json_cell(value: JsonValue, note: str) -> SheetCell:
    if isinstance(value, bool):
        return SheetCell(str(value).lower(), note=note)
    if isinstance(value, int | float) and abs(value) < 10**MAX_DIGITS:
        return SheetCell(value, "General", note)
    text = "" if value is None else str(value)
    is_date = re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and parse_date(text)
    return sheet_cell(text, text if is_date else None, note)
