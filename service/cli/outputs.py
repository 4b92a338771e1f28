"""Where a result goes: files in a folder, one format on a pipe, or tables on a terminal."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from layout.errors import BadOption
from layout.exports.formats import EXPORTS
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, MIN_CHUNK_CHARS, ExportOptions
from layout.exports.pictures import Picture, cut_pictures, file_link, list_pictures
from layout.result import Result
from service.cli.terminal import show
from service.stems import OVERLAY_SUFFIX, SHEET
from workers.config.spelling import format_names

if TYPE_CHECKING:
    from PIL import Image

    from layout.exports.batch_workbook import DocumentSummary

PageImages = Callable[[int], "Image.Image | None"]  # a page's image, by its number
ONE_DOCUMENT = ("csv", "xlsx", "html")  # two of these in a row are not a file
HAVE_CHOICES = ("md", "html", "chunks")
ONLY_FILES = ("overlay", "sheet")


class Outputs:
    def __init__(
        self,
        folder: Path | None,
        formats: list[str] | None,
        force: bool = False,
        choices: ExportOptions = DEFAULT_EXPORT_OPTIONS,
    ) -> None:
        self.folder, self._force, self._choices = folder, force, choices
        if choices.chunk_chars < MIN_CHUNK_CHARS:
            raise BadOption(
                "bad_option", f"--chunk-chars must be {MIN_CHUNK_CHARS} or more, not {choices.chunk_chars}."
            )
        self._formats = format_names(",".join(formats), [*EXPORTS, *ONLY_FILES], "--format") if formats else []
        self._summaries: list[DocumentSummary] = []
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

    def expect(self, count: int) -> None:
        if not self.folder and count > 1 and self._formats and self._formats[0] in ONE_DOCUMENT:
            raise BadOption("bad_option", f"--format {self._formats[0]} of {count} files needs -o DIR.")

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
        return result if all(_is_current(base, f".p{number}{OVERLAY_SUFFIX}") for number in drawn) else None

    def missing_pictures(self, result: Result, stem: Path) -> list[Picture]:
        """Returns the pictures that the Markdown is to show, and whose files are not there or are out of date."""
        if not self.folder or "md" not in self._formats:
            return []
        base = self.folder / stem
        return [picture for picture in list_pictures(result.pages) if not _is_current(base, picture.suffix)]

    def complete(self, result: Result, stem: Path, page_image: PageImages = lambda _: None) -> None:
        """Write the exports that a saved result lacks, or has with other choices."""
        choices = self._write_pictures(stem, self.missing_pictures(result, stem), page_image)
        for name in self._formats:
            if not self.folder or name not in EXPORTS:
                continue
            export, base = EXPORTS[name], self.folder / stem
            path = Path(f"{base}.{export.suffix}")
            if not _is_current(base, f".{export.suffix}"):
                _replace(path, export.write(result, choices))
            elif name in HAVE_CHOICES and (content := export.write(result, choices)) != path.read_bytes():
                _replace(path, content)

    def write(self, result: Result, stem: Path, page_image: PageImages) -> None:
        if not self.folder:
            self._print(result)
            return
        base, pictures = self.folder / stem, list(list_pictures(result.pages if "md" in self._formats else ()))
        _replace(Path(f"{base}.json"), EXPORTS["json"].write(result))
        choices = self._write_pictures(stem, pictures, page_image)
        for name in self._formats:
            if name in EXPORTS and name != "json":
                _replace(Path(f"{base}.{EXPORTS[name].suffix}"), EXPORTS[name].write(result, choices))
        if "overlay" in self._formats:
            _write_overlays(result, base, page_image)

    def count(self, shown: str, result: Result | str) -> None:
        """Put a file on the sheet, with its result or the reason why it has none."""
        if "sheet" in self._formats:
            from layout.exports.batch_workbook import summarise, summarise_missing

            self._summaries.append(
                summarise_missing(shown, result) if isinstance(result, str) else summarise(shown, result)
            )

    def finish(self) -> None:
        if self.folder and self._summaries:
            from layout.exports.batch_workbook import to_batch_workbook

            _replace(self.folder / SHEET, to_batch_workbook(sorted(self._summaries, key=lambda row: row.about["File"])))

    def _write_pictures(self, stem: Path, pictures: list[Picture], page_image: PageImages) -> ExportOptions:
        """Writes these pictures, and returns the choices by which the Markdown refers to all but any that failed."""
        failed = set(pictures)
        for picture, png in cut_pictures(pictures, page_image):
            _replace(Path(f"{(self.folder or Path()) / stem}{picture.suffix}"), png)
            failed.remove(picture)
        return self._choices._replace(
            picture_link=lambda picture: None if picture in failed else file_link(stem.name, picture)
        )

    def _print(self, result: Result) -> None:
        if not self._formats and sys.stdout.isatty():
            show(result)
            return
        name = self._formats[0] if self._formats else "json"
        content = (
            result.model_dump_json().encode() + b"\n" if name == "json" else EXPORTS[name].write(result, self._choices)
        )
        sys.stdout.buffer.write(content + b"\n" * (name == "md"))
        sys.stdout.buffer.flush()


def _write_overlays(result: Result, base: Path, page_image: PageImages) -> None:
    from layout.exports.overlay import overlay
    from layout.semantics.doubt_index import DoubtIndex

    doubts = DoubtIndex(result)
    for page in result.pages:
        if image := page_image(page.number):
            png = io.BytesIO()
            overlay(image, page, result.tables, doubts.on_page(page)).save(png, "PNG")
            _replace(Path(f"{base}.p{page.number}{OVERLAY_SUFFIX}"), png.getvalue())


def _is_current(base: Path, suffix: str) -> bool:
    """The JSON is written first, so a file that is older than it comes from another reading."""
    try:
        return Path(f"{base}{suffix}").stat().st_mtime_ns >= Path(f"{base}.json").stat().st_mtime_ns
    except OSError:
        return False


def _replace(path: Path, content: bytes) -> None:
    """Write all of a file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".whiteout-{os.getpid()}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
