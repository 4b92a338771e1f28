"""Ties a model's answer to the document. What the document does not contain is left out, with a flag."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from layout.extraction.document import Row, TextSpan
from layout.extraction.labels import value_label_score
from layout.extraction.schema_tree import Path, Shape, at, nested
from layout.extraction.search import ValueFinder
from layout.extraction.values import Item, Value, is_placeholder, new_flag, values_in
from layout.extraction.words import quoted
from layout.result import Flag

SCATTERED = new_flag("scattered_item", "Its values come from several rows of a table. Check that they belong together.")


def ground(finder: ValueFinder, shape: Shape, answer: Any, home: Row | None = None) -> Any:
    """Returns the answer with a `Value` or a `Flag` for each scalar. `home` is the row of the enclosing item."""
    if answer is None or shape.is_const or (isinstance(answer, str) and not answer.strip()):
        return None
    if isinstance(answer, list) and shape.takes("array"):
        items = ItemCollector(finder, shape.child())
        items.add(answer)
        return items.found or (_not_in_document(answer) if items.invented else [])
    if isinstance(answer, dict) and shape.takes("object"):
        return {key: ground(finder, shape.child(key), answer.get(key), home) for key in shape.properties or answer}
    takes_scalar = shape.is_scalar or shape.types & {"string", "number"}
    if isinstance(answer, dict | list) or shape.properties or not takes_scalar:
        return new_flag("wrong_type", f"The model wrote {quoted(answer)}, which is not of the schema's type.")
    if found := _best_place(finder, shape, answer, home):
        return found
    return None if isinstance(answer, str) and is_placeholder(answer) else _not_in_document(answer)


class ItemCollector:
    """Gathers an array from one answer or several. No text of the document makes two items."""

    def __init__(self, finder: ValueFinder, shape: Shape) -> None:
        self._finder, self._shape = finder, shape
        self._used: set[tuple[TextSpan, int]] = set()
        self._last = -1
        self.found: list[Item] = []
        self.invented: list[Any] = []

    def add(self, answer: Iterable[Any], shown: Iterable[Row] = ()) -> int:
        """Adds items, and returns how many were new. Among equal rows, those `shown` to the model come first."""
        before, rows = len(self.found), set(shown)
        for item in answer:
            self._add(item, rows)
        return len(self.found) - before

    def _add(self, answer: Any, shown: set[Row]) -> None:
        leaves = dict(self._shape.leaves())
        home, in_row = self._home_row(self._places(answer, leaves), shown)
        fields = {p: in_row.get(p) or ground(self._finder, leaves[p], at(answer, p), home) for p in leaves}
        content, has_flags = nested(fields), any(isinstance(value, Flag) for value in fields.values())
        places = {(value.span, value.start) for value in in_row.values() or values_in(content)}
        if not places and (has_flags or _has_wrong_keys(answer, self._shape)):
            self.invented.append(answer)
        if places - self._used:
            self._used |= places
            is_scattered = not home and _is_scattered(content)
            self.found.append(Item(content, home, SCATTERED if is_scattered else None))
            self._last = home.order if home else self._last

    def _places(self, answer: Any, leaves: dict[Path, Shape]) -> dict[Path, list[Value]]:
        fields = {path: value for path in leaves if isinstance(value := at(answer, path), str | int | float)}
        return {path: self._finder.places(leaves[path], fields[path]) for path in fields}

    def _home_row(self, places: dict[Path, list[Value]], shown: set[Row]) -> tuple[Row | None, dict[Path, Value]]:
        """Returns the row with most of an item's values, if that is half of those found anywhere, and its values."""
        by_row: dict[Row, dict[Path, list[Value]]] = defaultdict(lambda: defaultdict(list))
        for path, values in places.items():
            for value in values:
                by_row[value.span.row][path].append(value)
        most = max(map(len, by_row.values()), default=0)
        if not most or 2 * most < sum(map(bool, places.values())):
            return None, {}
        choices = {row: self._choose_places(found) for row, found in by_row.items() if len(found) == most}

        def rank(row: Row) -> tuple[int | bool, ...]:
            values = choices[row].values()
            is_new = any((value.span, value.start) not in self._used for value in values)
            return sum(value.is_whole for value in values), is_new, row in shown, row.order >= self._last, -row.order

        home = max(choices, key=rank)
        return home, choices[home]

    def _choose_places(self, found: dict[Path, list[Value]]) -> dict[Path, Value]:
        """Picks one place in the row for each field, and if there is a choice, not the same for two."""
        shapes, chosen = dict(self._shape.leaves()), dict[Path, Value]()
        for path, values in found.items():
            taken = self._used.intersection((value.span, value.start) for value in values)
            taken |= {(value.span, value.start) for value in chosen.values()}
            shape = shapes[path]
            chosen[path] = max(
                values, key=lambda v: (v.is_whole, value_label_score(shape, v), (v.span, v.start) not in taken)
            )
        return chosen


def _is_scattered(content: Any) -> bool:
    """Returns whether an item draws on several rows of one table."""
    rows = {value.span.row for value in values_in(content, deep=False) if value.span.row.grid}
    return len(rows) > len({row.grid for row in rows})


def _best_place(finder: ValueFinder, shape: Shape, answer: Any, home: Row | None) -> Value | None:
    """Returns the place whose label is most like the field's name, never in another row of the item's own table."""
    places = finder.places(shape, answer)
    if places and isinstance(places[0].value, bool):  # any page has some tick: it must be the one with this label
        most = max(value_label_score(shape, mark) for mark in finder.marks)
        places = [place for place in places if value_label_score(shape, place) == most > 0]
    if home and home.grid:
        places = [p for p in places if p.span.row.grid is not home.grid or p.span in home.cells.values()]

    def rank(place: Value) -> tuple[float, ...]:
        distance = abs(place.span.row.order - home.order) if home else 0
        return -distance, value_label_score(shape, place), place.is_whole, -place.span.row.order

    return max(places, key=rank, default=None)


def _has_wrong_keys(answer: Any, shape: Shape) -> bool:
    """Returns whether an item is not the object that was asked for."""
    has_a_field = isinstance(answer, dict) and answer.keys() & shape.properties.keys()
    return bool(shape.properties and answer and not has_a_field)


def _not_in_document(answer: Any) -> Flag:
    return new_flag("not_in_document", f"The model's {quoted(answer)} is not in the document, so it is left out.")
