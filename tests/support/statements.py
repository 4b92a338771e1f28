"""Bank statements with known transactions: unruled columns, wrapped descriptions, blank debits and credits."""

import random

import pymupdf

HEADER = ["Date", "Description", "Debit", "Credit", "Balance"]
PAYEES = ["CARD PAYMENT TO HARBOUR STORES", "Direct debit Northern Water", "TRANSFER FROM J SMITH", "Salary Acme Ltd"]
DETAILS = ["REF 4471 LEEDS GB", "Mandate no 88213", "on 3 March at the branch", "Invoice 2026-114", "00451278"]
LEFTS, RIGHTS = (50, 125), (410, 485, 562)


def transactions(count, seed=1, credits=0.3, date="{:02}/03/2026"):
    """Rows, each with its description in lines."""
    chance, balance, rows = random.Random(seed), 9000.0, []
    for n in range(count):
        amount, is_credit = chance.randrange(100, 40_000) / 100, n < 2 or chance.random() < credits
        balance += amount if is_credit else -amount
        lines = [chance.choice(PAYEES), *chance.sample(DETAILS, chance.choice([0, 0, 1, 2]))]
        sides = ["", f"{amount:,.2f}"] if is_credit else [f"{amount:,.2f}", ""]
        rows.append([date.format(1 + n * 28 // count), lines, *sides, f"{balance:,.2f}"])
    return rows


def expected(rows):
    return [HEADER, *([date, " ".join(lines), *rest] for date, lines, *rest in rows)]


def by_line(rows):
    """As a model gives it that takes each printed line for a row."""
    found = [HEADER]
    for date, lines, *rest in rows:
        found += [[date, lines[0], *rest], *(["", line, "", "", ""] for line in lines[1:])]
    return found


def statement(rows, repeat_header=True, gap=3, figures_last=False):
    document, y = pymupdf.open(), 1000
    for date, lines, *figures in rows:
        if y + 11 * len(lines) > 735:
            page, y = document.new_page(width=612, height=792), 70
            page.insert_text((50, 36), "Harbour Bank", fontsize=9)
            page.insert_text((280, 770), f"Page {len(document)}", fontsize=8)
            if len(document) == 1:
                page.insert_text((50, y), "Statement of account", fontsize=15, fontname="hebo")
                y += 40
            if len(document) == 1 or repeat_header:
                _write(page, y, HEADER, "hebo")
                page.draw_line((50, y + 5), (562, y + 5), width=0.6)
                y += 19
        for index, line in enumerate(lines):
            has_figures = index == (len(lines) - 1 if figures_last else 0)
            _write(page, y, [date * (index == 0), line, *(text * has_figures for text in figures)], "helv")
            y += 11
        y += gap
    return document


def _write(page, y, texts, font):
    starts = [*LEFTS, *(x - pymupdf.get_text_length(text, font, 9) for x, text in zip(RIGHTS, texts[2:], strict=True))]
    for x, text in zip(starts, texts, strict=True):
        page.insert_text((x, y), text, fontsize=9, fontname=font)
