"""Pages with known contents, drawn for the tests."""

import io
from dataclasses import dataclass, field

import numpy as np
import pymupdf
from PIL import Image

from workers.render import jobs
from workers.render.source import identify


@dataclass
class Table:
    title: str
    rows: list[list[str]]
    rules: str = "grid"  # or "rows", or "none"
    pitch: float = 17


@dataclass
class Layout:
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def texts(self):
        cells = [text for table in self.tables for row in table.rows for text in row]
        return [text for text in (*cells, *(table.title for table in self.tables), *self.notes) if text]


def five_tables(rules="grid"):
    """Five sparse tables. No text is on the page twice, so a simulated model can tell what it sees."""
    subjects = [
        ("Travel", ["Journey", "Fare", "Tip"], ["Airport taxi", "Night train"]),
        ("Lodging", ["Hotel", "Rate", "Levy"], ["Harbour inn", "City hostel"]),
        ("Meals", ["Venue", "Food", "Drink"], ["Corner cafe", "Station grill"]),
        ("Supplies", ["Article", "Price", "Duty"], ["Printer paper", "Blue folders"]),
        ("Training", ["Course", "Tuition", "Books"], ["First aid", "Bookkeeping"]),
    ]
    tables = []
    for n, (name, header, labels) in enumerate(subjects, 1):
        first, second = [labels[0], f"{n}{n + 2}{n}.{n + 1}5", ""], [labels[1], "", f"{9 - n}{n + 3}.{n}{n + 4}"]
        tables.append(Table(f"{name} expenses", [header, first, [""] * 3, second, [""] * 3, [""] * 3], rules))
    return Layout(tables)


def draw(layout, document=None):
    document = document or pymupdf.open()
    page = document.new_page(width=612, height=792)
    y = 40
    for table in layout.tables:
        page.insert_text((50, y), table.title, fontsize=11, fontname="hebo")
        y, width = y + 8, 512 / len(table.rows[0])
        for row in table.rows:
            for col, text in enumerate(row):
                page.insert_text((54 + col * width, y + table.pitch - 4.5), text, fontsize=9)
                if table.rules == "grid":
                    page.draw_rect((50 + col * width, y, 50 + (col + 1) * width, y + table.pitch), width=0.6)
            if table.rules == "rows":
                page.draw_line((50, y), (562, y), width=0.6)
                page.draw_line((50, y + table.pitch), (562, y + table.pitch), width=0.6)
            y += table.pitch
        y += 34
    for note in layout.notes:
        page.insert_text((50, y), note, fontsize=10)
        y += 26
    return document


def photograph(document, degrees=0.9):
    """The first page on grey paper, noisy and askew."""
    pixmap = document[0].get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
    pixels = np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC, fillcolor=255))
    noise = np.random.default_rng(1).normal(0, 4, pixels.shape)
    return Image.fromarray((0.88 * pixels + 15 + noise).clip(0, 255).astype(np.uint8))


def scan(document, degrees=0.9):
    jpeg = io.BytesIO()
    photograph(document, degrees).save(jpeg, "JPEG", quality=70)
    scanned = pymupdf.open()
    page = scanned.new_page(width=document[0].rect.width, height=document[0].rect.height)
    page.insert_image(page.rect, stream=jpeg.getvalue())
    return scanned


def save(document, path, **options):
    document.save(path, **options)
    return path


def rendered_page(document, folder):
    return jobs.render(identify(save(document, folder / "page.pdf")), 1)
