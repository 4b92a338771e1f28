"""Tying a model's answer to the document. What the document does not bear out is left out, with a doubt."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from layout.extraction.document import Row, Spot
from layout.extraction.labels import likeness
from layout.extraction.schema_tree import Path, Shape, at, nested
from layout.extraction.search import Finder
from layout.extraction.values import Doubt, Item, Value, quoted, says_nothing, values_in

SCATTERED = Doubt("scattered_item", "Its values come from several rows of a table, so they may not belong together.")


def ground(finder: Finder, shape: Shape, said: Any, home: Row | None = None) -> Any:
    """`home` is the row of the item that this is part of."""
    if said is None or shape.is_const or (isinstance(said, str) and not said.strip()):
        return None
    if isinstance(said, list) and shape.takes("array"):
        items = Items(finder, shape.child())
        items.add(said)
        return items.found or (_not_there(said) if items.invented else [])
    if isinstance(said, dict) and shape.takes("object"):
        return {key: ground(finder, shape.child(key), said.get(key), home) for key in shape.properties or said}
    if isinstance(said, dict | list) or shape.properties or not (shape.is_scalar or shape.types & {"string", "number"}):
        return Doubt("wrong_type", f"The model wrote {quoted(said)}, which is not of the schema's type.")
    if found := _best(finder, shape, said, home):
        return found
    return None if isinstance(said, str) and says_nothing(said) else _not_there(said)


class Items:
    """An array, gathered from one answer or several. Nothing in the document makes two items."""

    def __init__(self, finder: Finder, shape: Shape) -> None:
        self._finder, self._shape = finder, shape
        self._used: set[tuple[Spot, int]] = set()
        self._last = -1
        self.found: list[Item] = []
        self.invented: list[Any] = []

    def add(self, said: Iterable[Any], shown: Iterable[Row] = ()) -> int:
        """How many were new. Among rows that say the same, those `shown` to the model come first."""
        before, rows = len(self.found), set(shown)
        for one in said:
            self._add(one, rows)
        return len(self.found) - before

    def _add(self, said: Any, shown: set[Row]) -> None:
        leaves = dict(self._shape.leaves())
        home, own = self._home(self._places(said, leaves), shown)
        rest = {path: ground(self._finder, leaves[path], at(said, path), home) for path in leaves if path not in own}
        content = nested({path: own.get(path) or rest[path] for path in leaves})
        places = {(value.spot, value.start) for value in own.values() or values_in(content)}
        if not places and (any(isinstance(value, Doubt) for value in rest.values()) or _is_stray(said, self._shape)):
            self.invented.append(said)
        if places - self._used:
            self._used |= places
            is_scattered = not home and _is_scattered(content)
            self.found.append(Item(content, home, SCATTERED if is_scattered else None))
            self._last = home.order if home else self._last

    def _places(self, said: Any, leaves: dict[Path, Shape]) -> dict[Path, list[Value]]:
        fields = {path: value for path in leaves if isinstance(value := at(said, path), str | int | float)}
        return {path: self._finder.places(leaves[path], fields[path]) for path in fields}

    def _home(self, places: dict[Path, list[Value]], shown: set[Row]) -> tuple[Row | None, dict[Path, Value]]:
        """The row that has most of an item's values, if it has at least half of those that are anywhere."""
        by_row: dict[Row, dict[Path, list[Value]]] = defaultdict(lambda: defaultdict(list))
        for path, values in places.items():
            for value in values:
                by_row[value.spot.row][path].append(value)
        most = max(map(len, by_row.values()), default=0)
        if not most or 2 * most < sum(map(bool, places.values())):
            return None, {}
        choices = {row: self._chosen(found) for row, found in by_row.items() if len(found) == most}

        def merit(row: Row) -> tuple[int | bool, ...]:
            values = choices[row].values()
            is_new = any((value.spot, value.start) not in self._used for value in values)
            return sum(value.is_whole for value in values), is_new, row in shown, row.order >= self._last, -row.order

        home = max(choices, key=merit)
        return home, choices[home]

    def _chosen(self, found: dict[Path, list[Value]]) -> dict[Path, Value]:
        """One place in the row for each field, and if there is a choice, not the same for two."""
        shapes, chosen = dict(self._shape.leaves()), dict[Path, Value]()
        for path, values in found.items():
            taken = self._used.intersection((value.spot, value.start) for value in values)
            mine = {(value.spot, value.start) for value in chosen.values()}
            chosen[path] = max(
                values,
                key=lambda v: (v.is_whole, likeness(shapes[path], v), (v.spot, v.start) not in taken | mine),
            )
        return chosen


def _is_scattered(content: Any) -> bool:
    """Whether it draws on several rows of one table."""
    rows = {value.spot.row for value in values_in(content, deep=False) if value.spot.row.grid}
    return len(rows) > len({row.grid for row in rows})


def _best(finder: Finder, shape: Shape, said: Any, home: Row | None) -> Value | None:
    """The place whose label is most like the field's name. Another row of an item's own table is no place for it."""
    places = finder.places(shape, said)
    if places and isinstance(places[0].value, bool):  # any page has some tick: it must be the one with this label
        most = max(likeness(shape, mark) for mark in finder.marks)
        places = [place for place in places if likeness(shape, place) == most > 0]
    if home and home.grid:
        places = [
            place for place in places if place.spot.row.grid is not home.grid or place.spot in home.cells.values()
        ]

    def merit(place: Value) -> tuple[float, ...]:
        distance = abs(place.spot.row.order - home.order) if home else 0
        return -distance, likeness(shape, place), place.is_whole, -place.spot.row.order

    return max(places, key=merit, default=None)


def _is_stray(said: Any, shape: Shape) -> bool:
    """Whether an item is not the object that was asked for."""
    return bool(shape.properties and said and not (isinstance(said, dict) and said.keys() & shape.properties.keys()))


def _not_there(said: Any) -> Doubt:
    return Doubt("not_in_document", f"The model wrote {quoted(said)}, which the document does not say. It is left out.")
