"""Routes for whoever runs the service. They need no key, so they tell codes and totals, and no addresses."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field

from layout.errors import WhiteoutError
from service.api.context import Service
from service.api.metrics import Metrics
from workers.containers.zips import MOST_FILES
from workers.monitoring import readiness
from workers.queue.ping import ping

router = APIRouter(tags=["operations"])


class Alive(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(BaseModel):
    ready: bool
    parts: dict[str, str] = Field(
        description="`ok`, or a code. `whiteout doctor` says more.",
        examples=[{"database": "ok", "storage": "ok", "broker": "ok", "workers": "ok", "model": "model_unreachable"}],
    )


class About(BaseModel):
    model: Literal["embedded", "server", "none"] = Field(description="`embedded` takes minutes for a page.")
    mode: str = Field(description="Of a job that names none.", examples=["model"])
    max_upload_bytes: int = Field(description="Of one request.")
    max_batch_files: int


@router.get("/about")
def about(service: Service) -> About:
    """What a client should know before it uploads. With a broker, it goes by the API's settings, not the workers'."""
    settings = service.store.settings
    has_model = readiness.service_has_model(settings)
    is_embedded = settings.is_embedded and (settings.names_a_model or not settings.broker_url)
    return About(
        model="none" if not has_model else "embedded" if is_embedded else "server",
        mode=readiness.service_mode(settings),
        max_upload_bytes=settings.upload_bytes,
        max_batch_files=min(MOST_FILES, settings.max_queue),
    )


@router.get("/healthz")
async def alive() -> Alive:
    return Alive()


@router.get("/readyz", responses={503: {"model": Readiness, "description": "Some part is not ready."}})
def ready(service: Service, response: Response) -> Readiness:
    """Uploads are taken as long as the database and the storage are ready."""
    store = service.store
    checks: dict[str, Callable[[], object]] = {
        "database": partial(readiness.database, store.database),
        "storage": partial(readiness.storage, store.files),
        "broker": partial(ping, store.settings),
        "workers": partial(readiness.workers, store.database),
        "model": partial(readiness.workers_model, store.database, store.settings),
    }
    with ThreadPoolExecutor(len(checks)) as threads:
        parts = dict(zip(checks, threads.map(_code, checks.values()), strict=True))
    all_ok = set(parts.values()) == {"ok"}
    response.status_code = 200 if all_ok else 503
    return Readiness(ready=all_ok, parts=parts)


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: Service) -> Response:
    """For Prometheus. Every API process gives the totals of the whole service."""
    return Response(generate_latest(Metrics(service.store.database)), media_type=CONTENT_TYPE_LATEST)


def _code(check: Callable[[], object]) -> str:
    try:
        check()
    except WhiteoutError as error:
        return error.code
    return "ok"
