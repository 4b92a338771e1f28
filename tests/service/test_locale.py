"""The option `locale`, through the command and through REST."""

import json
import subprocess
from pathlib import Path

import pytest

from layout.errors import BadOption
from tests.support.documents import Layout, Table, draw, save
from tests.support.running import WHITEOUT
from workers.config.options import Options

ROWS = [["Thing", "Day", "Mass"], ["Zeppelin", "03/04/2021", "1.234"], ["Balloon", "05/06/2021", "2.500"]]


def claim():
    return draw(Layout([Table("Claim", ROWS)]))


def read(result):
    return result["locale"], [cell["value"] for cell in result["tables"][0]["cells"][4:6]]


def parse(*options):
    command = [WHITEOUT, "parse", "claim.pdf", "--mode", "native", "-o", "out", *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)


def test_the_command_reads_by_the_locale_and_reads_again_without_it():
    save(claim(), Path("claim.pdf"))
    for options, expected in ((["--locale", "de_de"], ("de-DE", ["2021-04-03", 1234])), ([], (None, [None, None]))):
        assert parse(*options).returncode == 0
        assert read(json.loads(Path("out/claim.json").read_bytes())) == expected


@pytest.mark.parametrize("tag", ["german", "xx", "en-", "../en", "root", ""])
def test_a_bad_tag_is_refused(tag):
    with pytest.raises(BadOption, match="--locale must be a known language tag"):
        Options(locale=tag)


def test_a_job_takes_a_locale_and_a_retry_changes_it(start):
    service = start()
    job = service.ended(service.job(claim().tobytes(), mode="native", locale="en-US"))
    assert (job["options"]["locale"], read(service.result(job))) == ("en-US", ("en-US", ["2021-03-04", 1.234]))
    refused = service.post(f"/v1/jobs/{job['id']}/retry", json={"locale": "klingon"})
    assert (refused.status_code, refused.json()["detail"][:14]) == (422, "`locale` must ")
    service.post(f"/v1/jobs/{job['id']}/retry", json={"locale": "de"}).raise_for_status()
    result = service.result(service.ended(job))
    assert (result["engine"]["options"]["locale"], read(result)) == ("de", ("de", ["2021-04-03", 1234]))
    refused = service.post("/v1/jobs", files={"file": claim().tobytes()}, data={"locale": "xx-YY"})
    assert (refused.status_code, refused.json()["code"]) == (422, "bad_option")
