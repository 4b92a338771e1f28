"""The files in a run's folder: writing one, drawing the overlays, and telling whether one is up to date."""

from __future__ import annotations

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from layout.result import Result
from service.stems import OVERLAY_SUFFIX

if TYPE_CHECKING:
    from PIL import Image

PageImages = Callable[[int], "Image.Image | None"]  # a page's image, by its number


def write_overlays(result: Result, base: Path, page_image: PageImages) -> None:
    from layout.exports.overlay import overlay
    from layout.semantics.doubt_index import DoubtIndex

    doubts = DoubtIndex(result)
    for page in result.pages:
        if image := page_image(page.number):
            png = io.BytesIO()
            overlay(image, page, result.tables, doubts.on_page(page)).save(png, "PNG")
            replace_file(Path(f"{base}.p{page.number}{OVERLAY_SUFFIX}"), png.getvalue())


def is_current(base: Path, suffix: str) -> bool:
    """The JSON is written first, so a file that is older than it comes from another reading."""
    try:
        return Path(f"{base}{suffix}").stat().st_mtime_ns >= Path(f"{base}.json").stat().st_mtime_ns
    except OSError:
        return False


def replace_file(path: Path, content: bytes) -> None:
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
