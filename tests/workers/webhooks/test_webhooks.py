import json
import ssl
import threading
from contextlib import closing

import pytest
import trustme
from standardwebhooks import Webhook

from layout.errors import BadOption
from tests.support.receiver import Receiver
from tests.support.results import doubt, page, result, table
from workers.config.service_settings import ServiceSettings
from workers.jobs import outbox
from workers.network import outbound
from workers.store.store import open_store
from workers.store.tables import JobRow
from workers.webhooks import sending, targets


def send(url, allow):
    return sending.send(url, {}, b"{}", allow, 10, threading.Event())


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1",
        "::", "::1", "fe80::1%1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)  # fmt: skip
def test_a_private_address_is_not_permitted_in_any_spelling(address):
    assert not outbound.is_permitted(address, ["receiver.internal", "10.9.0.0/16"])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "10.9.8.7", "::ffff:10.9.8.7"])
def test_a_public_or_allowed_address_is_permitted(address):
    assert outbound.is_permitted(address, ["receiver.internal", "10.9.0.0/16"])


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_the_address_is_checked_at_submission_and_again_at_sending(receiver, host):
    url = f"http://{host}:{receiver.server_port}/"
    with pytest.raises(BadOption, match="private"):
        targets.check(url, [])
    outcome = send(url, [])
    assert (outcome.error.code, outcome.is_final, receiver.hooks) == ("webhook_not_allowed", True, [])


@pytest.mark.parametrize(
    "url", ["", "hook", "file:///hook", "http://", "http://a..b/", "http://a:99999/", "http://a/\n"]
)
def test_what_is_no_http_url_is_refused(url):
    with pytest.raises(BadOption, match="http or https"):
        targets.parse(url)


def test_a_pinned_address_keeps_the_urls_name_credentials_and_certificate_check(monkeypatch):
    authority, client, server = trustme.CA(), ssl.create_default_context(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(server)
    authority.configure_trust(client)
    monkeypatch.setattr(outbound, "_authorities", lambda: client)
    with closing(Receiver(tls=server)) as receiver:
        port = receiver.server_port
        assert send(f"https://ann:s%40me@localhost:{port}/in?k=1", ["localhost"]).status_code == 204
        assert "CERTIFICATE" in send(f"https://127.0.0.1:{port}/", ["127.0.0.1"]).error.detail
    (hook,) = receiver.hooks
    assert (hook.path, hook.headers["host"]) == ("/in?k=1", f"localhost:{port}")
    assert hook.headers["authorization"] == "Basic YW5uOnNAbWU="


def test_each_secret_verifies_a_webhook_that_all_have_signed():
    secrets = ["whsec_" + letter * 32 for letter in "AB"]
    headers = sending.signed_headers(secrets, "msg_1", b'{"a": 1}')
    assert [Webhook(secret).verify(b'{"a": 1}', headers) for secret in secrets] == [{"a": 1}] * 2


def test_a_receivers_retry_after_is_honoured(receiver):
    receiver.answer = lambda hook: (429, {"Retry-After": "90"})
    assert send(receiver.url, ["127.0.0.1"]).retry_after == 90


@pytest.mark.parametrize(
    ("rows", "doubts", "omitted"),
    [(1, 0, (False, False)), (1, 2, (False, False)), (500, 2, (True, False)), (1, 500, (False, True)),
     (500, 500, (True, True))],
)  # fmt: skip
def test_a_webhook_has_the_doubts_if_there_is_room_beside_its_tables(tmp_path, receiver, rows, doubts, omitted):
    whole = result(page(table([["Taxi", "12.50"]] * rows), doubts=[doubt("It may be 72.50.", "t1", 0, 1)] * doubts))
    job = JobRow(
        id="job_1", owner="acme", state="done", name="claim.pdf", sha256="0" * 64, options={}, created_at=0,
        finished_at=1, base_url="", webhook_url=receiver.url,
    )  # fmt: skip
    with closing(open_store(ServiceSettings(data_dir=tmp_path))) as store, store.database.write() as session:
        session.add(job)
        session.flush()
        outbox.jobs_ended(session, ServiceSettings(webhook_max_kb=3), [job], whole)
        (body,) = (delivery.body for delivery in outbox.log_of(session, job))
    data = json.loads(body)["data"]
    assert (len(body) <= 3000, (data["tables_omitted"], data["doubts_omitted"])) == (True, omitted)
    assert data["doubts"] == ([] if data["doubts_omitted"] else whole.model_dump(mode="json")["doubts"])
