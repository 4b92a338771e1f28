"""What the drills share. Each ends with no job lost, one result for each, and every webhook delivered."""

import psutil

from tests.support.programs import until
from tests.support.receipts import ROWS, receipts


def in_mid_page(service, clerk, receiver):
    """A job whose first page is stored, and whose second is with the model."""
    clerk.held = {1}
    job = service.job(receipts(0, 1), webhook_url=receiver.url)
    until(lambda: 1 in clerk.numbers() and service.now(job)["progress"]["pages_done"])
    return job


def assert_whole(service, receiver, job, pages=2):
    assert service.ended(job)["progress"] == {"pages_done": pages, "pages_total": pages}
    assert [table["rows"] for table in service.result(job)["tables"]] == [ROWS[:1] + ROWS[1:] * pages]  # stitched
    delivery = service.settled(job)
    assert (delivery["state"], len(service.deliveries(job))) == ("delivered", 1)
    assert {hook.headers["webhook-id"] for hook in receiver.about(job)} == {delivery["id"]}


def kill(process):
    """It alone, as kill -9 does. What it started must end by itself."""
    children = process.children(recursive=True)
    process.kill()
    process.wait()
    until(lambda: not any(map(is_running, children)), 20)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
