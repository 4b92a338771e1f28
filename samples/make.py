"""Writes expense_claim.pdf: a half-filled form, with the blank rows and dot leaders that models loop on.

python samples/make.py
"""

import textwrap
from pathlib import Path

import pymupdf

LEFT, RIGHT = 36, 576
COLUMNS = [LEFT, 60, 236, 304, 372, 440, 508]
NOTE = (
    "Note: You can claim only what you paid yourself, on a journey that your manager approved beforehand. "
    "Enter one journey on each line of Part I and leave the other lines blank. If you need more lines, "
    "attach as many forms as you need, and complete Part II on one of them only."
)
CHOICES = [
    "I travelled on business for my own department.",
    "I travelled for another department, which has agreed to pay.",
    "I travelled for a course or a conference.",
]
HEADER = ["No.", "Journey", "Fares", "Lodging", "Meals", "Other", "Total"]
JOURNEYS = {
    "A": ["Leeds to Bristol", "184.20", "310.00", "", "", "494.20"],
    "B": ["Bristol to Cardiff", "", "", "62.75", "18.40", "81.15"],
    "C": [""] * 6,
    "D": ["Cardiff to Leeds", "201.60", "", "27.35", "", "228.95"],
    "E": [""] * 6,
    "F": [""] * 6,
}
LINES = [
    ("Total of all journeys. Add the last column of lines A through F", "804.30"),
    (
        "Miles that you drove in your own vehicle, leaving out the way between your home and your usual place of work",
        "",
    ),
    ("Multiply line 2 by the rate for your vehicle", ""),
    ("Parking, tolls and ferries", "46.50"),
    (
        "Conference and course fees. If any part was paid for you, or will be paid back by someone else, enter "
        "only the rest",
        "",
    ),
    ("Telephone and internet", ""),
    ("Visas and permits", ""),
    ("Add line 1 and lines 3 through 7", "850.80"),
    (
        "Advance already paid to you. If you had more than one advance for these journeys, enter the total of them all",
        "250.00",
    ),
    ("Private share of any journey", ""),
    (
        "Amount due. Subtract lines 9 and 10 from line 8. If this is less than zero, enter -0- and return the "
        "difference",
        "600.80",
    ),
]


def write(page: pymupdf.Page, x: float, y: float, text: str, size: float = 9, bold: bool = False) -> None:
    page.insert_text((x, y), text, fontsize=size, fontname="hebo" if bold else "helv")


def heading(page: pymupdf.Page) -> None:
    write(page, LEFT, 54, "Form", 7)
    write(page, LEFT + 20, 54, "T-12", 22, bold=True)
    write(page, LEFT, 70, "Finance Office", 7)
    write(page, 228, 52, "Travel Expense Claim", 14, bold=True)
    write(page, 196, 70, "Send this form in within 60 days of your return.", bold=True)
    write(page, 506, 62, "2026", 20, bold=True)
    write(page, LEFT, 85, "Name of claimant", 7)
    write(page, 486, 85, "Staff number", 7)
    write(page, 486, 97, "40719")
    for start, end in (((126, 36), (126, 76)), ((482, 36), (482, 100)), ((LEFT, 76), (RIGHT, 76))):
        page.draw_line(start, end, width=1)
    page.draw_line((LEFT, 100), (RIGHT, 100), width=1)
    page.insert_textbox((LEFT, 103, RIGHT, 150), NOTE, fontsize=9, fontname="heit")


def part(page: pymupdf.Page, top: float, number: str, title: str) -> float:
    page.draw_line((LEFT, top), (RIGHT, top), width=1)
    page.draw_rect((LEFT, top, LEFT + 38, top + 13), fill=(0, 0, 0))
    page.insert_text((LEFT + 4, top + 10), f"Part {number}", fontsize=10, fontname="hebo", color=(1, 1, 1))
    write(page, LEFT + 50, top + 10, title, 10, bold=True)
    page.draw_line((LEFT, top + 13), (RIGHT, top + 13), width=0.5)
    return top + 13


def journeys(page: pymupdf.Page, top: float) -> float:
    rows = [HEADER, *([letter, *row] for letter, row in JOURNEYS.items())]
    bottom = top + 24 * len(rows)
    for index, row in enumerate(rows):
        y = top + 24 * index
        page.draw_line((LEFT, y), (RIGHT, y), width=0.5)
        for x, text in zip(COLUMNS, row, strict=True):
            write(page, x + 4, y + 20, text, bold=not index or x == LEFT)
    for x in COLUMNS[1:]:
        page.draw_line((x, top), (x, bottom), width=0.5)
    page.draw_line((LEFT, bottom), (RIGHT, bottom), width=0.5)
    return bottom


def tick_boxes(page: pymupdf.Page, y: float) -> float:
    for choice in CHOICES:
        page.draw_rect((48, y + 4, 56, y + 12), width=0.5)
        write(page, 64, y + 11, choice)
        y += 12
    return y + 4


def numbered_lines(page: pymupdf.Page, y: float, first: int, last: int) -> float:
    for number, (label, amount) in enumerate(LINES[first - 1 : last], first):
        top = y
        write(page, LEFT + 8, y + 10, str(number), bold=True)
        for line in textwrap.wrap(label, 98):
            y += 12
            write(page, 64, y - 2, line)
        for x in range(468, int(72 + pymupdf.get_text_length(line, fontsize=9)), -12):
            write(page, x, y - 2, ".")
        page.draw_polyline([(482, top), (482, y), (RIGHT, y)], width=0.5)
        page.draw_line((504, top), (504, y), width=0.5)
        write(page, 488, y - 2, str(number), bold=True)
        write(page, 508, y - 2, amount)
    page.draw_line((LEFT, y), (RIGHT, y), width=1)
    return y


def main() -> None:
    document = pymupdf.open()
    page = document.new_page(width=612, height=792)
    heading(page)
    y = journeys(page, tick_boxes(page, part(page, 144, "I", "Journeys")))
    y = numbered_lines(page, y, 1, 7)
    numbered_lines(page, part(page, y, "II", "Amount due"), 8, 11)
    document.save(Path(__file__).with_name("expense_claim.pdf"), garbage=3, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main()
