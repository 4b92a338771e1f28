import subprocess
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from tests.support.running import WHITEOUT, environment
from whiteout.errors import WhiteoutError
from workers.config.service_settings import ServiceSettings
from workers.store.migrate import VERSION_TABLE, migrate
from workers.store.store import open_database
from workers.store.tables import Base


@pytest.fixture(params=["sqlite", "postgres"])
def where(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    return {"data_dir": tmp_path / "a 100% odd? name", "database_url": url}


def test_processes_that_start_at_once_make_one_schema_and_one_secret(where):
    command, env = [WHITEOUT, "doctor", "--show-secret"], environment(**where)
    started = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    (secret,) = {process.communicate()[0] for process in started}
    assert (secret[:6], [process.returncode for process in started]) == ("whsec_", [0] * 4)
    with closing(open_database(ServiceSettings(**where))) as database, database.read() as session:
        context = MigrationContext.configure(session.connection(), opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, Base.metadata) == []


def test_a_database_from_a_later_release_is_left_alone(where):
    with closing(open_database(ServiceSettings(**where))) as database:
        migrate(database)
        with database.write() as session:
            session.execute(text(f"UPDATE {VERSION_TABLE} SET version_num = '999'"))
        with pytest.raises(WhiteoutError, match="from a later release"):
            migrate(database)
