"""One page of a file to its result, with the renderers' help.

If the layout model breaks on a page, the page's text and its tables can still be had.
"""

import logging
from dataclasses import replace
from functools import partial
from threading import Event

from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from layout.result import PageResult
from whiteout.errors import RenderFailed
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render import jobs
from workers.render.processes import LateFailure, Renderers
from workers.render.source import Source

log = logging.getLogger(__name__)

WITHOUT = "page %d is read without the layout model: %s"


def read_from(renderers: Renderers, source: Source, number: int, reader: Reader) -> PageResult:
    """With no model, all of the work is done in a renderer: each core then has a page, and no image is sent back."""
    if reader.mode != "native":
        reader = replace(reader, find_zones=partial(zones_of, renderers, source, number, reader.stop))
    else:
        try:
            return renderers.run(jobs.read_natively, source, number, stop=reader.stop)
        except LateFailure as error:
            log.warning(WITHOUT, number, error.code)
    return read_page(renderers.run(jobs.render, source, number, stop=reader.stop), number, reader)


def zones_of(renderers: Renderers, source: Source, number: int, stop: Event, rendered: RenderedPage) -> list[Zone]:
    light = replace(rendered, image=rendered.image[:, :, :0], writing=rendered.writing[:0])  # the size, and no pixels
    try:
        return renderers.run(jobs.find_zones, source, number, light, stop=stop)
    except RenderFailed as error:
        log.warning(WITHOUT, number, error.code)
        return []
