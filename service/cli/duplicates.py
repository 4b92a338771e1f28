"""The duplicates among a run's files. The original is the first in the order of the inputs, whichever ends first."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from layout.result import Original, Result
from service.cli.inputs import Input

if TYPE_CHECKING:
    from layout.semantics.duplicates import DuplicateIndex


class RunDuplicates:
    """Each file is known by its stem."""

    def __init__(self, files: Sequence[Input]) -> None:
        self._files = {file.stem: (position, file) for position, file in enumerate(files)}
        self._names = Counter(file.path.name for file in files)
        self._marks: dict[Path, list[Original | None]] = {}  # as each result has them now

    @cached_property
    def _index(self) -> DuplicateIndex:
        from layout.semantics.duplicates import DuplicateIndex  # a run with no schema is spared the import

        return DuplicateIndex()

    def name_of(self, stem: Path, result: Result) -> str:
        """Returns a file's name, or its path if another of the run has that name."""
        _, file = self._files[stem]
        return result.file.name if self._names[file.path.name] == 1 else file.shown.encode(errors="replace").decode()

    def add(self, stem: Path, result: Result) -> None:
        """Takes note of a result, whose marks stay as they are."""
        if result.documents:
            self._index.add(self._files[stem][0], self.name_of(stem, result), result)
            self._marks[stem] = [document.duplicate_of for document in result.documents]

    def mark(self, stem: Path, result: Result) -> None:
        """Sets the marks of a result that has been added, by the files that have been added so far."""
        if result.documents:
            self._index.mark(self._files[stem][0], result)
            self._marks[stem] = [document.duplicate_of for document in result.documents]

    def outdated(self) -> Iterator[Input]:
        """Yields the files whose marks are no longer true: an earlier file has ended since, or is gone."""
        for stem, marks in list(self._marks.items()):
            position, file = self._files[stem]
            if any(marks[index] != original for index, original in self._index.originals(position).items()):
                yield file

    def told(self) -> list[str]:
        """Returns a phrase for each duplicate, in the order of the files."""
        return [
            f"{file.shown}{f' document {number}' * (len(marks) > 1)} (of {original.file})"
            for stem, (_, file) in self._files.items()
            for marks in [self._marks.get(stem, [])]
            for number, original in enumerate(marks, 1)
            if original
        ]
