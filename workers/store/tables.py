"""What the database holds. A change here needs a migration. Times are seconds since 1970, by the database's clock."""

import json
import zlib
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Text,
    TypeDecorator,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

Serial = BigInteger().with_variant(Integer, "sqlite")
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and neither database takes half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


class AnyText(TypeDecorator[str]):
    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class AnyJson(TypeDecorator[Any]):
    """In a JSON column, SQLite would round a bare number."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return value and json.loads(value)


class Zipped(TypeDecorator[bytes]):
    impl, cache_ok = LargeBinary, True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and zlib.compress(value, 1)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and zlib.decompress(value)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: AnyText, float: Double, dict[str, Any]: JSON(none_as_null=True)}


def _part_of(table: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


class Submitted:
    """What a job and a batch both keep of the request that made them."""

    owner: Mapped[str]
    idempotency_key: Mapped[str | None]
    fingerprint: Mapped[str | None]  # of the files and fields that came with the key
    webhook_url: Mapped[str | None]
    base_url: Mapped[str]
    echo: Mapped[Any] = mapped_column(AnyJson, nullable=True)  # the caller's metadata
    created_at: Mapped[float]
    finished_at: Mapped[float | None] = mapped_column(index=True)


class BatchRow(Submitted, Base):
    __tablename__ = "batches"
    __table_args__ = (Index(None, "owner", "idempotency_key", unique=True),)

    id: Mapped[str] = mapped_column(primary_key=True)
    cancelled: Mapped[bool] = mapped_column(default=False)


class JobRow(Submitted, Base):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "owner", "idempotency_key", unique=True),
        Index(None, "owner", "serial"),
        Index(None, "state", "owner"),
        Index(None, "batch_id", "state"),
        NEVER_REUSE_IDS,
    )

    serial: Mapped[int] = mapped_column(Serial, primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    batch_id: Mapped[str | None] = mapped_column(ForeignKey("batches.id"))
    state: Mapped[str] = mapped_column(default="queued")
    run: Mapped[int] = mapped_column(default=0)  # how many times it has been retried
    revision: Mapped[int] = mapped_column(default=1, server_default="1")  # each correction or retry raises it
    name: Mapped[str]
    sha256: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str | None]  # known, like the page count, once the file is opened
    page_count: Mapped[int] = mapped_column(default=0)
    options: Mapped[dict[str, Any]]
    password_id: Mapped[str | None]  # names the stored half of the password
    password_pad: Mapped[bytes | None]
    pages_total: Mapped[int] = mapped_column(default=0)
    pages_done: Mapped[int] = mapped_column(default=0)
    engine: Mapped[dict[str, Any] | None]
    result_key: Mapped[str | None]  # of the result, or of its changes from the original once it has one
    original_key: Mapped[str | None]  # of the result as it was read, once it is corrected or approved
    previous_key: Mapped[str | None]  # of the result from before a retry, until the retry has its own
    is_corrected: Mapped[bool] = mapped_column(default=False, server_default=false())
    result_status: Mapped[str | None]
    review: Mapped[dict[str, Any] | None]  # the result's, and `data_status`, the status of all its data
    needs_review: Mapped[bool] = mapped_column(default=False)
    error: Mapped[dict[str, Any] | None]
    retained_since: Mapped[float | None] = mapped_column(index=True)  # its end, its batch's, or its last review


class DeletedFile(Base):
    """All that a batch keeps of a job that is gone, so that its zip can name the file."""

    __tablename__ = "deleted_files"

    batch_id: Mapped[str] = _part_of("batches", primary_key=True)
    serial: Mapped[int] = mapped_column(BigInteger, primary_key=True)  # the job's
    name: Mapped[str]
    by_hand: Mapped[bool] = mapped_column(default=False, server_default=false())  # and not by retention


class ExampleRow(Base):
    """What a job's approval has taught. It outlives the job's retention, so it has no foreign key."""

    __tablename__ = "examples"
    __table_args__ = (Index(None, "owner", "schema_key", "serial"), NEVER_REUSE_IDS)

    serial: Mapped[int] = mapped_column(Serial, primary_key=True)
    id: Mapped[str] = mapped_column(unique=True)
    owner: Mapped[str]
    job_id: Mapped[str] = mapped_column(index=True)
    batch_id: Mapped[str | None] = mapped_column(index=True)
    schema_key: Mapped[str]
    has_corrections: Mapped[bool]
    signature: Mapped[bytes]
    content: Mapped[bytes] = mapped_column(Zipped)  # an `Example` as JSON
    created_at: Mapped[float]


class FingerprintRow(Base):
    """What one of a job's documents is known again by. Of those that match, the lowest `place` is the original."""

    __tablename__ = "fingerprints"
    __table_args__ = (
        Index(None, "owner", "place"),
        Index(None, "bytes_key", "owner", "place"),
        Index(None, "values_key", "owner", "place"),
    )

    job_id: Mapped[str] = _part_of("jobs", primary_key=True)
    first_page: Mapped[int] = mapped_column(primary_key=True)
    document: Mapped[int]
    owner: Mapped[str]
    place: Mapped[int] = mapped_column(BigInteger)
    bytes_key: Mapped[str]
    values_key: Mapped[str | None]
    seller: Mapped[str]
    job: Mapped[JobRow] = relationship(viewonly=True)


class PageRow(Base):
    __tablename__ = "pages"

    job_id: Mapped[str] = _part_of("jobs", primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    width: Mapped[float]
    height: Mapped[float]
    status: Mapped[str | None]  # none until it is read
    result: Mapped[bytes | None] = mapped_column(deferred=True)  # a packed `PageResult`


class Event(Base):
    __tablename__ = "events"
    __table_args__ = (Index(None, "job_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    job_id: Mapped[str] = _part_of("jobs")
    type: Mapped[str]
    data: Mapped[dict[str, Any]]


class HistoryRow(Base):
    __tablename__ = "history"
    __table_args__ = (Index(None, "job_id", "id"), NEVER_REUSE_IDS)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    job_id: Mapped[str] = _part_of("jobs")
    revision: Mapped[int]
    at: Mapped[float]
    author: Mapped[str]
    action: Mapped[str]
    key: Mapped[str | None]  # of the revision's content, until a retry
    changes: Mapped[Any] = mapped_column(AnyJson, nullable=True)  # none for corrections from before format 4
    reverted_to: Mapped[int | None]


class DeliveryRow(Base):
    __tablename__ = "deliveries"

    id: Mapped[str] = mapped_column(primary_key=True)
    owner: Mapped[str]
    job_id: Mapped[str | None] = _part_of("jobs", index=True)
    batch_id: Mapped[str | None] = _part_of("batches", index=True)  # for the batch's own event
    type: Mapped[str]
    url: Mapped[str]
    body: Mapped[bytes] = mapped_column(Zipped, deferred=True)
    state: Mapped[str] = mapped_column(default="pending", index=True)
    attempts: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    created_at: Mapped[float]
    next_attempt_at: Mapped[float | None]


class Task(Base):
    """Work that is still owed. The row is deleted in the transaction that stores the work's outcome."""

    __tablename__ = "tasks"
    __table_args__ = (
        Index(None, "state", "lane", "owner", "turn", "id"),
        Index(None, "state", "due_at"),
        Index(None, "flow", "lane", "turn"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    kind: Mapped[str]
    job_id: Mapped[str | None] = _part_of("jobs", index=True)
    target: Mapped[str] = mapped_column(index=True)  # a page's number, a delivery's id, a storage prefix or a refusal
    lane: Mapped[str]
    owner: Mapped[str]
    flow: Mapped[str]  # the batch, the lone job or the webhook's host: flows take turns
    turn: Mapped[int] = mapped_column(BigInteger)
    state: Mapped[str]  # later, ready, sent or held
    due_at: Mapped[float]  # since when it is ready; in any other state, when it will be again
    token: Mapped[str | None]  # of whoever holds it
    losses: Mapped[int] = mapped_column(default=0)  # holders that died or broke on it
    failures: Mapped[int] = mapped_column(default=0)  # times that a model server or a receiver failed it


class WorkerRow(Base):
    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float]
    slots: Mapped[dict[str, Any]]  # by lane
    model_problem: Mapped[str | None]


class Counter(Base):
    __tablename__ = "counters"

    name: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[float]


class Fact(Base):
    """A value that is made once for an installation."""

    __tablename__ = "facts"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
