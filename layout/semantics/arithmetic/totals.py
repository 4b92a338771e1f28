"""Totals and subtotals down the columns. A row is a total if it sums those above it, whatever it is called."""

from collections.abc import Iterable, Mapping, Sequence

from layout.semantics.arithmetic import near_totals
from layout.semantics.arithmetic.checks import STRONG_EVIDENCE, WEAK_EVIDENCE, SumCheck
from layout.semantics.arithmetic.figures import CellKey, Figure, FigureGrid
from layout.semantics.arithmetic.roles import COMPUTED_ROLES
from layout.semantics.arithmetic.rounding import HALF
from layout.semantics.arithmetic.runs import ColumnRun, RunEntry, check_total
from layout.semantics.arithmetic.unlabelled_totals import unlabelled_totals

MAX_LINE_NUMBER = 99  # a whole number up to this that is only repeated may be that of a form's line
MAX_RECENT_GAPS = 3  # failures that are remembered, since a wrong subtotal makes the next total wrong by as much


class TotalFinder:
    """Goes down the rows once. Each total takes the place of its terms, so that totals nest."""

    def __init__(
        self, grid: FigureGrid, columns: Sequence[int], panel: range, products: Mapping[CellKey, SumCheck],
        above: Mapping[int, Sequence[RunEntry]],
    ) -> None:  # fmt: skip
        """`panel` is where the columns' labels are, and `above` has lines of earlier tables that they continue."""
        self.runs = {col: ColumnRun(above.get(col, ())) for col in columns}
        self.unexplained = 0  # rows that are labelled as totals and sum nothing
        self._grid, self._panel, self._products = grid, panel, products
        self._found: dict[CellKey, SumCheck] = {}
        self._at_section_start = set(columns)
        self._gaps = [check.gap for check in products.values() if not check.holds][-MAX_RECENT_GAPS:]

    def find(self, rows: Iterable[int]) -> list[SumCheck]:
        grid = self._grid
        for row in rows:
            if cells := [grid.columns[col][row] for col in self.runs if row in grid.columns[col]]:
                self._add_row(row, cells, grid.role(row, self._panel))
            elif row not in grid.dated_rows:
                self._at_section_start = set(self.runs)
        return list(self._found.values())

    def _add_row(self, row: int, cells: list[Figure], role: str | None) -> None:
        """Adds a row. One with a date or a product is an item, unless both its label and its figures say otherwise."""
        products = [self._products.get(cell.key) if self._products else None for cell in cells]
        is_item, checks = row in self._grid.dated_rows or any(products), {}
        if role in COMPUTED_ROLES:
            checks = self._labelled_totals(cells, role, is_item)
        elif not is_item and (checks := unlabelled_totals(self._grid, self.runs, cells)):
            checks = self._add_columns(checks, cells, max(checks.values(), key=lambda check: check.evidence))
        is_total = any(check.is_expected for check in checks.values())
        for cell, product in zip(cells, products, strict=True):
            if check := checks.get(cell.col):
                self._record(check)
            entry = _total_entry(cell, role, check) if is_total else _line_entry(cell, role, product, is_item)
            self.runs[cell.col].push(entry, cell.col in self._at_section_start or (role == "result" and not is_item))
            self._at_section_start.discard(cell.col)
        if is_total:
            self._at_section_start = set(self.runs)

    def _record(self, check: SumCheck) -> None:
        """Keeps a check, and consumes its terms if it is sure to be their total."""
        self._found[check.cell.key] = check
        if not check.holds:
            self._gaps = [*self._gaps, check.gap][-MAX_RECENT_GAPS:]
        if not check.is_expected:
            return
        terms = {term.key for term in check.terms}
        for term in check.terms:  # one that is added to its own supposed terms, as "Total tax" may be, is no total
            if (earlier := self._found.get(term.key)) and not earlier.holds and earlier.terms[-1].key in terms:
                del self._found[term.key]
        for col in {term.col for term in check.terms if term.table == check.cell.table} | {check.cell.col}:
            in_column = (term for term in check.terms if term.col == col or term.table != check.cell.table)
            if first := next(in_column, None):
                self.runs[col].pop_from(first)

    def _labelled_totals(self, cells: list[Figure], role: str | None, is_item: bool) -> dict[int, SumCheck]:
        found = {cell.col: check for cell in cells if (check := self._holding_total(cell, cells, role, is_item))}
        if is_item and 2 * len(found) < len(cells):
            return {}
        if strong := [check for check in found.values() if not check.is_trivial and check.evidence >= WEAK_EVIDENCE]:
            found = self._add_columns(found, cells, max(strong, key=lambda check: check.evidence))
        elif role != "opening" and (not is_item or role == "closing"):
            failing = (self._failing_total(cell, role) for cell in cells if cell.col not in found)
            found |= {check.cell.col: check for check in failing if check}
        self.unexplained += not is_item and not any(check.holds and check.cell.value for check in found.values())
        return found

    def _holding_total(self, cell: Figure, cells: list[Figure], role: str | None, is_item: bool) -> SumCheck | None:
        """Returns the sum that comes to a labelled figure, if there is evidence enough for it."""
        run = self.runs[cell.col]
        check = run.find_total(cell, True) or near_totals.of_other_columns(self.runs, cell, cells)
        if not check and role == "total" and not is_item:
            check = self._undo_chance_subtotal(cell) or near_totals.omitting_a_line(run, cell)
        if not check or (check.is_trivial and len(cells) == cell.step == 1 and 0 < cell.value <= MAX_LINE_NUMBER):
            return None
        is_simple = role in ("total", "closing") and not is_item and not check.cost
        if not (is_simple or check.evidence >= (STRONG_EVIDENCE if is_item else WEAK_EVIDENCE)):
            return None
        check.is_expected = check.is_labelled = True
        return check

    def _add_columns(self, found: dict[int, SumCheck], cells: list[Figure], model: SumCheck) -> dict[int, SumCheck]:
        """Adds checks for the other columns of a row that `model` shows to be a total."""
        takes_all = any(entry.figure is model.terms[0] for entry in self.runs[model.cell.col].entries[:1])
        for cell in cells:
            run = self.runs[cell.col]
            if cell.col not in found and (check := near_totals.of_same_rows(run, cell, model, takes_all)):
                if not check.holds and (typo := near_totals.with_typo(run, cell, False)):
                    check = typo if typo.evidence > max(check.evidence, 2 * WEAK_EVIDENCE) else check
                check.is_expected, check.is_labelled = check.holds or check.evidence >= WEAK_EVIDENCE, model.is_labelled
                found[cell.col] = check
        return found

    def _failing_total(self, cell: Figure, role: str | None) -> SumCheck | None:
        """Returns the sum that a labelled figure was most likely intended to be."""
        run = self.runs[cell.col]
        check = near_totals.with_typo(run, cell, True)
        is_after_total = check and (earlier := self._found.get(check.terms[0].key)) and earlier.holds
        if check and check.evidence >= (WEAK_EVIDENCE if role != "result" or is_after_total else 2 * WEAK_EVIDENCE):
            check.is_expected = True
        else:
            check = near_totals.nearest(run, cell, role, self._gaps)
        if not check or any(term.number.is_percent != cell.number.is_percent for term in check.terms):
            return None  # a rate among amounts is not one of them
        check.is_labelled = role == "total" or check.is_invoice_total or (role == "closing" and check.kind == "balance")
        return check

    def _undo_chance_subtotal(self, cell: Figure) -> SumCheck | None:
        """Returns the total that holds if a line, which happened to equal the sum of those above it, is only a line."""
        run = self.runs[cell.col]
        for start in run.starts:
            chance = run.entries[start].unlabelled_total
            if chance and abs(run.sum_from(start) + chance.computed - cell.value) < HALF * cell.step:
                entries = [*(RunEntry(term, None) for term in chance.terms), *run.pop_from(chance.cell)]
                for entry in entries:
                    run.push(entry._replace(role=None, unlabelled_total=None))
                self._found.pop(chance.cell.key, None)
                return check_total(cell, entries)
        return None


def _line_entry(cell: Figure, role: str | None, product: SumCheck | None, is_item: bool) -> RunEntry:
    if is_item and not product:
        return RunEntry(cell, role if role != "total" else None, is_rounded=False)
    return RunEntry(cell, None if product else role, product=product)


def _total_entry(cell: Figure, role: str | None, check: SumCheck | None) -> RunEntry:
    return RunEntry(
        cell, role if role == "opening" else "total", unlabelled_total=None if role in COMPUTED_ROLES else check
    )
