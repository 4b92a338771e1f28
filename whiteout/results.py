"""The result, with the ways to take it into a program."""

from typing import TYPE_CHECKING

from layout import result
from layout.errors import BadOption

if TYPE_CHECKING:
    from pandas import DataFrame

    from layout.exports.chunks import Chunk


class Table(result.Table):
    def to_pandas(self) -> "DataFrame":
        """Headings are columns, numbers are numbers and dates are dates. Any other cell keeps its text."""
        from whiteout.frames import frame_of

        return frame_of(self)


class Result(result.Result):
    tables: list[Table]  # type: ignore[assignment]

    def to_markdown(self, furniture: bool = True) -> str:
        """Without `furniture`, it has no running heads, feet or page numbers."""
        return self.export("md", furniture).decode()

    def to_pandas(self) -> "list[DataFrame]":
        """One for each table."""
        return [table.to_pandas() for table in self.tables]

    def to_chunks(self, chunk_chars: int = 2000) -> "list[Chunk]":
        from layout.exports.choices import SHORTEST_CHUNK
        from layout.exports.chunks import chunks

        if chunk_chars < SHORTEST_CHUNK:
            raise BadOption("bad_option", f"`chunk_chars` must be {SHORTEST_CHUNK} or more, not {chunk_chars}.")
        return list(chunks(self, chunk_chars))

    def export(self, format: str, furniture: bool = True) -> bytes:
        """The file that `--format` would write."""
        from layout.exports.choices import Choices
        from layout.exports.formats import EXPORTS

        if format not in EXPORTS:
            raise BadOption("bad_option", f"There is no format {format!r}. Choose from {', '.join(EXPORTS)}.")
        return EXPORTS[format].write(self, Choices(furniture))
