"""Checks of a service's parts. Each says in a few words what it found, or raises a `WhiteoutError`."""

from sqlalchemy import select

from workers.errors import Unavailable
from workers.service_settings import ServiceSettings
from workers.store import roster
from workers.store.database import Database, Now
from workers.store.files import Files, probe


def database(database: Database) -> str:
    with database.read() as session:
        session.execute(select(Now()))
    return "SQLite" if database.is_sqlite else "PostgreSQL"


def storage(files: Files) -> str:
    probe(files)
    return "a file was written, read and erased"


def broker(settings: ServiceSettings) -> str:
    if not settings.broker_url:
        return "embedded"
    import redis

    try:
        with redis.Redis.from_url(
            settings.broker_url, socket_timeout=2, socket_connect_timeout=2, retry=None
        ) as client:
            client.ping()
    except (redis.RedisError, ValueError, TypeError) as error:
        raise Unavailable("broker_unavailable", f"Redis cannot be used ({str(error).rstrip('.')}).") from None
    return "Redis"


def workers(database: Database) -> str:
    with database.read() as session:
        if alive := roster.alive(session):
            return f"{len(alive)} alive"
    raise Unavailable("no_workers", "No worker is alive, so jobs wait.")


def workers_model(database: Database) -> str:
    """As the workers find it: the API may have no way to the model."""
    with database.read() as session:
        problems = [worker.model_problem for worker in roster.alive(session)]
    if all(problems):
        raise Unavailable(next(filter(None, problems), "no_workers"), "No worker has a model, so jobs wait.")
    return f"{problems.count(None)} of {len(problems)} workers have it"
