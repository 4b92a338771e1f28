"""Writes expense_claim.pdf: a half-filled form, with the blank rows and dot leaders that models loop on.

python samples/make.py
"""

from itertools import pairwise
from pathlib import Path

import pymupdf

LEFT, RIGHT = 36, 576
COLUMNS = [LEFT, 60, 236, 304, 372, 440, 508, RIGHT]
HEADER = ["No.", "Journey", "Fares", "Lodging", "Meals", "Other", "Total"]
JOURNEYS = {
    1: ["Leeds to Bristol", "184.20", "310.00", "", "", "494.20"],
    2: ["Bristol to Cardiff", "", "", "62.75", "18.40", "81.15"],
    7: ["Cardiff to Leeds", "201.60", "", "27.35", "", "228.95"],
}
JOURNEY_ROWS = 12
LINES = [
    ("Total of all journeys in Part I", "804.30"),
    ("Mileage in your own vehicle", ""),
    ("Parking, tolls and ferries", "46.50"),
    ("Conference and course fees", ""),
    ("Telephone and internet", ""),
    ("Postage and printing", ""),
    ("Visas and permits", ""),
    ("Currency charges", ""),
    ("Add lines 13 through 20", "850.80"),
    ("Advance already paid to you", "250.00"),
    ("Private share of any journey", ""),
    ("Amount due. Subtract lines 22 and 23 from line 21", "600.80"),
]


def write(page: pymupdf.Page, x: float, y: float, text: str, size: float = 9, bold: bool = False) -> None:
    page.insert_text((x, y), text, fontsize=size, fontname="hebo" if bold else "helv")


def journeys(page: pymupdf.Page, top: float) -> float:
    rows = [HEADER, *([str(n), *JOURNEYS.get(n, [""] * 6)] for n in range(1, JOURNEY_ROWS + 1))]
    for index, row in enumerate(rows):
        y = top + 18 * index
        for (x0, x1), text in zip(pairwise(COLUMNS), row, strict=True):
            page.draw_rect((x0, y, x1, y + 18), width=0.5)
            write(page, x0 + 4, y + 13, text, bold=not index)
    return top + 18 * len(rows)


def numbered_lines(page: pymupdf.Page, top: float) -> float:
    page.draw_line((LEFT, top), (RIGHT, top), width=0.5)
    for index, (label, amount) in enumerate(LINES):
        y, number = top + 14 * index, str(JOURNEY_ROWS + 1 + index)
        write(page, LEFT + 4, y + 11, number, bold=True)
        write(page, 64, y + 11, label)
        for x in range(468, int(72 + pymupdf.get_text_length(label, fontsize=9)), -12):
            write(page, x, y + 11, ".")
        page.draw_rect((482, y, 508, y + 14), width=0.5)
        page.draw_rect((508, y, RIGHT, y + 14), width=0.5)
        write(page, 490, y + 11, number, bold=True)
        write(page, 512, y + 11, amount)
    bottom = top + 14 * len(LINES)
    page.draw_line((LEFT, bottom), (RIGHT, bottom), width=0.5)
    return bottom


def main() -> None:
    document = pymupdf.open()
    page = document.new_page(width=612, height=792)
    write(page, LEFT, 56, "Travel Expense Claim", 16, bold=True)
    write(page, LEFT, 72, "Enter one journey on each line. Leave the other lines blank.")
    write(page, LEFT, 98, "Part I  Journeys", 10, bold=True)
    y = journeys(page, 104)
    write(page, LEFT, y + 24, "Part II  Amount due", 10, bold=True)
    y = numbered_lines(page, y + 30)
    write(page, LEFT, y + 20, "Attach a receipt for every amount.", 8)
    document.save(Path(__file__).with_name("expense_claim.pdf"), garbage=3, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main()
