"""Which of a mail's parts are documents, and the mails that are refused."""

import io
from pathlib import Path

import pytest

from layout.errors import RefusedFile, TooLarge
from tests.support.inbox import mail, picture
from tests.support.zips import zipped
from workers.containers import mail as mails
from workers.jobs.archives import Upload, unpack

PDF = b"%PDF-1.7"
HEAD = b"From: jo@example.org\nSubject: Bill\n"


def files(content, most_bytes=10**9):
    def taken(member):
        try:
            member.save(Path("file"))
        except RefusedFile as error:
            return error.code
        return Path("file").read_bytes()

    return {
        member.name: taken(member) for member in unpack([Upload("sent", io.BytesIO(bytes(content)))], most_bytes, "")
    }


def test_each_attachment_is_a_file_and_logos_and_signatures_are_none():
    inner = mail({"b.pdf": PDF})
    attached = {"../März.pdf": PDF, "smime.p7s": b"0", "in.eml": inner, "in.bin": bytes(inner)}
    attached["all.zip"] = zipped({"c.pdf": PDF + b"c", "d.eml": bytes(inner)})
    message = mail(attached, html='<img src="cid:logo">', shown={"logo": picture(300, 80)})
    expected = {"März.pdf": PDF, "in.eml": "nested_mail", "in.bin": "nested_mail"}
    expected |= {"all.zip/c.pdf": PDF + b"c", "all.zip/d.eml": "nested_mail"}
    assert files(message) == expected
    assert files(zipped({"a.eml": bytes(message)})) == {f"a.eml/{name}": file for name, file in expected.items()}
    with pytest.raises(TooLarge):
        files(message, most_bytes=10)


def test_a_pasted_photo_is_a_document_and_so_is_a_body_with_an_amount():
    def with_photo(text):
        return list(files(mail(html=f'{text}<img src="cid:a">', shown={"a": picture(900, 1200)})))

    assert (with_photo("See below."), with_photo("Total 12.50")) == (["a.png"], ["a.png", "body.eml"])
    assert list(files(mail())) == ["sent"]


def test_a_huge_attachment_costs_no_other(monkeypatch):
    monkeypatch.setattr(mails, "MAX_ATTACHMENT_BYTES", 100)
    assert files(mail({"big.pdf": PDF * 20, "a.pdf": PDF})) == {"big.pdf": "too_large", "a.pdf": PDF}


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (bytes(mail({"a.pdf": PDF * 100}))[:-200], "file_broken"),
        (HEAD + b"Content-Type: application/pkcs7-mime\n\nMIAG", "file_locked"),
        (HEAD + b"Content-Type: message/rfc822\n\n" * 5000, "too_large"),
        (HEAD + b"Content-Type: multipart/mixed; boundary=a\n\n" + b"--a\n\nx\n" * 5000, "too_large"),
        (HEAD + b"X: y\n" * 5000, "too_large"),
        ((b"From jo@example.org Mon Mar  4 10:00:00 2024\n" + HEAD + b"\nHi\n\n") * 2, "unsupported_type"),
    ],
    ids=["cut off", "encrypted", "deep", "many parts", "many headers", "a mailbox"],
)
def test_a_bad_mail_is_refused(content, code):
    assert files(content) == {"sent": code}
