"""Choosing between two readings of a figure by the arithmetic. A figure with one reading is never changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from layout.semantics.arithmetic.checks import PROOF, Check
from layout.semantics.arithmetic.figures import Grid, Place, grid_of
from layout.semantics.arithmetic.search import checks_of

MOST_SINGLES = 4  # cells of a table whose other readings are tried one at a time
Texts = Mapping[Place, str]


def confirmed(checks: Sequence[Check]) -> set[Place]:
    """The figures in a relation that holds to the last digit, and that chance would not fit; and in none that fails."""
    sound = (check for check in checks if check.is_exact and not check.is_trivial and _weight(check) >= PROOF)
    failing = {check.cell.place for check in checks if check.is_meant and not check.holds}
    return {one.place for check in sound for one in (check.cell, *check.terms)} - failing


def chosen(grids: Sequence[Grid], checks: Sequence[Check], others: Texts, mark: str | None) -> tuple[Texts, set[Place]]:
    """The other readings to take, and the cells whose other reading is ruled out."""
    sure = confirmed(checks)
    values = {place: _value(grids, place, text, mark) for place, text in others.items()}
    fixers, rivals = _fixers(checks, {place: value for place, value in values.items() if place not in sure})
    unsettled = [place for place in others if place not in sure and place not in rivals]
    taken: dict[Place, str] = {}
    for trial in _trials(fixers - rivals, unsettled):
        if trial := [place for place in trial if place not in taken]:
            now = checks_of(with_texts(grids, taken | {place: others[place] for place in trial}, mark))
            told = _told_apart(now, {place: _value(grids, place, None, mark) for place in trial})
            taken |= {place: others[place] for place in told}
    return taken, _told_apart(checks, values)


def with_texts(grids: Sequence[Grid], texts: Texts, mark: str | None) -> list[Grid]:
    rows = {table: [[*row] for row in grids[table].rows] for table in {place[0] for place in texts}}
    for (table, row, col), text in texts.items():
        rows[table][row][col] = text
    return [grid_of(rows[one.index], one.header_rows, one.index, mark) if one.index in rows else one for one in grids]


def _weight(check: Check) -> float:
    return check.evidence + 2 * check.is_named


def _told_apart(checks: Sequence[Check], rivals: Mapping[Place, float | None]) -> set[Place]:
    """The confirmed cells whose rival value would not do as well. None stands for a reading that is no number."""
    sure, found = confirmed(checks), set()
    for check in (check for check in checks if check.is_exact):
        for one in (one for one in (check.cell, *check.terms) if one.place in rivals and one.place in sure):
            value = rivals[one.place]
            if value is not None and check.kind == "product":
                value = abs(value) * (1 if one.value >= 0 else -1)  # a product says nothing of signs
            if value is None or not check.holds_with(one, value, is_exact=True):
                found.add(one.place)
    return found


def _fixers(checks: Sequence[Check], values: Mapping[Place, float | None]) -> tuple[set[Place], set[Place]]:
    """The cells whose other reading alone mends some relation, and those that share that with another cell."""
    alone, shared = set[Place](), set[Place]()
    for check in (check for check in checks if not check.is_exact):
        figures = ((one, values.get(one.place)) for one in (check.cell, *check.terms))
        fixing = {
            one.place for one, value in figures if value is not None and check.holds_with(one, value, is_exact=True)
        }
        (alone if len(fixing) == 1 else shared).update(fixing)
    return alone, shared - alone


def _trials(fixers: Collection[Place], unsettled: Sequence[Place]) -> Iterator[Collection[Place]]:
    """A fixed number of them, so that the time stays linear."""
    yield fixers
    by_table = defaultdict(list)
    for place in (place for place in unsettled if place not in fixers):
        by_table[place[0]].append(place)
    yield from ([own[n] for own in by_table.values() if n < len(own)] for n in range(MOST_SINGLES))
    yield [place for own in by_table.values() if own[1:] for place in own]


def _value(grids: Sequence[Grid], place: Place, text: str | None, mark: str | None) -> float | None:
    """Of another text in the cell, or of its own."""
    table, row, col = place
    columns, at = (
        (grids[table].columns.get(col, {}), row)
        if text is None
        else (grid_of([[text]], 0, mark=mark).columns.get(0, {}), 0)
    )
    return columns[at].value if at in columns else None
