"""Fills the fields that are in no array. After a broken answer, what is left is asked for again."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from layout.extraction import prompts
from layout.extraction.document import Row
from layout.extraction.grounding import ground
from layout.extraction.labels import flag_other_label, value_label_score
from layout.extraction.schema_tree import Path, Shape, at, for_model
from layout.extraction.search import ValueFinder
from layout.extraction.values import Value, values_in
from layout.result import Flag
from workers.extraction.asking import Asker, ModelReply

MAX_FIELDS = 40  # in one request
MAX_BREAKS = 2  # answers that break in one field, before that field is given up
MAX_FAILED_ANSWERS = 4  # answers in a row that break before any field, before all are


def fill_fields(asker: Asker, root: Shape, rows: Sequence[Row], found: dict[Path, Any]) -> None:
    """Fills `found`, a window at a time, until each field has a value that stands by a label like its name."""
    shapes = {path: shape for path, shape in root.leaves() if not shape.is_array and not shape.is_const}
    for window in prompts.windows(rows):
        wanted = [path for path, shape in shapes.items() if _quality(shape, found.get(path)) < (True, True)]
        if not _fill_window(asker, root, window, {path: shapes[path] for path in wanted}, found):
            break
    for path, value in found.items():
        if isinstance(value, Value) and len(path) == 1:  # deeper, a name such as `name` says too little
            found[path] = flag_other_label(asker.finder.document, shapes[path], value)


def _fill_window(
    asker: Asker, root: Shape, rows: Sequence[Row], shapes: dict[Path, Shape], found: dict[Path, Any]
) -> bool:
    """Asks for the fields in groups, and returns whether the model is still worth asking."""
    paths = list(shapes)
    groups = deque(paths[start : start + MAX_FIELDS] for start in range(0, len(paths), MAX_FIELDS))
    breaks, failures = Counter[Path](), 0
    while groups:
        group = groups.popleft()
        task = prompts.FIELDS_AGAIN if breaks[group[0]] else prompts.FIELDS
        replies = asker.ask(rows, f"{task} {prompts.RULES}", for_model(root, group))
        left = _keep_answers(asker.finder, replies, {path: shapes[path] for path in group}, found)
        failures = failures + 1 if len(left) == len(group) else 0
        if not left:
            continue
        culprit, *others = left
        breaks[culprit] += 1
        if failures == MAX_FAILED_ANSWERS:
            for path in chain(left, *groups):
                _keep_best(found, path, shapes[path], left[culprit])
            return False
        if others:
            groups.append(others)
        if breaks[culprit] < MAX_BREAKS:
            groups.append([culprit])
        else:
            _keep_best(found, culprit, shapes[culprit], left[culprit])
    return True


def _keep_answers(
    finder: ValueFinder, replies: Iterable[ModelReply], shapes: dict[Path, Shape], found: dict[Path, Any]
) -> dict[Path, Flag]:
    """Keeps what was answered, and returns the fields that were not, each with the reason."""
    left = {}
    for reply in replies:
        answered = _complete_fields(reply, list(shapes))
        for path, shape in shapes.items():
            if reply.fault and path not in answered:
                left[path] = reply.fault
            else:
                _keep_best(found, path, shape, ground(finder, shape, at(reply.value, path)))
    return left


def _complete_fields(reply: ModelReply, group: list[Path]) -> list[Path]:
    """Returns the fields that a broken answer completed. If that is all of them, the last is not believed."""
    begun = (
        path for path in group if path and isinstance(above := at(reply.value, path[:-1]), dict) and path[-1] in above
    )
    return [path for path in begun if reply.cut_at[: len(path)] != path][: len(group) - 1]


def _keep_best(found: dict[Path, Any], path: Path, shape: Shape, new: Any) -> None:
    old = found.get(path)
    if isinstance(old, dict) and isinstance(new, dict):  # an object with no named properties gathers from every window
        found[path] = new | {key: value for key, value in old.items() if any(values_in(value))}
    elif old is None or _quality(shape, new) > _quality(shape, old):
        found[path] = new


def _quality(shape: Shape, content: Any) -> tuple[bool, bool]:
    """Returns whether the content has a value, and whether that stands by a label like the field's name."""
    return any(values_in(content)), isinstance(content, Value) and value_label_score(shape, content) > 0
