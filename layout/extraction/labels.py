"""The labels that a value has in the document, and how like the name of a schema's field they are."""

from dataclasses import replace

from layout.extraction.document import Document, TextSpan
from layout.extraction.schema_tree import Shape
from layout.extraction.values import Value, new_flag
from layout.extraction.words import name_words
from layout.semantics.fields.pairing import find_pairs_in_text

MAX_CONTEXT_WORDS = 4  # before a value in running text
DESCRIPTION_WEIGHT = 0.25


def value_label_score(shape: Shape, value: Value) -> float:
    """Scores how like a field's name the best of a value's labels is. It is 0 if they share no word."""
    return max((label_score(shape, label) for label in _labels(value)), default=0)


def label_score(shape: Shape, label: str) -> float:
    """Scores a label by the words that it shares with a field's name or title, and less so with its description."""
    words = name_words(label)
    by_name = max(_jaccard(words, name_words(name)) for name in (shape.name, shape.title))
    return by_name + DESCRIPTION_WEIGHT * _jaccard(words, name_words(shape.description))


def flag_other_label(document: Document, shape: Shape, value: Value) -> Value:
    """Adds a doubt to a value whose labels lack the field's name, if another value has that very name as its label."""
    name, described, grid = name_words(shape.name), name_words(shape.description), value.span.row.grid
    labels = [name_words(label) for label in _labels(value)]
    if grid and grid.rows[1:] and (header := name_words(grid.headers[value.span.col])) != name:
        labels.remove(header)  # one row's "Line total" is not the total
    if value.doubt or not name or any(name <= label or described & label for label in labels):
        return value
    if span := next((span for span in document.spans if _has_label(span, name)), None):
        detail = f"Page {span.region.page} has a label with this field's name, and the value is from elsewhere."
        return replace(value, doubt=new_flag("other_label", detail))
    return value


def _has_label(span: TextSpan, name: set[str]) -> bool:
    """Returns whether a text is a row's label with these words, or has them as the label of a value inside it."""
    if not name <= (words := name_words(span.text)):
        return False
    if span.row.grid and span.col < max(span.row.cells) and words == name:
        return True
    labels = (pair.label.split() for pair in find_pairs_in_text(span.text))
    return any(name_words(" ".join(label[-len(name) :] if len(name) > 1 else label)) == name for label in labels)


def _labels(value: Value) -> list[str]:
    """Returns a value's labels inside its own text, its column's heading, and its row's labels."""
    span = value.span
    header = [span.row.grid.headers[span.col]] if span.row.grid else []
    left = [other.text for col, other in span.row.cells.items() if col < span.col]
    right = [other.text for col, other in span.row.cells.items() if col > span.col and isinstance(value.value, bool)]
    return [*_labels_in_text(value), *header, *left[:1], *left[-1:], *right[:1]]


def _labels_in_text(value: Value) -> list[str]:
    """Returns the label that a value is paired with, and the last words before it that are in no earlier pair."""
    pairs = [] if value.is_whole else find_pairs_in_text(value.span.text)
    start = max((pair.end for pair in pairs if pair.end <= value.start), default=0)
    before = value.span.text[start : value.start].split()
    first = len(before) if isinstance(value.value, bool) else 1  # a tick may answer a whole question
    context = (" ".join(before[-count:]) for count in (first, *range(2, MAX_CONTEXT_WORDS + 1)))
    return [*(pair.label for pair in pairs if value.start in pair.value), *context]


def _jaccard(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0
