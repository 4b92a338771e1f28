import hashlib
import os
from contextlib import closing

import numpy as np
import pytest
from hypothesis import settings

from tests.support.documents import draw, five_tables, rendered_page, scan
from tests.support.model_server import ModelServer
from tests.support.programs import Bouncer, Postgres, Redis, Seaweed, program
from tests.support.receiver import Receiver
from workers.allocation import collect_seldom, keep_freed_memory
from workers.engines import retries
from workers.engines.profiles import profile_for
from workers.engines.server import ServerEngine
from workers.recovery.loop import read_page
from workers.recovery.reader import Reader
from workers.render.ocr import networks

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")
collect_seldom()
keep_freed_memory()

SLOW = ("tests/service/", "tests/whiteout/", "tests/benchmarks/", "tests/workers/store/")  # they start processes


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The service's tests mostly wait, and the drills longest, so they start first and the rest fill the cores."""
    for item in items:
        if "model" in [mark.name for mark in item.iter_markers()] or item.nodeid.startswith(SLOW):
            item.add_marker("slow")
    items.sort(key=lambda item: (item.path.parent.name != "drills", "service" not in item.path.parts[-3:]))


def pytest_terminal_summary(terminalreporter):
    if os.environ.get("CI") and terminalreporter.stats.get("skipped"):
        terminalreporter.write_line("In CI a skipped test is a failure.", red=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WHITEOUT_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "PAUSES", (0.01,) * len(retries.PAUSES))


@pytest.fixture(scope="session", autouse=True)
def networks_remember():
    """Many tests draw the same lines, and OCR's networks always give the same for the same pixels."""
    run, known = networks._run, {}

    def remembered(name, grey, *width):
        key = name, grey.shape, hashlib.sha256(grey.tobytes()).digest()
        if key not in known:
            known[key] = (found := run(name, grey, *width)).shape, np.flatnonzero(found > 1e-5), found[found > 1e-5]
        shape, places, values = known[key]
        found = np.zeros(shape, np.float32)
        found.flat[places] = values
        return found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(networks, "_run", remembered)
        yield


@pytest.fixture
def serve():
    servers = []

    def start(model, **options):
        servers.append(ModelServer(model, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def receiver():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.fixture(scope="session")
def redis():
    with closing(Redis()) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def bouncer(postgres):
    with closing(Bouncer(postgres)) as server:
        yield server


@pytest.fixture(scope="session")
def seaweed():
    with closing(Seaweed()) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"]  # each is a process for each tab
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program("chromium"), args=flags)) as browser,
    ):
        yield browser


@pytest.fixture
def read(serve):
    """Read a page through a real HTTP server. Gives the page's result and the server's calls."""

    def run(rendered, model, name="Qwen/Qwen3-VL-8B-Instruct", **limits):
        server = serve(model, name=name)
        with closing(ServerEngine([server.url])) as engine:
            return read_page(rendered, 1, Reader(engine, profile_for(name), **limits)), server.calls

    return run


@pytest.fixture(scope="session")
def five_table_scan(tmp_path_factory):
    return rendered_page(scan(draw(five_tables())), tmp_path_factory.mktemp("scan"))


@pytest.fixture(scope="session")
def five_table_page(tmp_path_factory):
    return rendered_page(draw(five_tables()), tmp_path_factory.mktemp("page"))
