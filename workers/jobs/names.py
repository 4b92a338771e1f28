"""Ids, and the storage keys that are made from them."""

import secrets


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(12)}"


def folder(job_id: str) -> str:
    return f"jobs/{job_id}/"


def source(job_id: str) -> str:
    return f"{folder(job_id)}source"


def converted(job_id: str) -> str:
    """Returns the key of the PDF or image that a mail, an e-invoice or an Office file was turned into."""
    return f"{folder(job_id)}converted"


def address(job_id: str) -> str:
    return f"{folder(job_id)}address"


def result(job_id: str, run: int) -> str:
    return f"{folder(job_id)}result.{run}.zip"


def revision(job_id: str, run: int) -> str:
    """A new key each time, so that two who correct at once never write to the same."""
    return f"{folder(job_id)}result.{run}.{secrets.token_hex(8)}.zip"


def attachment(job_id: str) -> str:
    """The electronic invoice that the job's PDF carries, if it does."""
    return f"{folder(job_id)}attachment.xml"


def model_reading(job_id: str, run: int) -> str:
    """Returns the key of a model's own values for the job's built-in schema."""
    return f"{folder(job_id)}model-reading.{run}.txt"


def examples(job_id: str, run: int) -> str:
    """Returns the key of the ids of the examples with which the job's schema was filled."""
    return f"{folder(job_id)}examples.{run}.txt"


def image(job_id: str, page: int, attempt: int | None) -> str:
    return f"{folder(job_id)}p{page}{'' if attempt is None else f'.a{attempt}'}.png"


def password(job_id: str, password_id: str) -> str:
    return f"{folder(job_id)}{password_id}"
