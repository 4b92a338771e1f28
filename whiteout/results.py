"""The result, with the ways to take it into a program."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from layout import result
from layout.errors import BadOption
from layout.exports.pictures import Picture, file_link, list_pictures
from whiteout.options import Source

if TYPE_CHECKING:
    from pandas import DataFrame

    from layout.exports.chunks import Chunk


class Table(result.Table):
    def to_pandas(self) -> "DataFrame":
        """Returns a data frame with the headings as columns. Numbers and dates are typed, and other cells are text."""
        from whiteout.frames import to_data_frame

        return to_data_frame(self)


class Result(result.Result):
    tables: list[Table]  # type: ignore[assignment]

    def to_markdown(self, furniture: bool = True) -> str:
        """Returns the document as Markdown. With `furniture=False` it has no headers, footers or page numbers."""
        return self.export("md", furniture).decode()

    def pictures(self, source: Source, password: str | None = None) -> dict[Picture, bytes]:
        """Returns a PNG of each picture. A result has no pixels, so `source` is the path or bytes that were read."""
        from whiteout.local import picture_pngs

        found = list(list_pictures(self.pages))
        return dict(zip(found, picture_pngs(source, self.file.sha256, password, found) if found else [], strict=True))

    def save_markdown(
        self, path: str | os.PathLike[str], source: Source, password: str | None = None, furniture: bool = True
    ) -> None:
        """Writes the Markdown to `path`, and beside it the pictures that it shows. `source` is as for `pictures`."""
        write_markdown(self, Path(path), self.pictures(source, password), furniture)

    def to_pandas(self) -> "list[DataFrame]":
        """Returns a data frame for each table."""
        return [table.to_pandas() for table in self.tables]

    def to_chunks(self, chunk_chars: int = 2000) -> "list[Chunk]":
        """Returns the document in chunks of about `chunk_chars` characters, for a search index."""
        from layout.exports.chunks import chunks
        from layout.exports.options import MIN_CHUNK_CHARS

        if chunk_chars < MIN_CHUNK_CHARS:
            raise BadOption("bad_option", f"`chunk_chars` must be {MIN_CHUNK_CHARS} or more, not {chunk_chars}.")
        return list(chunks(self, chunk_chars))

    def export(self, format: str, furniture: bool = True) -> bytes:
        """Returns the bytes of the file that `--format` would write."""
        from layout.exports.formats import EXPORTS
        from layout.exports.options import ExportOptions

        if format not in EXPORTS:
            raise BadOption("bad_option", f"There is no format {format!r}. Choose from {', '.join(EXPORTS)}.")
        return EXPORTS[format].write(self, ExportOptions(furniture))


def mark_duplicates(results: Iterable[Result]) -> None:
    """Sets `duplicate_of` on each document that came before, in its own result or in an earlier one of these."""
    from layout.semantics import duplicates

    duplicates.mark_duplicates(results)


def write_markdown(document: Result, path: Path, pngs: Mapping[Picture, bytes], furniture: bool) -> None:
    """Writes a result's Markdown and its pictures, under the names that `whiteout parse` gives them."""
    from layout.exports.markdown import to_markdown
    from layout.exports.options import ExportOptions

    path.parent.mkdir(parents=True, exist_ok=True)
    for picture, png in pngs.items():
        path.with_name(path.stem + picture.suffix).write_bytes(png)
    path.write_bytes(to_markdown(document, ExportOptions(furniture, picture_link=partial(file_link, path.stem))))
