"""Alembic runs this on the connection that `migrate` hands it."""

from alembic import context

from workers.store.migrate import VERSION_TABLE
from workers.store.tables import Base

context.configure(context.config.attributes["connection"], target_metadata=Base.metadata, version_table=VERSION_TABLE)
context.run_migrations()
