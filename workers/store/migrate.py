"""Bringing a database up to this release. Any number of processes may start at once."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.orm import Session

from layout.errors import WhiteoutError
from workers.store.database import Database, lock

VERSION_TABLE = "whiteout_version"


def migrate(database: Database) -> None:
    with database.write() as session:
        lock(session, "migrate")
        if is_behind(session):
            command.upgrade(alembic_config(session), "head")


def is_behind(session: Session) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config(session))
    context = MigrationContext.configure(session.connection(), opts={"version_table": VERSION_TABLE})
    current = context.get_current_revision()
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise WhiteoutError("database_newer", f"The database is in format {current}, from a later release. Upgrade.")
    return current != scripts.get_current_head()


def alembic_config(session: Session) -> Config:
    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config
