"""Recognises a mail and parses it, with a bound on each thing that would make the parser slow."""

import re
from email import errors, policy
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.parser import BytesFeedParser
from itertools import count
from typing import IO, Any

from layout.errors import RefusedFile

MAX_BYTES = 150 << 20  # the most that Exchange sends
MAX_LINES = 2_500_000  # which that many bytes of attachments do not reach
MAX_PARTS = 500
MAX_DEPTH = 10  # of parts within parts
MAX_HEADERS = 1000  # of one part
MAX_HEADER_LENGTH = 2000  # characters that are parsed of one header
HEAD_BYTES = 1 << 16  # since each server on a mail's way puts its headers first
CHUNK_BYTES = 1 << 20
_HEADERS = re.compile(rb"(?:From .*\n)?(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*)+")
_KNOWN_HEADER = re.compile(rb"(?im)^(from|to|date|subject|received|message-id|mime-version):")
_NEXT_IN_MAILBOX = re.compile(rb"\nFrom \S+ +\w{3} \w{3} [ \d]\d \d\d:")
_CUT_OFF = (errors.CloseBoundaryNotFoundDefect, errors.StartBoundaryNotFoundDefect)
_BOM = b"\xef\xbb\xbf"


def is_mail(content: IO[bytes]) -> bool:
    """Returns whether the content starts with headers, of which at least two are a mail's."""
    content.seek(0)
    headers = _HEADERS.match(content.read(HEAD_BYTES).removeprefix(_BOM))
    return headers is not None and len(set(_KNOWN_HEADER.findall(headers[0]))) > 1


def parse_mail(content: IO[bytes], size: int) -> EmailMessage:
    """Returns the mail. Raises `RefusedFile` if it is over a limit, cut off or encrypted."""
    if size > MAX_BYTES:
        raise _too_large(f"{size >> 20} MB, and the limit is {MAX_BYTES >> 20}")
    content.seek(0)
    registry = HeaderRegistry()
    bounded = policy.default.clone(header_factory=lambda name, value: registry(name, value[:MAX_HEADER_LENGTH]))
    parser, lines = BytesFeedParser(_Part, policy=bounded), 0
    chunk = content.read(CHUNK_BYTES).removeprefix(_BOM)
    is_mailbox = chunk.startswith(b"From ")
    while chunk:
        if (lines := lines + max(chunk.count(b"\n"), chunk.count(b"\r"))) > MAX_LINES:
            raise _too_large(f"more than {MAX_LINES:,} lines")
        if is_mailbox and _NEXT_IN_MAILBOX.search(chunk):
            raise RefusedFile("unsupported_type", "The file is a mailbox of several mails. Save each as an .eml file.")
        parser.feed(chunk)
        chunk = content.read(CHUNK_BYTES)
    mail = parser.close()
    if any(isinstance(defect, _CUT_OFF) for defect in mail.defects):
        raise RefusedFile("file_broken", "The mail is cut off, so attachments may be missing. Save it again.")
    if mail.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise RefusedFile("file_locked", "The mail is encrypted or sealed. Open it, and save its attachments.")
    return mail


class _Part(EmailMessage):
    """A part that stops the parser as soon as the mail has too many parts or headers, or is nested too deeply."""

    def __init__(self, policy: Any = None) -> None:
        super().__init__(policy)
        self._depth = 0
        self._count = count(2)  # of the parts of the whole mail

    def attach(self, payload: Any) -> None:
        payload._depth, payload._count = self._depth + 1, self._count
        if next(self._count) > MAX_PARTS or payload._depth > MAX_DEPTH:
            raise _too_large(f"more than {MAX_PARTS} parts, or parts that are nested more than {MAX_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: Any) -> None:
        if len(self) >= MAX_HEADERS:
            raise _too_large(f"more than {MAX_HEADERS:,} headers")
        super().set_raw(name, value)


def _too_large(amount: str) -> RefusedFile:
    return RefusedFile("too_large", f"The mail has {amount}. Save its attachments, and send those.")
