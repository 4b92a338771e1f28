import gzip
import io
import logging
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from layout.errors import BadOption, WhiteoutError
from service.cli.inputs import gather
from tests.support.file_server import FileServer
from tests.support.zips import zipped
from workers.config.service_settings import ServiceSettings
from workers.fetching import guard, transfer, web
from workers.fetching.address import address_of, shown
from workers.fetching.transfer import FetchInterrupted, Transfer
from workers.store.bucket import Bucket

PDF = b"%PDF-1.7 " * 20_000
GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture
def site():
    with closing(FileServer()) as site:
        yield site


def fetch(url, allow=("127.0.0.1",), seconds=30):
    return web.fetch(address_of(url), Transfer(Path("file"), len(PDF), seconds), web.guarded(allow))


def drip():
    while True:
        time.sleep(0.02)
        yield b"%"


def test_a_login_follows_a_redirect_only_within_its_host_and_no_secret_is_logged(site, caplog):
    caplog.set_level(logging.INFO)
    site.offer("/a%20b.pdf", (302, {"Location": "/b"}, b""))
    site.offer("/b", (307, {"Location": site.offer("/c", (200, GZIP, gzip.compress(PDF)))}, b""))
    assert fetch(site.url.replace("//", "//ann:pw@") + "/a%20b.pdf?sig=SECRET") == "a b.pdf"
    assert (Path("file").read_bytes(), "SECRET" in caplog.text) == (PDF, False)
    assert site.asked == [("/a%20b.pdf?sig=SECRET", "Basic YW5uOnB3"), ("/b", "Basic YW5uOnB3"), ("/c", None)]


def test_a_redirect_to_a_private_address_is_not_followed(site):
    site.offer("/a", (302, {"Location": site.offer("/b", PDF)}, b""))
    with pytest.raises(BadOption, match="private"):
        fetch(f"http://localhost:{site.server_port}/a", ["localhost"])
    assert site.asked == [("/a", None)]


@pytest.mark.parametrize(
    ("answer", "code", "is_passing"),
    [
        ((403, {}, b""), "fetch_rejected", False),
        ((206, {}, PDF), "fetch_rejected", False),
        ((503, {}, b""), "fetch_rejected", True),
        ((302, {"Location": "/a?sig=SECRET"}, b""), "fetch_rejected", False),
        ((302, {"Location": "file:///a?sig=SECRET"}, b""), "fetch_rejected", False),
        ((200, {"Content-Length": 99}, b"%PDF-"), "fetch_unreachable", True),
        ((200, GZIP, gzip.compress(PDF)[:-9]), "fetch_unreachable", True),
        ((200, {"Content-Length": len(PDF) + 1}, b""), "too_large", False),
        ((200, {}, [PDF, b"!"]), "too_large", False),
        ((200, GZIP, gzip.compress(PDF * 9)), "too_large", False),
    ],
    ids=range(10),
)
def test_a_failure_says_why_without_the_query(site, answer, code, is_passing):
    with pytest.raises(WhiteoutError) as caught:
        fetch(site.offer("/a", answer) + "?sig=SECRET")
    assert (caught.value.code, isinstance(caught.value, FetchInterrupted)) == (code, is_passing)
    assert "SECRET" not in caught.value.detail


def test_a_file_that_drips_is_given_up_and_not_taken_for_whole(site):
    with pytest.raises(WhiteoutError, match="WHITEOUT_FETCH_SECONDS"):
        fetch(site.offer("/a", (200, {}, drip())), seconds=0.3)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="a; b.pdf"', "a; b.pdf"),
        ("attachment; filename=recu.pdf; filename*=UTF-8''re%C3%A7u.pdf", "reçu.pdf"),
        ('inline; filename="../../x.pdf"', "x.pdf"),
        ("filename=x.pdf", "x.pdf"),
        ("inline", ""),
    ],
)
def test_the_name_that_a_server_states(header, name):
    assert web.stated_name(header) == name


@given(st.text("filename*=;'\"%\\/ 0é(", max_size=30))
def test_no_header_or_address_gives_a_path_or_shows_a_query(text):
    assert "/" not in web.stated_name(f"attachment; filename{text}")
    url = f"https://ann:SECRET@host/{text}?sig=SECRET"
    with suppress(BadOption):
        assert "SECRET" not in shown(url) + address_of(url).name + repr(address_of(url))


@pytest.mark.parametrize(
    "where",
    ["scans/in/a.pdf", "scans/In2/a.pdf", "scans/In/../a.pdf", "scans2/In/a.pdf", "own/data/jobs/j/source",
     "own//data/a", "own/./data/a", "own/x/../data/a", "own/DATA/a", "own/data\\a"],
)  # fmt: skip
def test_an_object_must_be_allowed_and_not_the_services_own(where):
    settings = ServiceSettings(fetch_allow="s3://scans/In,s3://own", storage_url="s3://own/data/")
    for allowed in ("s3://scans/In/a.pdf", "s3://own/database/a.pdf"):
        guard.check(address_of(allowed), settings)
    with pytest.raises(BadOption) as caught:
        guard.check(address_of(f"s3://{where}"), settings)
    assert caught.value.code == "fetch_not_allowed"


def test_the_command_fetches_files_zips_and_objects(site, seaweed, monkeypatch):
    monkeypatch.setattr(transfer, "WAITS", (0, 0))
    for name, value in seaweed.environment.items():
        monkeypatch.setenv(name, value)
    Bucket(f"s3://{seaweed.bucket}").put("fetched/c d.pdf", io.BytesIO(PDF))
    named = (200, {"Content-Disposition": "attachment; filename=a.pdf"}, PDF)
    paths = [site.offer("/get", (503, {}, b""), named) + "?sig=SECRET", site.offer("/z", zipped({"b.pdf": PDF}))]
    paths += [f"s3://{seaweed.bucket}/fetched/{name}" for name in ("c d.pdf", "gone")]
    with gather([*paths, site.offer("/down", (500, {}, b"")) + "?sig=SECRET"]) as inputs:
        assert {str(file.stem): file.path.read_bytes() for file in inputs.files} == {"a": PDF, "b": PDF, "c d": PDF}
        assert inputs.files[0].shown == f"{site.url}/get"
        assert inputs.refused == [
            (paths[-1], "The bucket answered 404 (NoSuchKey)."),
            (f"{site.url}/down", "The file's server answered 500."),
        ]
