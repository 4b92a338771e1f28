"""Mails and Office files as other programs write them."""

import io
from email.message import EmailMessage

import docx
import openpyxl
import pptx
from PIL import Image
from pptx.util import Inches


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def picture(width, height):
    content = io.BytesIO()
    Image.new("RGB", (width, height), "white").save(content, "PNG")
    return content.getvalue()


def mail(attachments=None, text="Please find it attached.", html=None, shown=None):
    """`shown` are the pictures in the HTML, by their ids."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Acme <bills@acme.example>", "jo@example.org", "Für März"
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
        for name, content in (shown or {}).items():
            message.get_payload()[1].add_related(content, "image", "png", cid=f"<{name}>", filename=f"{name}.png")
    for name, content in (attachments or {}).items():
        kind = {} if isinstance(content, EmailMessage) else {"maintype": "application", "subtype": "octet-stream"}
        message.add_attachment(content, filename=name, **kind)
    return message


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def word_file(*tables):
    """Its tables have no borders."""
    document = docx.Document()
    for rows in tables:
        document.add_paragraph("These are the figures that we spoke of on the phone last week.")
        _fill(document.add_table(len(rows), len(rows[0])), rows)
    return document


def slides(rows):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Sales by region"
    _fill(slide.shapes.add_table(len(rows), len(rows[0]), Inches(1), Inches(2), Inches(8), Inches(2)).table, rows)
    return deck


def _fill(table, rows):
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
