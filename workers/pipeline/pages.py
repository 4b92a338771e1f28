"""Reading one page of a file, with the renderers' help.

If the layout model breaks on a page, the page's text and its tables can still be had, and the result says so.
"""

import logging
from dataclasses import replace

from layout.errors import RenderFailed
from layout.page.rendered import RenderedPage, Word
from layout.page.zones import Zone
from layout.result import Doubt, PageResult
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.processes import LateFailure, Renderers
from workers.render.source import SourceFile

log = logging.getLogger(__name__)


def read_file_page(renderers: Renderers, source: SourceFile, number: int, reader: Reader) -> PageResult:
    """Renders and reads one page of a file.

    With no model, all of the work is done in a renderer: each core then has a page, and no image is sent back.
    """
    failures: list[RenderFailed] = []

    def find_zones(rendered: RenderedPage) -> list[Zone]:
        without_pixels = replace(rendered, image=rendered.image[:, :, :0], writing=rendered.writing[:0])
        try:
            return renderers.run(jobs.find_zones, source, number, without_pixels, stop=reader.stop)
        except RenderFailed as error:
            failures.append(error)
            return []

    def check_drafts(rendered: RenderedPage, words: list[Word]) -> list[Word]:
        try:
            return renderers.run(jobs.check_drafts, rendered.writing, words, rendered.glyph, stop=reader.stop)
        except RenderFailed:
            return [replace(word, unsure=True) for word in words]

    if reader.mode != "native":
        reader = replace(reader, find_zones=find_zones, check_drafts=check_drafts)
    else:
        try:
            return renderers.run(jobs.read_natively, source, number, stop=reader.stop)
        except LateFailure as error:
            failures.append(error)
    rendered = renderers.run(jobs.render, source, number, reader.mode == "model", stop=reader.stop)
    result = read_page(rendered, number, reader)
    return _with_layout_doubt(result, failures[0]) if failures else result


def _with_layout_doubt(result: PageResult, failure: RenderFailed) -> PageResult:
    page, cause = result.page, "took too long" if failure.code == "render_timeout" else "failed"
    log.warning("page %d is read without the layout model: %s", page.number, failure.code)
    detail = (
        f"The analysis of this page's layout {cause}, so a table may be missing or have the wrong rows and columns. "
        "Compare the result with the page."
    )
    doubt = Doubt(kind="layout", detail=detail, page=page.number, bbox=(0, 0, page.width, page.height))
    return result.model_copy(update={"doubts": [doubt, *result.doubts]})
