"""Writes half-filled forms with known amounts, for measuring a model: sparse grids, blank rows and dot leaders."""

import io
import random
from pathlib import Path
from typing import Any

import numpy as np
import pymupdf
from PIL import Image

from layout.structure.report.scores import ExpectedAmount

LEFT, RIGHT = 36, 576  # points
PITCH, LINE = 18, 13
FILLED_SHARE = 0.3  # of the amount cells
VERBS = ["Enter", "Add", "Subtract", "Report", "Include", "List"]
KINDS = ["freight", "rental", "salary", "interest", "repair", "licence", "travel", "storage", "insurance", "pension"]
THINGS = ["costs", "income", "credits", "losses", "fees", "refunds", "advances", "grants"]
HEADINGS = ["Opening", "Added", "Removed", "Adjusted", "Taxable", "Exempt", "Closing"]


def write_form(path: Path, seed: int, scanned: bool) -> list[ExpectedAmount]:
    form = _Form(random.Random(seed))
    form.heading(f"Form W-{seed % 90 + 10}: Annual statement of {form.label().lower()}", 14)
    for number, part in enumerate(form.rng.sample([form.grid, form.grid, form.lines, form.lines], 4), 1):
        form.heading(f"Part {number}. {form.label()}", 10)
        part()
    (_scan(form.page, form.rng) if scanned else form.page).parent.save(path, deflate=True)
    return form.amounts


class _Form:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.y = rng, 30.0
        self.page: Any = pymupdf.open().new_page(width=612, height=792)
        self.amounts: list[ExpectedAmount] = []
        self._labels = rng.sample([f"{kind.title()} {thing}" for kind in KINDS for thing in THINGS], 70)
        self._cents = rng.sample(range(1_000, 1_000_000), 200)

    def label(self) -> str:
        return self._labels.pop()

    def heading(self, text: str, size: float) -> None:
        self.page.insert_text((LEFT, self.y + 20), text, fontsize=size, fontname="hebo")
        self.y += 26

    def grid(self) -> None:
        headings = self.rng.sample(HEADINGS, self.rng.randint(3, 6))
        self._row(["Description", *headings])
        for number in range(self.rng.randint(6, 9)):
            label = self.label() if number == 0 or self.rng.random() < 0.45 else ""
            self._row([label, *(self._amount(label, heading) if label else "" for heading in headings)])

    def lines(self) -> None:
        for number in range(1, self.rng.randint(7, 10)):
            label, base = self.label(), self.y + LINE - 3
            text = f"{number}   {self.rng.choice(VERBS)} {label.lower()} for the year"
            self.page.insert_text((LEFT, base), text, fontsize=9)
            for x in range(RIGHT - 120, int(LEFT + pymupdf.get_text_length(text, fontsize=9)) + 8, -12):
                self.page.insert_text((x, base), ".", fontsize=9)
            self._cell(RIGHT - 108, RIGHT - 84, LINE, str(number))
            self._cell(RIGHT - 84, RIGHT, LINE, self._amount(label, None))
            self.y += LINE

    def _amount(self, label: str, heading: str | None) -> str:
        if self.amounts and self.rng.random() > FILLED_SHARE:
            return ""
        self.amounts.append(ExpectedAmount(f"{self._cents.pop() / 100:,.2f}", label, heading))
        return self.amounts[-1].text

    def _row(self, texts: list[str]) -> None:
        edges = [LEFT, *np.linspace(170, RIGHT, len(texts)).tolist()]
        for left, right, text in zip(edges, edges[1:], texts, strict=False):
            self._cell(left, right, PITCH, text)
        self.y += PITCH

    def _cell(self, left: float, right: float, height: float, text: str) -> None:
        self.page.draw_rect((left, self.y, right, self.y + height), width=0.5)
        self.page.insert_text((left + 4, self.y + height - 3.5), text, fontsize=9)


def _scan(page: Any, rng: random.Random) -> Any:
    """Returns the page as a scan would show it: askew, noisy and on grey paper."""
    pixmap, jpeg = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY), io.BytesIO()
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples)
    pixels = np.asarray(image.rotate(rng.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255))
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, 4, pixels.shape)
    Image.fromarray((0.88 * pixels + 15 + noise).clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=70)
    scanned = pymupdf.open().new_page(width=page.rect.width, height=page.rect.height)
    scanned.insert_image(scanned.rect, stream=jpeg.getvalue())
    return scanned
