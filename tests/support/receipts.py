"""Tiny documents, and a model that knows them by heart. They prove plumbing quickly, and nothing else.

A receipt's number sets its page's width, so the model can tell from an image which page it has.
"""

import time

import pymupdf

from tests.support.model_server import Refuse
from tests.support.simulated_qwen import table_html

ROWS = [["Item", "Amount"], ["Zeppelin", "12.50"]]
STEP = 32 * 72 / 200  # points: one of Qwen's blocks
FIRST = 14  # blocks
HEAVY = "heavy"


def receipts(*numbers, **saving):
    """A PDF with a page for each number, or a page that takes hours to render for `HEAVY`."""
    document = pymupdf.open()
    for number in numbers or (0,):
        page = document.new_page(width=(FIRST + 0.5 + (number != HEAVY and number)) * STEP, height=70)
        for row, texts in enumerate(ROWS):
            for col, text in enumerate(texts):
                page.draw_rect((10 + 70 * col, 15 + 18 * row, 80 + 70 * col, 33 + 18 * row), width=0.6)
                page.insert_text((14 + 70 * col, 28 + 18 * row), text, fontsize=9)
        if number == HEAVY:
            _nest_forms(document, page)
    return document.tobytes(no_new_id=True, **saving)


def locked(*numbers, password):
    return receipts(*numbers, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=password, owner_pw=password[::-1])


def _nest_forms(document, page):
    inner, content = None, b"0 0 m 9 9 l S"
    for _ in range(12):
        form = document.get_new_xref()
        resources = f"/Resources<</XObject<</F {inner} 0 R>>>>" if inner else ""
        document.update_object(form, f"<</Type/XObject/Subtype/Form/BBox[0 0 99 99]{resources}>>")
        document.update_stream(form, content)
        inner, content = form, b"/F Do " * 10
    document.xref_set_key(page.xref, "Resources", f"<</XObject<</F {inner} 0 R>>>>")
    document.update_stream(page.get_contents()[0], content)


class Clerk:
    """Reads receipts. It stalls on those in `held`, refuses those in `refused`, and leaves an amount out of `torn`."""

    def __init__(self, seconds=0):
        self.seconds = seconds
        self.reset()

    def reset(self):
        self.held, self.torn, self.refused, self.other = set(), set(), {}, None
        self.calls = []  # each receipt's number, and its call

    def numbers(self):
        return [number for number, _ in self.calls if number >= 0]

    def __call__(self, call):
        number = call.image.width // 32 - FIRST
        self.calls.append((number, call))
        if status := self.refused.get(number) or self.refused.get("all"):
            raise Refuse(status, "no")
        return self.other(call) if self.other else self._read(number)

    def _read(self, number):
        while number in self.held:
            yield None
            time.sleep(0.05)
        time.sleep(self.seconds)
        yield table_html(ROWS[:1] if number in self.torn else ROWS)
