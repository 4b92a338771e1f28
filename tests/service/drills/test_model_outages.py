"""The model server is away, sick or frozen in mid-work."""

from tests.support.drills import assert_whole
from tests.support.model_server import ModelServer, Raw
from tests.support.programs import free_port, until
from tests.support.receipts import FIRST, receipts


def test_jobs_wait_while_the_model_is_away_or_dead(start, clerk, receiver):
    port = free_port()
    service = start(ready=False, vlm_url=f"http://127.0.0.1:{port}/v1")
    first = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_unreachable")
    assert service.now(first)["state"] == "queued"
    server = ModelServer(clerk, port=port)
    assert_whole(service, receiver, first)

    clerk.refused = {"all": 500}  # it still lists its model
    second = service.job(receipts(2, 3), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_error")
    assert service.now(second)["progress"]["pages_done"] == 0
    clerk.refused = {}
    assert_whole(service, receiver, second)

    clerk.refused = {"all": 402}
    third = service.job(receipts(4, 4), webhook_url=receiver.url)
    assert until(lambda: service.now(third)["waiting"])["code"] == "model_unpaid"
    assert service.get("/readyz").json()["parts"]["model"] == "model_unpaid"
    assert service.metric('whiteout_model_problems{code="model_unpaid"}') == 1
    assert [bool(job["waiting"]) for job in service.jobs()] == [True, False, False]
    clerk.refused = {}
    assert_whole(service, receiver, third)
    server.stop()


def test_a_sick_server_shows_in_the_metrics_while_the_other_reads(start, model, serve, receiver):
    def nonsense(call):
        raise Raw(b"<html>")

    service = start(vlm_url=f"{serve(nonsense).url},{model.url}")

    def is_out():
        assert_whole(service, receiver, service.job(receipts(0, 1), webhook_url=receiver.url))
        return service.metric("whiteout_model_servers_out")

    assert (until(is_out, 90), service.get("/readyz").status_code) == (1, 200)


def test_jobs_wait_while_the_model_is_frozen(start, clerk, receiver):
    service = start(page_seconds=2)
    clerk.held = set(range(-FIRST, 2))  # whatever it is asked
    job = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: service.get("/readyz").json()["parts"]["model"] == "model_error")
    clerk.held = set()
    assert_whole(service, receiver, job)


def test_a_page_that_a_healthy_server_always_fails_does_not_wait_for_ever(start, clerk):
    service, clerk.refused = start(), {1: 500}
    job = service.ended(service.job(receipts(0, 1)), 120)
    assert [page["error"] and page["error"]["code"] for page in service.result(job)["pages"]] == [None, "model_error"]
