"""Routes for webhooks: the secret that verifies them, and their log."""

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from service.api.context import Owner, Service
from service.api.problems import documented
from workers.jobs import finding, outbox, views
from workers.jobs.views import Delivery

router = APIRouter(prefix="/v1", tags=["webhooks"], responses=documented(404))


class DeliveryList(BaseModel):
    items: list[Delivery]
    next_cursor: str | None = Field(None, description="Always null: the list is complete.")


class Secret(BaseModel):
    secret: str = Field(description="`whsec_` and base64, as Standard Webhooks' libraries take it.")


@router.get("/webhook-secret")
def get_webhook_secret(service: Service, owner: Owner, response: Response) -> Secret:
    """Your own. It verifies your webhooks, and no other owner's."""
    response.headers["Cache-Control"] = "no-store"
    return Secret(secret=service.store.secret_of(owner))


@router.get("/jobs/{job_id}/deliveries")
def list_job_deliveries(service: Service, owner: Owner, job_id: str) -> DeliveryList:
    """One for each of the job's events, the oldest first, each with its tries."""
    with service.store.database.read() as session:
        found = outbox.log_of(session, finding.job(session, owner, job_id))
        return DeliveryList(items=list(map(views.of_delivery, found)), next_cursor=None)


@router.get("/batches/{batch_id}/deliveries")
def list_batch_deliveries(service: Service, owner: Owner, batch_id: str) -> DeliveryList:
    """The batch's own `batch.done`."""
    with service.store.database.read() as session:
        found = outbox.log_of(session, finding.batch(session, owner, batch_id))
        return DeliveryList(items=list(map(views.of_delivery, found)), next_cursor=None)


@router.post("/deliveries/{delivery_id}/retry", status_code=202, responses=documented(409))
def resend(service: Service, owner: Owner, delivery_id: str) -> Delivery:
    """Send it again now, with the same `webhook-id`, unless a later event has superseded it."""
    with service.store.database.write() as session:
        return views.of_delivery(outbox.resend(session, owner, delivery_id))
