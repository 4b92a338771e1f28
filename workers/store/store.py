"""The database and the storage together: all that the API and the workers share, but for the broker."""

import base64
import secrets
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sqlalchemy import URL

from layout.errors import Unavailable
from workers.config.service_settings import ServiceSettings
from workers.store.database import Database, lock
from workers.store.files import Files, Folder
from workers.store.migrate import migrate
from workers.store.scratch import Scratch
from workers.store.tables import Fact


@dataclass(frozen=True)
class Store:
    settings: ServiceSettings
    database: Database
    files: Files
    scratch: Scratch
    installation: str  # tells apart services that share one Redis
    webhook_secret: str

    def secret_of(self, owner: str) -> str:
        """For that owner's webhooks. It is random, so that the service's secret does not give it away."""
        return _fact(self.database, f"webhook_secret of {owner}", _new_secret())

    def close(self) -> None:
        self.scratch.close()
        self.database.close()


def open_store(settings: ServiceSettings) -> Store:
    database, files = open_database(settings), open_files(settings)
    migrate(database)
    database.reserve.keep()
    installation = _fact(database, "installation", secrets.token_hex(4))
    scratch = Scratch(settings.data_dir / "scratch", files)
    return Store(settings, database, files, scratch, installation, webhook_secret(settings, database))


def open_database(settings: ServiceSettings) -> Database:
    try:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        if not settings.database_url and not (settings.data_dir / "whiteout.db").exists():
            (settings.data_dir / "whiteout.db").touch(0o600)  # it holds pages' text and the webhook secret
    except OSError as error:
        cause = f"Cannot make the data folder {settings.data_dir}: {error.strerror}."
        raise Unavailable("storage_unavailable", f"{cause} Choose another with --data-dir.") from None
    return Database(settings.database_url or _sqlite_url(settings.data_dir / "whiteout.db"))


def open_files(settings: ServiceSettings) -> Files:
    url = settings.storage_url
    if url and url.startswith("s3://"):
        from workers.store.bucket import Bucket

        return Bucket(url)
    if url and url.startswith("file://"):
        url = url2pathname(urlsplit(url).path)
    return Folder(Path(url).expanduser().absolute() if url else settings.data_dir / "files")


def _sqlite_url(path: Path) -> str:
    return URL.create("sqlite", database=str(path)).render_as_string()


def webhook_secret(settings: ServiceSettings, database: Database) -> str:
    if settings.webhook_secret:
        return settings.webhook_secret.get_secret_value()
    return _fact(database, "webhook_secret", _new_secret())


def _new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def _fact(database: Database, name: str, fresh: str) -> str:
    with database.read() as session:
        if known := session.get(Fact, name):
            return known.value
    with database.write() as session:
        lock(session, "migrate")
        fact = session.get(Fact, name) or Fact(name=name, value=fresh)
        session.add(fact)
        return fact.value
