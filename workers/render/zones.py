"""Asking a renderer for a page's zones."""

import threading
from dataclasses import replace

from layout.page.rendered import RenderedPage
from layout.page.zones import Zone
from whiteout.errors import RenderFailed
from workers.render import jobs
from workers.render.processes import Renderers
from workers.render.source import Source


def zones_of(
    renderers: Renderers, source: Source, number: int, stop: threading.Event, rendered: RenderedPage
) -> list[Zone]:
    """If the analyser breaks on a page, its ruled tables and its text can still be had."""
    light = replace(
        rendered, image=rendered.image[:, :, :0], writing=rendered.writing[:0]
    )  # it needs the size, and no pixels
    try:
        return renderers.run(jobs.find_zones, source, number, light, stop=stop)
    except RenderFailed:
        return []
