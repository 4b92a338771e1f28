"""A page with a photo and a bar chart, each with a caption."""

import io

import numpy as np
import pymupdf
from PIL import Image

PROSE = "The council met in the old hall and went through the accounts of the harbour line by line until dark. " * 3
PHOTO, GREEN = (72, 130, 272, 260), (30, 140, 60)
CHART_WORDS = ["Ferries", "Tugs", "Barges", "410", "275", "130"]


def illustrated(**saving):
    """Returns the PDF's bytes. The chart's caption is in a heading's type."""
    page = (document := pymupdf.open()).new_page(width=612, height=792)
    page.insert_textbox((72, 60, 540, 120), PROSE, fontsize=10)
    pixels = np.zeros((65, 100, 3), np.uint8) + np.uint8(GREEN)
    pixels[:, 60:] = np.linspace(20, 160, 40, dtype=np.uint8)[:, None]
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    page.insert_image(PHOTO, stream=png.getvalue())
    page.insert_text((72, 276), "Figure 1. The inner basin", fontsize=9)
    page.insert_textbox((72, 300, 540, 360), f"Figure 2 shows the calls. {PROSE}", fontsize=10)
    page.insert_text((72, 390), "Figure 2: Calls by vessel", fontsize=15, fontname="hebo")
    page.draw_line((90, 560), (400, 560))
    for n, (name, count) in enumerate(zip(CHART_WORDS[:3], CHART_WORDS[3:], strict=True)):
        left, top = 110 + 100 * n, 560 - int(count) / 3
        page.draw_rect((left, top, left + 50, 560), color=None, fill=(0.2, 0.4, 0.8))
        page.insert_text((left + 16, top - 5), count, fontsize=9)
        page.insert_text((left + 10, 574), name, fontsize=9)
    page.insert_textbox((72, 620, 540, 690), PROSE, fontsize=10)
    return document.tobytes(**saving)


def is_photo(png):
    """Returns whether a PNG is the page's photo, by its shape and its corner."""
    image = Image.open(io.BytesIO(png))
    return abs(image.width / image.height - 200 / 130) < 0.05 and image.getpixel((8, 8)) == GREEN
