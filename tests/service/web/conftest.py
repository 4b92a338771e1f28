"""Gives each test of the web page a tab on its own module's `service`."""

from contextlib import closing

import pytest

from tests.support.browser import Tab
from tests.support.running import KEYS


@pytest.fixture
def tab(browser, service):
    with closing(Tab(browser, service, KEYS["acme"])) as tab:
        yield tab
        assert not tab.errors
