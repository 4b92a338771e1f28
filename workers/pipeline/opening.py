"""Finding out whether a file can be read, and which pages it has, before any is rendered."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from layout.errors import RefusedFile, RenderFailed
from workers.config.options import Options
from workers.config.settings import Settings
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import SourceFile, identify


@dataclass(frozen=True)
class OpenedFile:
    """A file that can be read, and the pages of it that were asked for."""

    source: SourceFile
    sizes: list[tuple[float, float]]
    numbers: list[int]


def open_file(path: Path, options: Options, settings: Settings, renderers: Renderers, folder: Path) -> OpenedFile:
    """Identifies a file and measures its pages. A converted copy goes in `folder`. Raises `RefusedFile`."""
    source = replace(identify(path, options.password), ocr_languages=options.language_codes)
    return measure(drawable(source, renderers, folder), options, settings, renderers)


def drawable(source: SourceFile, renderers: Renderers, folder: Path) -> SourceFile:
    """Returns a PDF or an image as it is, and any other file converted to one. Raises `RefusedFile`."""
    if not source.needs_conversion:
        return source
    try:
        return renderers.run(jobs.convert, source, Path(tempfile.mkdtemp(dir=folder)).absolute(), renderers.seconds)
    except RenderFailed as error:
        if error.code == "render_timeout":
            limit = f"The file took more than {renderers.seconds:g} s to turn into pages."
            raise RefusedFile("conversion_timeout", f"{limit} Split it, or save it as a PDF.") from error
        raise RefusedFile("file_broken", "The file cannot be turned into pages. Save it as a PDF.") from error


def measure(source: SourceFile, options: Options, settings: Settings, renderers: Renderers) -> OpenedFile:
    """Measures the pages of a PDF or an image. Raises `RefusedFile` if it cannot be read, or has too many."""
    try:
        if source.kind != "image" and not options.pages:  # to measure thousands of pages takes seconds
            _check_count(renderers.run(jobs.pdf_page_count, source), settings)
        sizes = renderers.run(jobs.page_sizes, source)
    except RenderFailed as error:
        raise RefusedFile("file_broken", f"The file is damaged. {error}") from error
    numbers = options.page_numbers(len(sizes))
    _check_count(len(numbers), settings)
    return OpenedFile(source, sizes, numbers)


def _check_count(count: int, settings: Settings) -> None:
    if count > settings.max_pages:
        limit = f"{count} pages are more than WHITEOUT_MAX_PAGES ({settings.max_pages})."
        raise RefusedFile("too_many_pages", f"{limit} Raise it, or choose some with --pages.")
