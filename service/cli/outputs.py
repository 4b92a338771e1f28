"""Where a result goes: files in a folder, JSON on a pipe, or tables on a terminal."""

import io
import sys
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from layout.exports.overlay import overlay
from layout.result import Result
from service.cli.inputs import OVERLAY_SUFFIX
from service.cli.terminal import show
from workers.errors import BadOption

FORMATS = ("json", "overlay")


class Outputs:
    def __init__(self, folder: Path | None, formats: list[str]) -> None:
        self.folder = folder
        self._formats = {name.strip().lower() for names in formats for name in names.split(",")}
        if unknown := sorted(self._formats.difference(FORMATS)):
            raise BadOption("bad_option", f"--format has no {unknown[0]!r}. Choose from {', '.join(FORMATS)}.")
        if "overlay" in self._formats and not folder:
            raise BadOption("bad_option", "--format overlay writes images, so it needs -o DIR.")
        if folder:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise BadOption("bad_option", f"Cannot make the folder {folder}: {error.strerror}.") from None

    def saved(self, stem: Path) -> Result | None:
        """What an earlier run wrote, if it wrote every format."""
        if not self.folder:
            return None
        try:
            result = Result.model_validate_json(Path(f"{self.folder / stem}.json").read_bytes())
        except (OSError, ValueError):
            return None
        drawn = [page.number for page in result.pages if page.status != "failed" and "overlay" in self._formats]
        return result if all(_overlay_path(self.folder / stem, number).exists() for number in drawn) else None

    def write(self, result: Result, stem: Path, picture: Callable[[int], Image.Image | None]) -> None:
        """`picture` gives a page's image by its number."""
        if not self.folder:
            if sys.stdout.isatty():
                show(result)
            else:
                sys.stdout.buffer.write(result.model_dump_json().encode() + b"\n")
                sys.stdout.buffer.flush()
            return
        _replace(Path(f"{self.folder / stem}.json"), result.model_dump_json(indent=1).encode())
        for page in result.pages if "overlay" in self._formats else ():
            if image := picture(page.number):
                png = io.BytesIO()
                overlay(image, page, result.tables).save(png, "PNG")
                _replace(_overlay_path(self.folder / stem, page.number), png.getvalue())


def _overlay_path(stem: Path, page: int) -> Path:
    return Path(f"{stem}.p{page}{OVERLAY_SUFFIX}")


def _replace(path: Path, content: bytes) -> None:
    """Write all of a file or none of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
