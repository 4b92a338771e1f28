"""Finds the documents in a mail: its attachments without logos and signatures, or else its body."""

import html
import io
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.message import EmailMessage
from typing import IO, cast

from layout.errors import RefusedFile
from workers.containers.mail_parsing import is_mail, parse_mail

MAX_ATTACHMENT_BYTES = 50 << 20
MIN_PICTURE_PIXELS, MIN_PICTURE_SIDE = 400_000, 400  # a smaller picture in the text is a logo or a banner
NO_DOCUMENTS = {
    "pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "pgp-keys", "vcard", "x-vcard", "applefile",
}  # fmt: skip
NESTED = RefusedFile("nested_mail", "The file is a mail inside a mail. Save it as an .eml file, and send that.")
TOO_LARGE = RefusedFile(
    "too_large", f"The attachment has more than {MAX_ATTACHMENT_BYTES >> 20} MB. Save it, and send it by itself."
)
_BODY_HEADERS = b"MIME-Version: 1.0\nSubject:\nContent-Type: text/html; charset=utf-8\n\n"
_REST_OF_BODY = re.compile(r"ATT\d+\.(htm|txt)")  # as Exchange names the text that follows an attachment
_AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.])")
_MARKUP = re.compile(r"<style[^<]*|<[^<>]*>", re.I)


@dataclass(frozen=True)
class Attachment:
    """A file in a mail. If it has a `refusal`, it has no content."""

    name: str
    content: bytes = b""
    refusal: RefusedFile | None = None


@dataclass(frozen=True)
class Mail:
    """A mail's documents: its attachments, or else its body."""

    attachments: list[Attachment]
    body: str = ""  # as HTML, under its sender and subject


def read_mail(content: IO[bytes], size: int) -> Mail:
    """Returns a mail's documents. Raises `RefusedFile`.

    A large picture in the text may be a pasted receipt or an advertisement, so a body with an amount counts beside it.
    """
    try:
        return _documents(parse_mail(content, size))
    except (ValueError, LookupError, AttributeError, RecursionError):  # as the parser raises for malformed headers
        raise RefusedFile("file_broken", "The mail is damaged. Save it again, or send its attachments.") from None


def _documents(mail: EmailMessage) -> Mail:
    parts = list(_leaves(mail))
    texts = [part for part in parts if _is_text(part)]
    markup = "".join(map(_as_html, texts))
    attachments, has_file = list[Attachment](), False
    for part in (part for part in parts if part not in texts and _may_be_document(part)):
        attachment = _attachment(part, len(attachments) + 1)
        content_id = str(part.get("Content-ID", "")).strip("<> ")
        is_shown = part.get_content_maintype() == "image" and bool(content_id) and f"cid:{content_id}" in markup
        is_inline = is_shown or (part.get_content_maintype() == "image" and not part.is_attachment())
        if not (is_inline and _is_small_picture(attachment.content)):
            attachments.append(attachment)
            has_file |= not is_shown
    if has_file or (attachments and not _AMOUNT.search(_MARKUP.sub(" ", markup))):
        return Mail(attachments)
    head = "".join(f"{name}: {html.escape(mail[name])}<br>" for name in ("From", "Subject", "Date") if mail[name])
    body = f"<p>{head}</p>{markup}"
    if not attachments:
        return Mail([], body)
    return Mail([*attachments, Attachment("body.eml", _BODY_HEADERS + body.encode(errors="replace"))])


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yields the parts that have content. Of the forms of one text, only the last, which is the richest, counts."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = cast(list[EmailMessage], part.get_payload())
    forms = [list(_leaves(child)) for child in children]
    if part.get_content_subtype() == "alternative":
        richest = next((form for form in reversed(forms) if any(map(_is_text, form))), None)
        forms = [form if form is richest else [leaf for leaf in form if not _is_text(leaf)] for form in forms]
    for form in forms:
        yield from form


def _is_text(part: EmailMessage) -> bool:
    """Returns whether a part is a piece of the mail's own text."""
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() in ("text/plain", "text/html") and not is_file


def _as_html(part: EmailMessage) -> str:
    encoded = cast(bytes, part.get_payload(decode=True))
    try:
        text = encoded.decode(part.get_content_charset("utf-8"), "replace")
    except LookupError:
        text = encoded.decode(errors="replace")
    return text if part.get_content_subtype() == "html" else f"<pre>{html.escape(text)}</pre>"


def _may_be_document(part: EmailMessage) -> bool:
    name = part.get_filename() or ""
    is_other_form = part.get_content_maintype() == "text" and not name and part.get_content_subtype() != "xml"
    is_signature = part.get_content_subtype() in NO_DOCUMENTS or name.lower() in ("smime.p7s", "signature.asc")
    return not (is_signature or _REST_OF_BODY.fullmatch(name) or (is_other_form and not part.is_attachment()))


def _attachment(part: EmailMessage, number: int) -> Attachment:
    name = re.split(r"[/\\]", part.get_filename() or "")[-1]
    name = name or f"attachment-{number}{mimetypes.guess_extension(part.get_content_type()) or ''}"
    if part.is_multipart():
        return Attachment(name, refusal=NESTED)
    content = cast(bytes, part.get_payload(decode=True))
    if len(content) > MAX_ATTACHMENT_BYTES:
        return Attachment(name, refusal=TOO_LARGE)
    return Attachment(name, refusal=NESTED) if is_mail(io.BytesIO(content)) else Attachment(name, content)


def _is_small_picture(content: bytes) -> bool:
    from PIL import Image

    if content[:1024].find(b"<svg") >= 0:
        return True
    with suppress(OSError, Image.DecompressionBombError):
        width, height = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "BMP", "WEBP")).size
        return width * height < MIN_PICTURE_PIXELS or min(width, height) < MIN_PICTURE_SIDE
    return False
