"""Where a result goes: files in a folder, one format on a pipe, or tables on a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from layout.errors import BadOption, Conflict
from layout.exports.formats import EXPORTS, OF_DATA
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, MIN_CHUNK_CHARS, ExportOptions
from layout.exports.pictures import Picture, cut_pictures, file_link, list_pictures
from layout.result import Result
from service.cli.duplicates import RunDuplicates
from service.cli.inputs import Input
from service.cli.saved_files import PageImages, is_current, replace_file, write_overlays
from service.cli.terminal import show
from service.stems import OVERLAY_SUFFIX, SHEET
from workers.config.spelling import format_names

if TYPE_CHECKING:
    from layout.exports.batch_workbook import FileSummary
    from layout.exports.data_csv import DataRow

ONE_DOCUMENT = ("csv", "xlsx", "html", "ofx")  # two of these in a row are not a file
HAVE_CHOICES = ("md", "html", "chunks")
SHOW_DUPLICATES = ("xlsx", "data", "ofx")
ONLY_FILES = ("overlay", "sheet")


class Outputs:
    def __init__(
        self,
        folder: Path | None,
        formats: list[str] | None,
        force: bool = False,
        choices: ExportOptions = DEFAULT_EXPORT_OPTIONS,
        has_schema: bool = False,
    ) -> None:
        self.folder, self._force, self._choices = folder, force, choices
        if choices.chunk_chars < MIN_CHUNK_CHARS:
            raise BadOption(
                "bad_option", f"--chunk-chars must be {MIN_CHUNK_CHARS} or more, not {choices.chunk_chars}."
            )
        self._formats = format_names(",".join(formats), [*EXPORTS, *ONLY_FILES], "--format") if formats else []
        if not has_schema and (name := next((name for name in self._formats if name in OF_DATA), None)):
            raise BadOption("bad_option", f"--format {name} writes a schema's data. Add --schema auto.")
        self._summaries: dict[Path | int, FileSummary] = {}  # by stem, or by a number if the file has no result
        self._data_rows: list[DataRow] = []  # for a pipe, which gets one header for all the files
        self._has_written: dict[str, bool] = {}  # by format: whether any file had something for it
        self._warn: Callable[[str], None] = lambda _: None
        self._is_of_several = False
        self.duplicates = RunDuplicates([])
        if folder:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise BadOption("bad_option", f"Cannot make the folder {folder}: {error.strerror}.") from None
        elif (
            self._formats[1:]
            or set(self._formats) & set(ONLY_FILES)
            or (self._formats == ["xlsx"] and sys.stdout.isatty())
        ):
            raise BadOption("bad_option", f"--format {','.join(self._formats)} writes files, so it needs -o DIR.")

    def expect(self, files: Sequence[Input], warn: Callable[[str], None]) -> None:
        """Takes the run's files in their order. `warn` is told of a format that could not be written."""
        if not self.folder and files[1:] and self._formats and self._formats[0] in ONE_DOCUMENT:
            raise BadOption("bad_option", f"--format {self._formats[0]} of {len(files)} files needs -o DIR.")
        self.duplicates, self._warn, self._is_of_several = RunDuplicates(files), warn, bool(files[1:])

    @property
    def lacks_a_format(self) -> bool:
        """Whether a format that was asked for could be written for no file at all."""
        return not all(self._has_written.values())

    def saved(self, stem: Path) -> Result | None:
        """What an earlier run wrote, unless it lacks an overlay that is wanted."""
        if not self.folder or self._force:
            return None
        base = self.folder / stem
        try:
            result = Result.model_validate_json(Path(f"{base}.json").read_bytes())
        except (OSError, ValueError):
            return None
        drawn = [page.number for page in result.pages if page.status != "failed" and "overlay" in self._formats]
        return result if all(is_current(base, f".p{number}{OVERLAY_SUFFIX}") for number in drawn) else None

    def missing_pictures(self, result: Result, stem: Path) -> list[Picture]:
        """Returns the pictures that the Markdown is to show, and whose files are not there or are out of date."""
        if not self.folder or "md" not in self._formats:
            return []
        base = self.folder / stem
        return [picture for picture in list_pictures(result.pages) if not is_current(base, picture.suffix)]

    def complete(self, result: Result, file: Input, page_image: PageImages = lambda _: None) -> None:
        """Write the exports that a saved result lacks, or has with other choices."""
        self.duplicates.add(file.stem, result)
        choices = self._write_pictures(file.stem, self.missing_pictures(result, file.stem), page_image)
        for name in self._formats:
            if not self.folder or name not in EXPORTS:
                continue
            base, suffix = self.folder / file.stem, f".{EXPORTS[name].suffix}"
            is_kept, path = is_current(base, suffix), Path(f"{base}{suffix}")
            if is_kept and name not in HAVE_CHOICES:
                self._has_written[name] = True
            elif (content := self._export(name, result, file, choices)) is not None and (
                not is_kept or content != path.read_bytes()
            ):
                replace_file(path, content)
        self._summarise(file, result)

    def write(self, result: Result, file: Input, page_image: PageImages) -> None:
        self.duplicates.add(file.stem, result)
        self.duplicates.mark(file.stem, result)
        if not self.folder:
            self._print(result, file)
            return
        base, pictures = self.folder / file.stem, list(list_pictures(result.pages if "md" in self._formats else ()))
        replace_file(Path(f"{base}.json"), EXPORTS["json"].write(result))
        choices = self._write_pictures(file.stem, pictures, page_image)
        for name in self._formats:
            if (
                name in EXPORTS
                and name != "json"
                and (content := self._export(name, result, file, choices)) is not None
            ):
                replace_file(Path(f"{base}.{EXPORTS[name].suffix}"), content)
        if "overlay" in self._formats:
            write_overlays(result, base, page_image)
        self._summarise(file, result)

    def note_missing(self, shown: str, why: str) -> None:
        """Puts a file that has no result on the sheet."""
        if "sheet" in self._formats:
            from layout.exports.batch_workbook import summarise_missing

            self._summaries[len(self._summaries)] = summarise_missing(shown, why)

    def finish(self) -> None:
        """Brings the marks of duplicates up to date, and writes what has all the files in it."""
        if self._is_of_several and self._has_written.get("ofx") is False:
            self._warn("No OFX was written: none of the files has a bank statement that could be read.")
        if self.folder:
            for file in self.duplicates.outdated():
                self._mark_again(file, self.folder / file.stem)
        if self.folder and self._summaries:
            from layout.exports.batch_workbook import to_batch_workbook

            replace_file(
                self.folder / SHEET, to_batch_workbook(sorted(self._summaries.values(), key=lambda row: row.name))
            )
        if self._data_rows:
            from layout.exports.data_csv import data_csv

            _to_pipe(data_csv(self._data_rows))

    def _mark_again(self, file: Input, base: Path) -> None:
        """Rewrites a saved result and its exports that show marks. The JSON keeps its time, by which others count."""
        path = Path(f"{base}.json")
        result, times = Result.model_validate_json(path.read_bytes()), path.stat()
        self.duplicates.mark(file.stem, result)
        for export in (EXPORTS[name] for name in SHOW_DUPLICATES):
            if is_current(base, f".{export.suffix}"):
                with suppress(Conflict):
                    replace_file(Path(f"{base}.{export.suffix}"), export.write(result))
        replace_file(path, EXPORTS["json"].write(result))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        self._summarise(file, result)

    def _summarise(self, file: Input, result: Result) -> None:
        if "sheet" in self._formats:
            from layout.exports.batch_workbook import summarise

            self._summaries[file.stem] = summarise(file.shown, result)

    def _export(self, name: str, result: Result, file: Input, choices: ExportOptions) -> bytes | None:
        """Returns the result in a format, or warns that it has nothing for that one."""
        try:
            content = EXPORTS[name].write(result, choices)
        except Conflict as error:
            if not (name == "ofx" and self._is_of_several and _has_only_other_kinds(result)):
                self._warn(f"{file.shown}: {error.detail}")
            self._has_written.setdefault(name, False)
            return None
        self._has_written[name] = True
        return content

    def _write_pictures(self, stem: Path, pictures: list[Picture], page_image: PageImages) -> ExportOptions:
        """Writes these pictures, and returns the choices by which the Markdown refers to all but any that failed."""
        failed = set(pictures)
        for picture, png in cut_pictures(pictures, page_image):
            replace_file(Path(f"{(self.folder or Path()) / stem}{picture.suffix}"), png)
            failed.remove(picture)
        return self._choices._replace(
            picture_link=lambda picture: None if picture in failed else file_link(stem.name, picture)
        )

    def _print(self, result: Result, file: Input) -> None:
        name = self._formats[0] if self._formats else "json"
        if not self._formats and sys.stdout.isatty():
            show(result)
        elif name == "json":
            _to_pipe(result.model_dump_json().encode() + b"\n")
        elif name == "data":
            from layout.exports.data_csv import data_rows

            self._data_rows += data_rows(self.duplicates.name_of(file.stem, result), result)
        elif (content := self._export(name, result, file, self._choices)) is not None:
            _to_pipe(content + b"\n" * (name == "md"))


def _has_only_other_kinds(result: Result) -> bool:
    """Returns whether a file was searched for statements and has none, as is so for most of an inbox."""
    return bool(result.documents) and all(document.kind != "bank_statement" for document in result.documents)


def _to_pipe(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
