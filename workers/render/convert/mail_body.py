"""Draws a mail's body as PDF pages. MuPDF is given nowhere to load from, so no picture or style sheet is fetched."""

import io
from pathlib import Path

import pymupdf

from layout.errors import RefusedFile
from workers.render.convert.typesetting import MARGIN, MAX_PAGE_WIDTH, PAGE_HEIGHT, PAGE_WIDTH

MAX_BODY_CHARACTERS, MAX_PAGES = 2_000_000, 10
MAX_PAGE_HEIGHT = 10_000  # points: a mail is one long page, since MuPDF cannot break a table that is within another
STYLE = """
body {font-family: sans-serif; font-size: 10pt}
pre {font-size: 8pt; white-space: pre-wrap; overflow-wrap: break-word}
td, th {padding: 2pt 5pt}
img {display: none !important}
"""


def draw_body(markup: str, target: Path) -> None:
    """Draws the HTML. Each page is cut to the size of its text, which a table of a fixed width may make wide."""
    limit = f"The mail's text has more than {MAX_BODY_CHARACTERS:,} characters or about 8,000 lines."
    too_long = RefusedFile("too_large", f"{limit} Print the part that you need to a PDF.")
    if len(markup) > MAX_BODY_CHARACTERS:
        raise too_long
    story, drawn = pymupdf.Story(markup, STYLE), io.BytesIO()
    with pymupdf.DocumentWriter(drawn) as writer:
        for _ in range(MAX_PAGES):
            device = writer.begin_page(pymupdf.Rect(0, 0, MAX_PAGE_WIDTH, MAX_PAGE_HEIGHT))
            has_more, _ = story.place((MARGIN, MARGIN, PAGE_WIDTH - MARGIN, MAX_PAGE_HEIGHT - MARGIN))
            story.draw(device)
            writer.end_page()
            if not has_more:
                break
    if has_more:
        raise too_long
    with pymupdf.open(stream=drawn) as document:
        for page in document:
            words = page.get_text("words")
            width = max([PAGE_WIDTH, *(word[2] + MARGIN for word in words)])
            height = max([PAGE_HEIGHT, *(word[3] + MARGIN for word in words)])
            page.set_mediabox((0, MAX_PAGE_HEIGHT - height, width, MAX_PAGE_HEIGHT))
        document.ez_save(target)
