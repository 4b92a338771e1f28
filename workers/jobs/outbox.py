"""Webhooks are written in the transaction that ends their job, so none is missed and none is early."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from layout.errors import NotFound
from layout.result import Document, Extraction, Result
from workers import queue
from workers.config.service_settings import ServiceSettings
from workers.jobs import duplicates, finding, names, ordering, views
from workers.jobs.payloads import Payload, payload_of
from workers.store.database import now
from workers.store.tables import BatchRow, DeliveryRow, JobRow, Task
from workers.webhooks.targets import parse


def jobs_ended(session: Session, settings: ServiceSettings, jobs: Sequence[JobRow], result: Result | None) -> None:
    hooked = [job for job in jobs if job.webhook_url]
    payload = payload_of(result, settings.webhook_bytes) if result and hooked else Payload()
    _add(
        session,
        [_of_job(job, f"job.{job.state}", job.finished_at, _marked(session, job, payload), settings) for job in hooked],
    )


def job_approved(session: Session, settings: ServiceSettings, job: JobRow, payload: Payload) -> None:
    if job.webhook_url:
        _add(session, [_of_job(job, "job.approved", now(session), _marked(session, job, payload), settings)])


def job_reopened(session: Session, settings: ServiceSettings, job: JobRow) -> None:
    """Tells that the job's approval was withdrawn. It carries no data, since none is approved."""
    if job.webhook_url:
        data = {"job": views.of_job(job, settings), "result_url": f"{job.base_url}/v1/jobs/{job.id}/result"}
        body = _body("job.reopened", now(session), data)
        _add(
            session, [DeliveryRow(job_id=job.id, owner=job.owner, url=job.webhook_url, type="job.reopened", body=body)]
        )


def _of_job(job: JobRow, type: str, at: float | None, payload: Payload, settings: ServiceSettings) -> DeliveryRow:
    most_bytes = settings.webhook_bytes
    data: dict[str, Any] = {
        "job": views.of_job(job, settings),
        "tables": payload.tables or [],
        "extraction": payload.extraction,
        "documents": payload.documents,
        "tables_omitted": payload.tables is None,
        **({"extraction_omitted": False, "documents_omitted": False} if job.options.get("schema") else {}),
        "doubts": [],
        "doubts_omitted": bool(payload.doubts),
        "fields": [],
        "fields_omitted": bool(payload.fields),
        "result_url": f"{job.base_url}/v1/jobs/{job.id}/result" if job.kind else None,
    }
    body = _body(type, at, data)
    for cut in _cuts(payload):
        if len(body) > most_bytes:
            data |= cut
            body = _body(type, at, data)
    for name, items in (("doubts", payload.doubts), ("fields", payload.fields)):
        more = data | {name: items, f"{name}_omitted": False}
        if items and len(fuller := _body(type, at, more)) <= most_bytes:  # so that they never displace the data
            data, body = more, fuller
    body = _with_names(body, lambda _: "")
    return DeliveryRow(job_id=job.id, owner=job.owner, url=job.webhook_url, type=type, body=body)


def _cuts(payload: Payload) -> Iterator[dict[str, Any]]:
    """Yields what a webhook that is too large does without, one step after another."""
    if payload.tables:
        yield {"tables": [], "tables_omitted": True}
    if payload.documents:
        yield {"documents": list(map(_without_data, payload.documents)), "documents_omitted": True}
    if payload.extraction:
        yield {"extraction": _verdict(payload.extraction), "extraction_omitted": True}
    if payload.documents:
        yield {"documents": []}


def _verdict(extraction: Extraction) -> Extraction:
    return Extraction(status=extraction.status, error=extraction.error)


def _without_data(document: Document) -> Document:
    return document.model_copy(update={"extraction": document.extraction and _verdict(document.extraction)})


def _marked(session: Session, job: JobRow, payload: Payload) -> Payload:
    return payload._replace(documents=duplicates.marked(session, job, payload.documents))


def body_to_send(session: Session, delivery: DeliveryRow) -> bytes:
    """Returns a webhook's body with the names of its originals. It is stored without, so that they can be deleted."""
    query = select(JobRow.name).where(JobRow.owner == delivery.owner)
    return _with_names(delivery.body, lambda job_id: session.scalar(query.where(JobRow.id == job_id)) or "")


def _with_names(body: bytes, name_of: Callable[[str], str]) -> bytes:
    if b'"duplicate_of":{' not in body:
        return body
    event = from_json(body)
    for original in filter(None, (document["duplicate_of"] for document in event["data"].get("documents", ()))):
        original["file"] = name_of(original["job_id"])
    return to_json(event)


def batch_ended(session: Session, batch: BatchRow) -> None:
    if not batch.webhook_url:
        return
    data = {"batch": views.of_batch(session, batch), "result_url": f"{batch.base_url}/v1/batches/{batch.id}/result"}
    body = _body("batch.done", batch.finished_at, data)
    _add(
        session,
        [DeliveryRow(batch_id=batch.id, owner=batch.owner, url=batch.webhook_url, type="batch.done", body=body)],
    )


def resend(session: Session, owner: str, delivery_id: str) -> DeliveryRow:
    """Now, with the same id and body, and with a fresh run of tries."""
    delivery = to_change(session, owner, delivery_id)
    ordering.check_may_resend(session, delivery)
    queue.drop(session, Task.target == delivery.id)
    delivery.state, delivery.next_attempt_at = "pending", now(session)
    _queue(session, [delivery])
    return delivery


def to_change(session: Session, owner: str, delivery_id: str) -> DeliveryRow:
    """With its job or batch locked."""
    delivery = session.get(DeliveryRow, delivery_id)
    if not delivery or delivery.owner != owner:
        raise NotFound("delivery_not_found", "There is no such delivery. Its job may have been deleted.")
    if delivery.batch_id:
        finding.batch(session, owner, delivery.batch_id, lock=True)
    else:
        finding.job(session, owner, delivery.job_id, lock=True)
    session.refresh(delivery)
    return delivery


def log_of(session: Session, row: JobRow | BatchRow) -> list[DeliveryRow]:
    column = DeliveryRow.job_id if isinstance(row, JobRow) else DeliveryRow.batch_id
    return list(session.scalars(select(DeliveryRow).where(column == row.id).order_by(DeliveryRow.created_at)))


def _body(type: str, at: float | None, data: dict[str, Any]) -> bytes:
    return to_json({"type": type, "timestamp": views.moment(at), "data": data})


def _add(session: Session, deliveries: list[DeliveryRow]) -> None:
    at = now(session)
    for delivery in deliveries:
        delivery.id, delivery.created_at, delivery.next_attempt_at = names.new_id("msg"), at, at
    ordering.append(session, deliveries)
    session.add_all(deliveries)
    _queue(session, deliveries)


def _queue(session: Session, deliveries: list[DeliveryRow]) -> None:
    for (owner, url), same in groupby(deliveries, lambda delivery: (delivery.owner, delivery.url)):
        flow = parse(url).host.rstrip(".")  # whatever the port, and whoever the owner
        queue.add(session, "deliver", owner, flow, [(delivery.job_id, delivery.id) for delivery in same])
