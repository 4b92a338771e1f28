"""Prints HTML to PDF in Chromium, and says where each table and cell fell."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks.generator.markup import ZOOM

PAGINATE = Path(__file__).with_name("paginate.js").read_text("utf-8")


@dataclass(frozen=True)
class Printed:
    """`parts` and `cells` are as paginate.js returns them. A table has one part on each of its pages."""

    pdf: bytes
    pages: int
    parts: list[dict[str, Any]]
    cells: list[dict[str, Any]]


def print_html(tab: Page, html: str, size: tuple[int, int | None]) -> Printed | None:
    """None if the content does not fit the page. With no height, the page is as long as its content."""
    width, height = size
    tab.emulate_media(media="print")
    tab.set_content(html)
    found = tab.evaluate(PAGINATE, width)
    if found is None:
        return None
    height = height or found["height"] + 1
    pdf = tab.pdf(width=f"{width / 72}in", height=f"{height / 72}in", scale=1 / ZOOM, print_background=True)
    return Printed(_undated(pdf), found["pages"], found["parts"], found["cells"])


def _undated(pdf: bytes) -> bytes:
    """Fixes the time of printing, the only part of the file that differs between runs."""
    return re.sub(rb"(/(?:Creation|Mod)Date \(D:)\d{14}", rb"\g<1>20000101000000", pdf)
