"""Makes a PDF or an image of a file that is neither. It runs in a renderer's process, once for each file."""

from dataclasses import replace
from pathlib import Path

from layout.errors import RefusedFile
from workers.containers.mail import read_mail
from workers.render.convert.einvoice import draw_einvoice
from workers.render.convert.mail_body import draw_body
from workers.render.convert.office import draw_office_file
from workers.render.source import SourceFile, identify


def convert(source: SourceFile, folder: Path, seconds: float) -> SourceFile:
    """Returns the source with a copy in `folder` in place of its file. Raises `RefusedFile`."""
    target = folder / "drawn.pdf"
    if source.kind == "xml":
        draw_einvoice(source.path, target)
    elif source.kind == "office":
        draw_office_file(source.path, target, seconds)
    elif attached := _open_mail(source, folder, target):
        readable = convert(attached, folder, seconds) if attached.needs_conversion else attached
        return replace(source, path=readable.path, kind=readable.kind, original=source.path)
    return replace(source, path=target, kind="drawn", original=source.path)


def _open_mail(source: SourceFile, folder: Path, target: Path) -> SourceFile | None:
    """Returns a mail's one attachment, or draws its body. A mail with several documents is refused, as a zip is."""
    with source.path.open("rb") as file:
        mail = read_mail(file, source.path.stat().st_size)
    if (count := len(mail.attachments)) > 1:
        raise RefusedFile(
            "unsupported_type",
            f"The file is a mail with {count} documents. Send it as a batch, or send each alone.",
        )
    if not mail.attachments:
        draw_body(mail.body, target)
        return None
    (attachment,) = mail.attachments
    if attachment.refusal:
        raise RefusedFile(attachment.refusal.code, f"{attachment.name}: {attachment.refusal.detail}")
    (folder / "attachment").write_bytes(attachment.content)
    return identify(folder / "attachment")
