from contextlib import ExitStack, closing

import pytest

from tests.support.model_server import ModelServer
from tests.support.receipts import Clerk
from tests.support.running import Service, at_scale


@pytest.fixture(scope="module")
def model():
    server = ModelServer(Clerk())
    yield server
    server.stop()


@pytest.fixture
def clerk(model):
    model.model.reset()
    yield model.model
    model.model.reset()


@pytest.fixture(scope="module", params=["embedded", "at scale"])
def service(request, model, tmp_path_factory):
    """One for a module's tests: on SQLite and a folder, and then on Redis, PgBouncer and a bucket."""
    shared = {}
    if request.param == "at scale":
        shared = at_scale(*map(request.getfixturevalue, ("redis", "bouncer", "seaweed")))
    settings = {"vlm_url": model.url, "max_upload_mb": 2, "webhook_waits": "0.2,0.2,0.2", "webhook_seconds": 2}
    with closing(Service(tmp_path_factory.mktemp("service"), **settings, **shared).start()) as service:
        yield service
        assert not [line for line in service.log_lines if line["level"] == "error"]


@pytest.fixture
def start(model, clerk, tmp_path):
    """Start a service for one test."""
    with ExitStack() as stack:

        def start(workers=1, ready=True, **settings):
            service = Service(tmp_path / "service", **{"vlm_url": model.url, **settings})
            return stack.enter_context(closing(service)).start(workers, ready)

        yield start


@pytest.fixture
def scale(redis, postgres, tmp_path):
    return at_scale(redis, postgres, folder=tmp_path / "files")
