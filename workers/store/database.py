"""SQLite or PostgreSQL behind one pair of transactions, with their failures put in plain words."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection, Double, create_engine, event, exc, func, make_url, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.functions import FunctionElement

from layout.errors import BadOption, Unavailable
from workers.store.reserve import Reserve

CONNECTIONS = 10  # for each process; no transaction is open while the model or a receiver is waited for
WAIT_SECONDS = 20  # for a lock or a free connection
SQLITE_POLL_SECONDS = 0.12
MAINTENANCE_SECONDS = 2  # for other connections to finish; writers wait meanwhile
POSTGRES = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}
POOLABLE = {"prepare_threshold": None}  # behind PgBouncer, each transaction may have another session
LOCKS = {"migrate": 0x57484954_01, "dispatch": 0x57484954_02}
FINGERPRINT_LOCKS = 0x57484954  # the first half of each owner's key


class Now(FunctionElement[float]):
    """The database's clock, which all machines share."""

    type, inherit_cache = Double(), True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "CAST(EXTRACT(EPOCH FROM statement_timestamp()) AS DOUBLE PRECISION)"


def now(session: Session) -> float:
    """To the millisecond, so that a time survives being shown and sent back."""
    return round(session.execute(select(Now())).scalar_one(), 3)


def lock(session: Session, name: Literal["migrate", "dispatch"]) -> None:
    """Be the only one to do this, until the transaction ends. In SQLite a writer always is."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(LOCKS[name])))


def lock_fingerprints(session: Session, owner: str) -> None:
    """Be the only one to change this owner's fingerprints, likewise. Take it after any batch's or job's lock."""
    if session.get_bind().dialect.name == "postgresql":
        session.execute(select(func.pg_advisory_xact_lock(FINGERPRINT_LOCKS, func.hashtext(owner))))


class Database:
    def __init__(self, url: str) -> None:
        self.is_sqlite = url.startswith("sqlite")
        try:
            given = make_url(url).query
        except (exc.ArgumentError, ValueError):
            raise BadOption("bad_setting", "WHITEOUT_DATABASE_URL is not a valid URL.") from None
        extras = {name: value for name, value in POSTGRES.items() if name not in given}
        self.engine = create_engine(
            url, connect_args={"timeout": WAIT_SECONDS} if self.is_sqlite else extras | POOLABLE, hide_parameters=True,
            pool_size=CONNECTIONS, max_overflow=0, pool_timeout=WAIT_SECONDS, pool_pre_ping=not self.is_sqlite,
        )  # fmt: skip
        event.listen(self.engine, "begin", _begin_sqlite if self.is_sqlite else _begin_postgres)
        if self.is_sqlite:
            event.listen(self.engine, "connect", _set_up_sqlite)
        self.file = Path(self.engine.url.database or "") if self.is_sqlite else None
        self.reserve = Reserve(self.file)
        self._writing = self.engine.execution_options(writes=True)
        # SQLite's own lock is polled with growing sleeps, so threads queue here instead.
        self._one_writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()

    @contextmanager
    def read(self) -> Iterator[Session]:
        with _plain_errors(), Session(self.engine) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Committed when the block ends. Lock rows in this order: a batch, its job, the job's other rows."""
        with _plain_errors(), self._one_writer, Session(self._writing, expire_on_commit=False) as session:
            yield session
            session.commit()

    def let_others_write(self) -> None:
        """For a long run of transactions. Other processes poll for SQLite's lock, and would never find it free."""
        if self.is_sqlite:
            time.sleep(SQLITE_POLL_SECONDS)

    def erase_log(self) -> None:
        """Empties SQLite's write-ahead log, which keeps copies of deleted rows. A long reader makes this do nothing."""
        with suppress(Unavailable):
            self._maintain("PRAGMA wal_checkpoint(TRUNCATE)")

    def vacuum(self) -> None:
        """Rewrites an SQLite file. Where SQLite has moved a row, a copy can stay in the unused part of a page."""
        self._maintain("VACUUM")
        self.erase_log()

    def _maintain(self, statement: str) -> None:
        """Runs a statement that SQLite takes only outside a transaction."""
        if not self.file:
            return
        with _plain_errors(), self._one_writer, self.engine.connect() as connection:
            connection.execution_options(outside_transaction=True)
            connection.exec_driver_sql(f"PRAGMA busy_timeout={MAINTENANCE_SECONDS * 1000}")
            try:
                connection.exec_driver_sql(statement)
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={WAIT_SECONDS * 1000}")

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except exc.TimeoutError:
        raise Unavailable("database_unavailable", "The database is too busy. Try again shortly.") from None
    except exc.DBAPIError as error:
        # SQLite reports a file that is no database as a bare DatabaseError.
        passing = isinstance(error, exc.OperationalError | exc.InterfaceError | exc.InternalError)
        if not (passing or error.connection_invalidated or type(error) is exc.DatabaseError):
            raise
        cause = str(error.orig).partition("\n")[0].rstrip(".")
        if "disk is full" in cause or "No space left" in cause:
            raise Unavailable("storage_full", "The database's disk is full. Delete jobs or add space.") from None
        raise Unavailable("database_unavailable", f"The database cannot be used ({cause}).") from None


def _set_up_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None  # `_begin_sqlite` begins transactions, which then cover DDL too
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    if not (options := connection.get_execution_options()).get("outside_transaction"):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if options.get("writes") else "BEGIN")


def _begin_postgres(connection: Connection) -> None:
    """A frozen machine must not hold its locks for ever."""
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{WAIT_SECONDS}s'")
