"""An owner's examples: one for each document with data in an approved job."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.orm import Session

from layout.errors import NotFound
from layout.extraction.examples.lessons import signature
from layout.extraction.examples.model import Example, schema_key
from layout.text.pointers import pointer_to
from workers.jobs import names
from workers.jobs.views import moment
from workers.store.database import now
from workers.store.tables import ExampleRow, JobRow

MAX_EXAMPLES = 5000  # of one owner and schema


class ExampleSummary(BaseModel):
    id: str = Field(examples=["exa_6c1d0b7e94a24f35b8e2d7a0"])
    job_id: str = Field(description="The job whose approval taught it. Retention may have deleted that since.")
    schema_kind: Literal["invoice", "bank_statement", "own"] = Field(alias="schema")
    issuer: str | None = Field(examples=["Acme GmbH"])
    fields: list[str] = Field(description="The JSON pointers of the values that it teaches.")
    created_at: datetime


def add(session: Session, job: JobRow, example: Example) -> None:
    """Keeps a job's example. Past the limit, the oldest of those with no corrections go first."""
    key = example.builtin or schema_key(job.options["schema"])
    own = select(ExampleRow.serial).where(ExampleRow.owner == job.owner, ExampleRow.schema_key == key)
    surplus = own.order_by(ExampleRow.has_corrections.desc(), ExampleRow.serial.desc()).offset(MAX_EXAMPLES - 1)
    forget(session, ExampleRow.serial.in_(list(session.scalars(surplus))))
    session.add(ExampleRow(
        id=names.new_id("exa"), owner=job.owner, job_id=job.id, batch_id=job.batch_id, schema_key=key,
        has_corrections=example.has_corrections, signature=signature(example),
        content=example.model_dump_json().encode(), created_at=now(session),
    ))  # fmt: skip


def forget(session: Session, which: ColumnElement[bool]) -> None:
    session.execute(delete(ExampleRow).where(which))


def remove(session: Session, owner: str, example_id: str) -> None:
    if not (row := session.scalar(select(ExampleRow).where(ExampleRow.id == example_id, ExampleRow.owner == owner))):
        raise NotFound("example_not_found", "There is no such example. It may have been deleted.")
    session.delete(row)


def signatures(session: Session, owner: str, key: str) -> dict[str, bytes]:
    """Returns the signature of each example of an owner and a schema's key, by its id and newest first."""
    own = ExampleRow.owner == owner, ExampleRow.schema_key == key
    query = select(ExampleRow.id, ExampleRow.signature).where(*own).order_by(ExampleRow.serial.desc())
    return {example_id: content for example_id, content in session.execute(query)}  # noqa: C416


def load(session: Session, ids: Sequence[str]) -> list[Example]:
    """Returns those of some examples that still exist, newest first."""
    query = select(ExampleRow.content).where(ExampleRow.id.in_(ids)).order_by(ExampleRow.serial.desc())
    return list(map(Example.model_validate_json, session.scalars(query)))


def newest(session: Session, owner: str, limit: int, before: int | None) -> list[ExampleRow]:
    query = select(ExampleRow).where(ExampleRow.owner == owner).order_by(ExampleRow.serial.desc()).limit(limit)
    return list(session.scalars(query if before is None else query.where(ExampleRow.serial < before)))


def summary_of(row: ExampleRow) -> ExampleSummary:
    example = Example.model_validate_json(row.content)
    paths = [*(one.path for one in example.lessons), *(one.path for one in example.lists)]
    return ExampleSummary.model_validate({
        "id": row.id, "job_id": row.job_id, "issuer": example.issuer, "created_at": moment(row.created_at),
        "schema": row.schema_key if row.schema_key in ("invoice", "bank_statement") else "own",
        "fields": [*map(pointer_to, paths), *(f"/{name}" for name in example.replacements)],
    })  # fmt: skip
