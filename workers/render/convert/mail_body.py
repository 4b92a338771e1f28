"""Draws a mail's body as PDF pages. MuPDF is given nowhere to load from, so no picture or style sheet is fetched."""

import io
import re
from pathlib import Path

import pymupdf

from layout.errors import RefusedFile
from workers.render.convert.typesetting import MARGIN, MAX_PAGE_WIDTH, PAGE_HEIGHT, PAGE_WIDTH

MAX_BODY_CHARACTERS, MAX_PAGES = 2_000_000, 10
MAX_PAGE_HEIGHT = 10_000  # points: a mail is one long page, since MuPDF cannot break a table that is within another
MAX_TRIES = 3
STYLE = """
body {font-family: sans-serif; font-size: 10pt}
pre {font-size: 8pt; white-space: pre-wrap; overflow-wrap: break-word}
td, th {padding: 2pt 5pt}
"""
_PICTURE = re.compile(r"<img\b[^<>]*>", re.I)  # for which MuPDF would write "[image]"


def draw_body(markup: str, target: Path) -> None:
    """Draws the HTML. MuPDF clips what is wider than the page, such as a table of a fixed width, so that is widened."""
    width = float(PAGE_WIDTH)
    for _ in range(MAX_TRIES):
        with pymupdf.open(stream=_laid_out(markup, width)) as document:
            pages = [(page, page.get_text("words", flags=0, clip=pymupdf.INFINITE_RECT())) for page in document]
            right = max((word[2] for _, words in pages for word in words), default=0)
            if right <= width - MARGIN:
                for page, words in pages:
                    height = max([PAGE_HEIGHT, *(word[3] + MARGIN for word in words)])
                    page.set_mediabox((0, MAX_PAGE_HEIGHT - height, width, MAX_PAGE_HEIGHT))
                document.ez_save(target)
                return
        width = min(right + 2 * MARGIN, MAX_PAGE_WIDTH)
    raise _too_large("is too wide for a page")


def _laid_out(markup: str, width: float) -> io.BytesIO:
    if len(markup) > MAX_BODY_CHARACTERS:
        raise _too_large(f"has more than {MAX_BODY_CHARACTERS:,} characters")
    story, drawn = pymupdf.Story(_PICTURE.sub("", markup), STYLE), io.BytesIO()
    with pymupdf.DocumentWriter(drawn) as writer:
        for _ in range(MAX_PAGES):
            device = writer.begin_page(pymupdf.Rect(0, 0, width, MAX_PAGE_HEIGHT))
            has_more, _ = story.place((MARGIN, MARGIN, width - MARGIN, MAX_PAGE_HEIGHT - MARGIN))
            story.draw(device)
            writer.end_page()
            if not has_more:
                return drawn
    raise _too_large("is too long")


def _too_large(fault: str) -> RefusedFile:
    return RefusedFile("too_large", f"The mail's text {fault}. Print the part that you need to a PDF.")
