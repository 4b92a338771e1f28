"""Totals and subtotals down the columns. A row is a total if it sums those above it, whatever it is called."""

from collections.abc import Iterable, Mapping, Sequence

from layout.semantics.arithmetic import near_totals
from layout.semantics.arithmetic.checks import HINT, PROOF, Check
from layout.semantics.arithmetic.figures import Figure, Grid, Place
from layout.semantics.arithmetic.roles import SUMMING
from layout.semantics.arithmetic.runs import Entry, Run
from layout.semantics.arithmetic.unlabelled_totals import unlabelled_totals

LINE_NUMBERS = 100  # a whole number below this that is only repeated may be that of a form's line
RECENT_GAPS = 3  # failures that are kept in mind, since a wrong subtotal makes the next total wrong by as much


class Totals:
    """Goes down the rows once. Each total takes the place of its terms, so that totals nest."""

    def __init__(
        self, grid: Grid, columns: Sequence[int], panel: range, products: Mapping[Place, Check],
        above: Mapping[int, Sequence[Entry]],
    ) -> None:  # fmt: skip
        """`panel` is where the columns' labels are, and `above` has lines of earlier tables that they go on from."""
        self.runs = {col: Run(above.get(col, ())) for col in columns}
        self.unexplained = 0  # labelled figures that are no total
        self._grid, self._panel, self._products = grid, panel, products
        self._found: dict[Place, Check] = {}
        self._titled = set(columns)  # those whose next figure starts a section
        self._gaps = [check.gap for check in products.values() if not check.holds][-RECENT_GAPS:]

    def find(self, rows: Iterable[int]) -> list[Check]:
        grid = self._grid
        for row in rows:
            if cells := [grid.columns[col][row] for col in self.runs if row in grid.columns[col]]:
                self._add(row, cells, grid.role(row, self._panel))
            elif row not in grid.dated:
                self._titled = set(self.runs)
        return list(self._found.values())

    def _add(self, row: int, cells: list[Figure], role: str | None) -> None:
        """A row with a date or a product is an item, unless both its label and its figures say otherwise."""
        is_item = row in self._grid.dated or any(cell.place in self._products for cell in cells)
        checks = {}
        if role in SUMMING:
            checks = self._labelled(cells, role, is_item)
        elif not is_item and (checks := unlabelled_totals(self._grid, self.runs, cells)):
            checks = self._filled(checks, cells, max(checks.values(), key=lambda check: check.evidence))
        is_total = any(check.is_meant for check in checks.values())
        for cell in cells:
            check, run = checks.get(cell.col), self.runs[cell.col]
            if check:
                self._record(check)
            product = self._products.get(cell.place)
            entry = _total_entry(cell, role, check) if is_total else _line_entry(cell, role, product, is_item)
            run.push(entry, cell.col in self._titled or (role == "result" and not is_item))
            self._titled.discard(cell.col)
        if is_total:
            self._titled = set(self.runs)

    def _record(self, check: Check) -> None:
        """Its terms are taken up only if it is sure to be their total."""
        self._found[check.cell.place] = check
        if not check.holds:
            self._gaps = [*self._gaps, check.gap][-RECENT_GAPS:]
        if not check.is_meant:
            return
        terms = {term.place for term in check.terms}
        for term in check.terms:  # one that is added to its own supposed terms, as "Total tax" may be, is no total
            if (earlier := self._found.get(term.place)) and not earlier.holds and earlier.terms[-1].place in terms:
                del self._found[term.place]
        for col in {term.col for term in check.terms if term.table == check.cell.table} | {check.cell.col}:
            own = (term for term in check.terms if term.col == col or term.table != check.cell.table)
            if first := next(own, None):
                self.runs[col].take(first)

    def _labelled(self, cells: list[Figure], role: str | None, is_item: bool) -> dict[int, Check]:
        found = {cell.col: check for cell in cells if (check := self._holding(cell, cells, role, is_item))}
        if is_item and 2 * len(found) < len(cells):
            return {}
        if strong := [check for check in found.values() if not check.is_trivial and check.evidence >= HINT]:
            found = self._filled(found, cells, max(strong, key=lambda check: check.evidence))
        elif role != "opening" and (not is_item or role == "closing"):
            found |= {cell.col: one for cell in cells if cell.col not in found and (one := self._missed(cell, role))}
        self.unexplained += not is_item and not any(check.holds and check.cell.value for check in found.values())
        return found

    def _holding(self, cell: Figure, cells: list[Figure], role: str | None, is_item: bool) -> Check | None:
        """The sum that a labelled figure is, if there is evidence enough for it."""
        run = self.runs[cell.col]
        check = run.holding(cell, True) or near_totals.from_beside(self.runs, cell, cells)
        if not check and role == "total" and not is_item:
            check = self._flattened(cell) or near_totals.but_one(run, cell)
        if not check or (check.is_trivial and _may_number_a_line(cell, cells)):
            return None
        is_plain = role in ("total", "closing") and not is_item and not check.cost
        if not (is_plain or check.evidence >= (PROOF if is_item else HINT)):
            return None
        check.is_meant = check.is_named = True
        return check

    def _filled(self, found: dict[int, Check], cells: list[Figure], model: Check) -> dict[int, Check]:
        """The other columns of a row that one column shows to be a total."""
        is_whole = any(one.figure is model.terms[0] for one in self.runs[model.cell.col].entries[:1])
        for cell in cells:
            if cell.col not in found and (check := near_totals.alike(self.runs[cell.col], cell, model, is_whole)):
                if not check.holds and (slipped := near_totals.slipped(self.runs[cell.col], cell, False)):
                    check = slipped if slipped.evidence > max(check.evidence, 2 * HINT) else check
                check.is_meant, check.is_named = check.holds or check.evidence >= HINT, model.is_named
                found[cell.col] = check
        return found

    def _missed(self, cell: Figure, role: str | None) -> Check | None:
        run = self.runs[cell.col]
        check = near_totals.slipped(run, cell, True)
        is_after_total = check and (earlier := self._found.get(check.terms[0].place)) and earlier.holds
        if check and check.evidence >= (HINT if role != "result" or is_after_total else 2 * HINT):
            check.is_meant = True
        else:
            check = near_totals.nearest(run, cell, role, self._gaps)
        if check and any(term.number.is_percent != cell.number.is_percent for term in check.terms):
            return None  # a rate among amounts is not one of them
        if check:
            check.is_named = role == "total" or check.is_invoice or (role == "closing" and check.kind == "balance")
        return check

    def _flattened(self, cell: Figure) -> Check | None:
        """The total shows that a line which happened to be the sum of those above it was a line after all."""
        run = self.runs[cell.col]
        for start in run.starts:
            chance = run.entries[start].unlabelled
            if chance and abs(run.sum_from(start) + chance.expected - cell.value) < cell.step / 2:
                terms = [Entry(term, None) for term in chance.terms]
                entries = [*terms, *run.take(chance.cell)]
                for entry in entries:
                    run.push(entry._replace(role=None, unlabelled=None))
                self._found.pop(chance.cell.place, None)
                return run.check(cell, entries)
        return None


def _line_entry(cell: Figure, role: str | None, product: Check | None, is_item: bool) -> Entry:
    if is_item and not product:
        return Entry(cell, role if role != "total" else None, is_rounded=False)
    return Entry(cell, None if product else role, product=product)


def _may_number_a_line(cell: Figure, row: list[Figure]) -> bool:
    return cell.step == 1 and 0 < cell.value < LINE_NUMBERS and len(row) == 1


def _total_entry(cell: Figure, role: str | None, check: Check | None) -> Entry:
    return Entry(cell, role if role == "opening" else "total", unlabelled=None if role in SUMMING else check)
