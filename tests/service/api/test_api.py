"""The routes, on an embedded service and on one at scale. They share a module so that they share the services."""

import hashlib
import io
import json
import re
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openpyxl
import pytest
from PIL import Image
from standardwebhooks import Webhook, WebhookVerificationError

import whiteout
from layout.exports.formats import EXPORTS
from layout.result import Result
from tests.support.documents import draw, five_tables, scan
from tests.support.inbox import mail
from tests.support.invoices import cii
from tests.support.pictures import illustrated, is_photo
from tests.support.programs import free_port, until
from tests.support.receipts import ROWS, locked, receipts
from tests.support.receiver import Receiver
from tests.support.running import KEYS, problem
from tests.support.simulated_qwen import SimulatedQwen
from tests.support.zips import zipped

pytestmark = pytest.mark.usefixtures("clerk")


def stored(service, request, job):
    """The names of a job's files."""
    if "storage_url" not in service.settings:
        return sorted(path.name for path in (service.folder / "api/files/jobs" / job["id"]).glob("*"))
    prefix = service.settings["storage_url"].rpartition("/")[2]
    return sorted(Path(key).name for key in request.getfixturevalue("seaweed").keys(f"{prefix}/jobs/{job['id']}/"))


def events(service, job, **headers):
    frames = service.get(f"/v1/jobs/{job['id']}/events", headers=headers).text.split("\n\n")
    fields = [dict(line.split(": ", 1) for line in frame.splitlines()) for frame in frames if "event: " in frame]
    return [(frame.get("id"), frame["event"], json.loads(frame["data"])) for frame in fields]


class TestJobs:
    def test_an_upload_ends_in_a_signed_webhook_with_its_tables(self, service, receiver):
        content, metadata = receipts(0, 1), {"claim": 4711, "note": "naïve \0 <b>"}
        fields = {"webhook_url": receiver.url, "metadata": json.dumps(metadata), "stitch": False}
        response = service.upload(content, "reçu.pdf", **fields)
        assert (response.status_code, response.headers["Location"]) == (202, f"/v1/jobs/{response.json()['id']}")
        hook = receiver.wait_for(response.json())
        event = Webhook(service.command("doctor", "--show-secret").stdout.strip()).verify(hook.body, hook.headers)
        job = service.now(response.json())
        assert (event["type"], event["data"]["job"], event["data"]["tables_omitted"]) == ("job.done", job, False)
        assert job["file"] == {"name": "reçu.pdf", "sha256": hashlib.sha256(content).hexdigest(), "page_count": 2}
        assert (job["state"], job["result_status"], job["metadata"]) == ("done", "clean", metadata)
        assert job["progress"] == {"pages_done": 2, "pages_total": 2}
        tables = service.get(event["data"]["result_url"]).json()["tables"]
        assert service.get(f"/v1/jobs/{job['id']}/tables/t2").json() == tables[1]
        assert [table["rows"] for table in tables if table.pop("cells")] == [ROWS, ROWS]
        assert event["data"]["tables"] == tables

    def test_the_result_is_the_command_lines(self, service):
        Path("receipt.pdf").write_bytes(receipts(0, 1, 2))
        response = service.upload(receipts(0, 1, 2), params={"wait": 60}, pages="1,3", max_retries=1, mode="MODEL")
        here = json.loads(service.command("parse", "receipt.pdf", "--pages", "1,3", "--max-retries", 1).stdout)
        there = service.result(response.json())
        for page in here["pages"] + there["pages"]:
            page["attempts"][0]["seconds"] = 0
        assert (response.status_code, there) == (200, here)

    def test_a_recovery_shows_in_the_events_the_images_and_the_metrics(self, service, clerk):
        layout = five_tables()
        clerk.other = SimulatedQwen(
            layout, lambda call, number, whole: "loop" * (number == 1 and len(clerk.calls) == 1)
        )
        names = ['whiteout_loops_total{trigger="long"}', "whiteout_wasted", 'whiteout_retries_total{strategy="mask"}']
        before = list(map(service.metric, names))
        job = service.job(scan(draw(layout)).tobytes())
        told = events(service, job)
        assert [kind for _, kind, _ in told] == ["running", "loop", "retry", "page", "end"]
        assert (told[-1][2]["result_status"], len(service.result(job)["tables"])) == ("recovered", 5)
        assert events(service, job, **{"Last-Event-ID": told[2][0]}) == told[3:]
        loop = service.result(job)["pages"][0]["attempts"][0]
        assert 80 < loop["loop"]["wasted_tokens"] < loop["output_tokens"]
        gained = [service.metric(name) - was for name, was in zip(names, before, strict=True)]
        assert gained == [1, loop["loop"]["wasted_tokens"], 1]
        path = f"/v1/jobs/{job['id']}/pages/1/image"
        for index, (_, call) in enumerate(clerk.calls):
            image = Image.open(io.BytesIO(service.get(path, params={"attempt": index}).content))
            assert image.tobytes() == call.image.tobytes()
        assert Image.open(io.BytesIO(service.get(path).content)).size == (1700, 2200)
        assert problem(service.get(path, params={"attempt": len(clerk.calls)})) == (404, "attempt_not_found")

    def test_an_unfinished_result_says_which_pages_it_lacks(self, service, clerk):
        clerk.held = {1}
        response = service.upload(receipts(0, 1), params={"wait": 0.3})
        job = response.json()
        until(lambda: service.now(job)["progress"]["pages_done"])
        assert (response.status_code, service.now(job)["state"]) == (202, "running")
        assert problem(service.get(f"/v1/jobs/{job['id']}/result")) == (409, "job_not_finished")
        result = Result(**service.result(job, unfinished=True))
        assert (result.status, result.pages[1].error.code, len(result.tables)) == ("partial", "not_read_yet", 1)

    def test_a_cancel_frees_the_model_and_a_retry_reads_only_the_rest(self, service, clerk, receiver):
        clerk.held = {1}
        job = service.job(receipts(0, 1), webhook_url=receiver.url)
        until(lambda: service.now(job)["progress"]["pages_done"] and 1 in clerk.numbers())
        assert service.post(f"/v1/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
        assert dict(clerk.calls)[1].ended.wait(20)
        assert receiver.wait_for(job).event["type"] == "job.cancelled"
        assert [page["status"] for page in service.result(job)["pages"]] == ["clean", "failed"]
        clerk.held = set()
        assert service.post(f"/v1/jobs/{job['id']}/retry").status_code == 202
        assert (service.ended(job)["result_status"], sorted(clerk.numbers())) == ("clean", [0, 1, 1])
        assert problem(service.post(f"/v1/jobs/{job['id']}/cancel")) == (409, "job_finished")
        assert problem(service.post(f"/v1/jobs/{job['id']}/retry")) == (409, "nothing_to_retry")

    def test_a_page_that_fell_back_is_read_by_the_model_on_a_retry(self, service, clerk):
        clerk.other = lambda call: "<p>Quux</p>"
        job = service.ended(service.job(receipts(0)))
        assert (job["result_status"], service.result(job)["pages"][0]["fallback"]["code"]) == (
            "recovered",
            "model_unmatched",
        )
        clerk.other = None
        service.post(f"/v1/jobs/{job['id']}/retry").raise_for_status()
        assert service.result(service.ended(job))["pages"][0]["fallback"] is None

    def test_a_page_that_alone_is_turned_away_ends_each_time_that_it_is_sent(self, service, clerk):
        clerk.refused = {1: 402}
        jobs = [service.ended(service.job(receipts(1), model_only=True)) for _ in range(2)]
        assert [job["state"] for job in jobs] == ["failed", "failed"]
        assert service.ended(service.job(receipts(0)))["result_status"] == "clean"

    def test_a_retry_takes_new_options_and_the_password_and_sends_a_new_webhook(
        self, service, clerk, receiver, request
    ):
        clerk.torn = {1}
        options = {"password": "sésame", "max_retries": 0, "model_only": True}
        job = service.job(locked(0, 1, password="sésame"), webhook_url=receiver.url, **options)
        assert service.ended(job)["review"]["needed"]
        assert job["id"] in [found["id"] for found in service.jobs(needs_review=True)]
        until(lambda: not any(name.startswith("half") for name in stored(service, request, job)))
        path = f"/v1/jobs/{job['id']}/retry"
        assert problem(service.post(path)) == (422, "password_needed")
        clerk.torn = set()
        service.post(path, json={"password": "sésame", "max_retries": 2}).raise_for_status()
        first, second = receiver.wait_for(job), receiver.wait_for(job, 2)
        assert [hook.event["data"]["job"]["result_status"] for hook in (first, second)] == ["partial", "clean"]
        assert first.headers["webhook-id"] != second.headers["webhook-id"]
        assert (sorted(clerk.numbers()), service.result(job)["engine"]["options"]["max_retries"]) == ([0, 1, 1], 2)
        assert service.get(f"/v1/jobs/{job['id']}/pages/1/image").headers["content-type"] == "image/png"
        on_disk = b"".join(path.read_bytes() for path in service.folder.rglob("*") if path.is_file())
        assert b"same" not in on_disk + second.body

    def test_the_result_a_table_and_a_batch_come_in_every_format(self, service):
        batch = service.ended(service.batch([("a.zip", zipped({'re"çu\r\nX: 1.pdf': receipts(0, 1)}))], stitch=False))
        path = f"/v1/jobs/{service.jobs(batch_id=batch['id'])[0]['id']}"
        result = Result(**service.get(f"{path}/result").json())
        packed = service.get(f"/v1/batches/{batch['id']}/result", params={"format": "CSV, markdown,html,jsonl"})
        archive = zipfile.ZipFile(io.BytesIO(packed.content))
        for name in ("csv", "md", "html", "jsonl"):
            response = service.get(f"{path}/result", params={"format": name.upper()})
            assert response.content == archive.read(f"re_çu__X_ 1.{name}") == EXPORTS[name].write(result)
            assert (response.headers["content-type"], response.headers["whiteout-status"]) == (
                EXPORTS[name].media_type,
                "clean",
            )
        one = service.get(f"{path}/tables/t2", params={"format": "xlsx"})
        assert [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(one.content))] == [
            [("Item", "Amount"), ("Zeppelin", 12.5)]
        ]
        assert one.headers["content-disposition"].endswith("filename*=UTF-8''re_%C3%A7u__X_%201.t2.xlsx")
        assert "Did you mean xlsx?" in service.get(f"{path}/result", params={"format": "xslx"}).json()["detail"]
        assert problem(service.get(f"{path}/tables/t3", params={"format": "csv"})) == (404, "table_not_found")

    def test_a_native_job_needs_no_model(self, service, clerk):
        clerk.refused = {"all": 500}
        result = service.result(service.ended(service.job(mode="native")))
        assert (result["engine"]["kind"], result["tables"][0]["rows"], clerk.calls) == ("native", ROWS, [])

    def test_a_delete_stops_the_job_and_erases_its_files(self, service, clerk, request):
        clerk.held = {0}
        job = service.job()
        until(lambda: clerk.calls)
        assert stored(service, request, job) == ["source"]
        assert service.delete(f"/v1/jobs/{job['id']}").status_code == 204
        assert clerk.calls[0][1].ended.wait(20)
        assert (stored(service, request, job), service.now(job)["code"]) == ([], "job_not_found")

    def test_one_idempotency_key_makes_one_job_even_at_once(self, service):
        key, content = {"Idempotency-Key": "order-1"}, receipts(7)
        with ThreadPoolExecutor(4) as threads:
            ids = {job["id"] for job in threads.map(lambda _: service.job(content, headers=key), range(4))}
        assert [job["id"] for job in service.jobs(sha256=hashlib.sha256(content).hexdigest())] == list(ids)
        assert problem(service.upload(receipts(8), headers=key)) == (409, "idempotency_conflict")
        assert problem(service.upload(content, headers=key, max_retries=1)) == (409, "idempotency_conflict")
        theirs = service.client("globex").post("/v1/jobs", files={"file": content}, headers=key).json()
        assert theirs["id"] not in ids
        until(
            lambda: not service.metric('whiteout_unfinished_jobs{state="running"}') and service.ended({"id": min(ids)})
        )

    def test_an_owner_sees_nothing_of_anothers(self, service, receiver):
        batch = service.ended(service.batch([("a.pdf", receipts())], webhook_url=receiver.url))
        job, other = service.jobs(batch_id=batch["id"])[0], service.client("globex")
        delivery = service.settled(job)
        ids = {
            "job_id": job["id"],
            "batch_id": batch["id"],
            "delivery_id": delivery["id"],
            "table_id": "t1",
            "number": 1,
            "index": 0,
            "picture": 1,
            "example_id": "exa_0",
        }
        for path, methods in service.get("/openapi.json").json()["paths"].items():
            for method in methods if path.startswith("/v1") else ():
                assert problem(httpx.request(method, service.url + path.format(**ids))) == (401, "key_needed")
                body = ({"text": "a"} if "elements" in path else {"header_rows": 1}) if method == "patch" else None
                assert "{" not in path or problem(other.request(method, path.format(**ids), json=body))[0] == 404
        assert other.get("/v1/jobs", params={"batch_id": batch["id"]}).json()["items"] == []
        assert problem(service.get("/v1/jobs", headers={"Authorization": "Bearer first"})) == (401, "key_wrong")

    def test_lists_come_in_pages_and_can_be_followed_by_time(self, service):
        batch = service.ended(service.batch([(f"{n}.pdf", receipts()) for n in range(5)]))
        params, pages = {"batch_id": batch["id"], "limit": 2, "state": "done"}, []
        while not pages or pages[-1]["next_cursor"]:
            cursor = {"cursor": pages[-1]["next_cursor"]} if pages else {}
            pages.append(service.get("/v1/jobs", params=params | cursor).json())
        names = [[job["file"]["name"] for job in page["items"]] for page in pages]
        assert names == [["4.pdf", "3.pdf"], ["2.pdf", "1.pdf"], ["0.pdf"]]
        times = sorted(job["finished_at"] for job in service.jobs(batch_id=batch["id"]))
        assert (
            sorted(job["finished_at"] for job in service.jobs(batch_id=batch["id"], finished_after=times[2]))
            == times[3:]
        )
        assert len(service.jobs(batch_id=batch["id"], state="DONE")) == 5
        assert "Did you mean cancelled?" in service.get("/v1/jobs", params={"state": "canceled"}).json()["detail"]
        assert "`state`" in service.get("/v1/jobs", params={"stat": "done"}).json()["detail"]

    def test_a_name_is_found_whatever_its_case_and_accents_and_no_sign_in_it_is_special(self, service):
        names = ["in/MÜLLER 100%.pdf", "Mu\u0308ller_1.pdf", "Muller-1 (a+b).pdf", "Straße Łódź 한.pdf", "STRASSE.pdf"]
        batch = service.batch([(name, b"") for name in names], metadata='{"title": "März.zip", "nul": "\\u0000"}')
        found = {"müller": [0, 1, 2], "muller": [0, 1, 2], "strasse": [3, 4], "straße": [3, 4], "lodz 한": [3]}
        found |= {"a" * 1024: [], "0%": [0], "r_1": [1], "%1": [], "1 (A+": [2], "r.1": [], "\\": [], "\0": []}
        for text, places in found.items():
            jobs = service.jobs(name=text, batch_id=batch["id"])
            assert [job["file"]["name"] for job in reversed(jobs)] == [names[at] for at in places], text
        assert [len(service.jobs(name="müller", in_batch=flag)) for flag in (True, False)] == [3, 0]
        for text, batches in {"MARZ": [batch["id"]], "april": []}.items():
            assert [
                found["id"] for found in service.get("/v1/batches", params={"name": text}).json()["items"]
            ] == batches

    def test_batches_are_listed_in_pages_for_their_owner_alone(self, service):
        sound = service.ended(service.batch([("a.pdf", receipts())], mode="native"))
        broken = service.ended(service.batch([("b.pdf", b""), ("c.pdf", b"")]))
        assert [(each["first_file"], each["needs_review"]) for each in (sound, broken)] == [("a.pdf", 0), ("b.pdf", 2)]

        def newest(**params):
            return service.get("/v1/batches", params={"limit": 1, **params}).json()

        assert newest()["items"] == newest(needs_review=True)["items"] == [broken]
        assert newest(cursor=newest()["next_cursor"])["items"] == newest(needs_review=False)["items"] == [sound]
        with service.client("globex") as other:
            assert broken["id"] not in other.get("/v1/batches").text

    @pytest.mark.parametrize(
        ("content", "fields", "refusal", "says"),
        [
            (b"Dear Sir", {}, (415, "unsupported_type"), "not a PDF"),
            (zipped({"a.pdf": receipts()}), {}, (415, "unsupported_type"), "not a PDF"),
            (b"", {}, (415, "file_empty"), "empty"),
            (b"%PDF-1.7 and no more", {}, (422, "file_broken"), "damaged"),
            (b"%PDF-" + bytes(3 << 20), {}, (413, "too_large"), "WHITEOUT_MAX_UPLOAD_MB"),
            (locked(password="a"), {"password": "b"}, (422, "password_wrong"), "password"),
            (None, {"pages": "4"}, (422, "page_out_of_range"), "`pages`"),
            (None, {"pages": "x"}, (422, "bad_option"), "`pages`"),
            (None, {"max_retries": 4}, (422, "bad_option"), "`max_retries`"),
            (None, {"max_retrys": 1}, (422, "bad_option"), "Did you mean `max_retries`"),
            (None, {"mode": "Nativ"}, (422, "bad_option"), "Did you mean native?"),
            (None, {"metadata": "{"}, (422, "bad_option"), "`metadata`"),
            (None, {"metadata": "[1e999]"}, (422, "bad_option"), "`metadata`"),
            (None, {"metadata": '"\\ud800"'}, (422, "bad_option"), "`metadata`"),
            (None, {"webhook_url": "ftp://127.0.0.1/"}, (422, "bad_webhook_url"), "http"),
            (None, {"webhook_url": "http://127.0.0.2/"}, (422, "webhook_not_allowed"), "WHITEOUT_WEBHOOK_ALLOW"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_refusal_names_its_cause_and_makes_no_job(self, service, content, fields, refusal, says):
        newest = service.jobs(limit=1)
        response = service.upload(content, **fields)
        assert (problem(response), says in response.json()["detail"]) == (refusal, True)
        assert [job["id"] for job in service.jobs(limit=1)] == [job["id"] for job in newest]

    def test_a_body_of_unstated_length_is_counted(self, service):
        head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
        headers = {"Content-Type": "multipart/form-data; boundary=x"}
        response = service.post("/v1/jobs", content=iter([head, *[bytes(1 << 19)] * 6]), headers=headers)
        assert problem(response) == (413, "too_large")

    def test_the_log_is_json_with_ids_and_none_of_the_document(self, service):
        job = service.ended(service.job(name="Zeppelin.pdf"))
        until(lambda: len([line for line in service.log_lines if line.get("job_id") == job["id"]]) == 3)
        assert "Zeppelin" not in service.log


class TestBatches:
    def test_a_mail_gives_a_job_for_each_attachment_and_an_e_invoice_is_drawn_once(self, service, request):
        fields, alone = {"mode": "native", "schema": "invoice"}, bytes(mail({"b.xml": cii()}))
        batch = service.ended(service.batch([("m.eml", bytes(mail({"a.xml": cii(), "in.eml": mail()})))], **fields))
        nested, attached = service.jobs(batch_id=batch["id"])
        assert (nested["error"]["code"], attached["file"]["name"]) == ("nested_mail", "a.xml")
        single = service.ended(service.job(alone, name="n.eml", **fields))
        service.post(f"/v1/jobs/{single['id']}/retry", json={"min_confidence": 0.9}).raise_for_status()
        for job, content in ((attached, cii()), (service.ended(single), alone)):
            result = service.result(job)
            assert result["file"]["sha256"] == hashlib.sha256(content).hexdigest()
            assert (result["extraction"]["status"], result["extraction"]["data"]["total"]) == ("complete", 119)
            assert Image.open(io.BytesIO(service.get(f"/v1/jobs/{job['id']}/pages/1/image").content)).width > 1000
            assert {"source", "converted"} < set(stored(service, request, job))

    def test_a_refused_file_is_a_failed_job_and_stops_no_other(self, service, receiver):
        inside = {"../up/a.pdf": receipts(1), "b\\é.pdf": receipts(2), "__MACOSX/._a.pdf": b"x", "b/": b""}
        visio = zipped({"[Content_Types].xml": b"", "visio/document.xml": b""})
        files = [("a.pdf", receipts()), ("a.pdf", receipts(3)), ("c.vsdx", visio), ("all.zip", zipped(inside))]
        batch = service.batch([*files, ("d.pdf", locked(password="x"))], webhook_url=receiver.url, metadata=str(7**77))
        last = receiver.wait_for(batch).event
        assert (last["type"], last["data"]["batch"]) == ("batch.done", service.now(batch))
        assert last["data"]["batch"]["counts"] == {"queued": 0, "running": 0, "done": 4, "failed": 2, "cancelled": 0}
        assert sorted(hook.event["type"] for hook in receiver.hooks[:-1]) == ["job.done"] * 4 + ["job.failed"] * 2
        failed = service.jobs(batch_id=batch["id"], state="failed")
        assert [(job["error"]["code"], job["metadata"]) for job in failed] == [
            ("password_needed", 7**77),
            ("unsupported_type", 7**77),
        ]
        archive = zipfile.ZipFile(io.BytesIO(service.get(last["data"]["result_url"]).content))
        assert archive.namelist() == [
            "a.pdf.json",
            "a.pdf-2.json",
            "c.error.txt",
            "up/a.json",
            "b/é.json",
            "d.error.txt",
        ]
        assert json.loads(archive.read("b/é.json"))["tables"][0]["rows"] == ROWS

        service.post(f"/v1/jobs/{failed[0]['id']}/retry", data={"password": "x"}).raise_for_status()
        assert receiver.wait_for(batch, 2).event["data"]["batch"]["counts"]["done"] == 5

    def test_a_retry_reads_again_only_the_jobs_that_can_gain(self, service, clerk, receiver):
        clerk.torn = {1}
        files = [("whole.pdf", receipts(0)), ("torn.pdf", receipts(1)), ("locked.pdf", locked(2, password="open"))]
        options = {"model_only": True, "max_retries": 0, "webhook_url": receiver.url}
        batch = service.batch([*files, ("broken.pdf", b"%PDF-1.7")], **options)
        assert service.ended(batch)["counts"]["failed"] == 2
        receiver.wait_for(batch)
        clerk.reset()
        retried = service.post(f"/v1/batches/{batch['id']}/retry", json={"password": "open"})
        assert (retried.status_code, retried.json()["finished_at"]) == (202, None)
        assert receiver.wait_for(batch, 2).event["data"]["batch"]["counts"]["done"] == 3
        ends = {job["file"]["name"]: len(service.deliveries(job)) for job in service.jobs(batch_id=batch["id"])}
        assert ends == {"whole.pdf": 1, "torn.pdf": 2, "locked.pdf": 2, "broken.pdf": 1}
        whole = service.ended(service.batch(files[:1]))
        assert problem(service.post(f"/v1/batches/{whole['id']}/retry")) == (409, "nothing_to_retry")

    def test_its_zip_names_a_file_that_was_deleted_and_its_sheet_leaves_it_out(self, service):
        batch = service.ended(service.batch([("a.pdf", receipts(0)), ("b.pdf", receipts(1))]))
        service.delete(f"/v1/jobs/{service.jobs(batch_id=batch['id'])[-1]['id']}")
        archive = zipfile.ZipFile(io.BytesIO(service.get(f"/v1/batches/{batch['id']}/result").content))
        assert archive.namelist() == ["a.error.txt", "b.json"]
        assert b"deleted" in archive.read("a.error.txt")
        book = openpyxl.load_workbook(io.BytesIO(service.get(f"/v1/batches/{batch['id']}/sheet").content))
        assert [row[:2] for row in book["Documents"].values][1:] == [("b.pdf", "clean")]
        assert list(book["Lines"].values) == [("File", "Table", "Item", "Amount"), ("b.pdf", "t1", "Zeppelin", 12.5)]

    def test_its_jobs_that_need_no_look_are_approved_at_once_each_with_its_webhook(self, service, clerk, receiver):
        clerk.torn = {1}
        files = [("whole.pdf", receipts(0)), ("torn.pdf", receipts(1)), ("broken.pdf", b"%PDF-1.7")]
        batch = service.ended(service.batch(files, model_only=True, max_retries=0, webhook_url=receiver.url))
        with whiteout.Client(service.url, api_key=KEYS["acme"]) as client:
            states = batch, client.approve_batch(batch["id"]), client.approve_batch(batch["id"])
        counts = [(state["approved"], state["waiting"], state["approvable"]) for state in states]
        assert counts == [(0, 2, 1), (1, 1, 0), (1, 1, 0)]
        sent = [[hook["type"] for hook in service.deliveries(job)] for job in service.jobs(batch_id=batch["id"])]
        assert sent == [["job.failed"], ["job.done"], ["job.done", "job.approved"]]

    def test_a_damaged_entry_fails_alone(self, service):
        content = zipped({"good.pdf": receipts(), "bad.pdf": b"%PDF-intact"}).replace(b"intact", b"broken")
        batch = service.ended(service.batch([("two.zip", content)]))
        found = [(job["state"], job["error"] and job["error"]["code"]) for job in service.jobs(batch_id=batch["id"])]
        assert found == [("failed", "file_broken"), ("done", None)]

    def test_a_zip_that_unpacks_too_far_is_refused(self, service):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("big.pdf", bytes(17 << 20))
        assert problem(service.post("/v1/batches", files={"files": packed.getvalue()})) == (413, "too_large")

    def test_a_lone_job_passes_a_long_batch_which_can_be_cancelled_and_deleted(self, service, clerk):
        clerk.held = {0}
        batch = service.batch([(f"{n}.pdf", receipts(*[0] * 50)) for n in range(4)])
        until(lambda: len(clerk.calls) == 4 and service.metric('whiteout_queue_length{lane="pages"}') == 195)
        assert service.metric('whiteout_queue_age_seconds{lane="pages"}') > 0
        job = service.job(receipts(1))
        clerk.held = set()
        until(lambda: 1 in clerk.numbers())
        clerk.held = {0}
        assert (service.ended(job)["state"], clerk.numbers().index(1) < 14) == ("done", True)
        path = f"/v1/batches/{batch['id']}"
        assert problem(service.get(f"{path}/result")) == (409, "batch_not_finished")
        cancelled = service.post(f"{path}/cancel").json()
        assert (cancelled["state"], cancelled["counts"]["cancelled"]) == ("cancelled", 4)
        until(lambda: all(call.ended.is_set() for _, call in clerk.calls))
        assert service.delete(path).status_code == 204
        assert (service.jobs(batch_id=batch["id"]), service.now(batch)["code"]) == ([], "batch_not_found")


class TestClient:
    def test_it_parses_and_its_webhooks_can_be_verified(self, service, receiver):
        told = []
        with whiteout.Client(service.url, api_key=KEYS["acme"]) as client:
            result = client.parse(receipts(), progress=told.append, webhook_url=receiver.url, metadata={"n": 1})
            assert (result.tables[0].to_pandas()["Amount"].tolist(), told) == ([12.5], [(1, 1)])
            hook = until(lambda: receiver.hooks)[0]
            assert client.verify_webhook(hook.body, hook.headers)["data"]["job"]["metadata"] == {"n": 1}
            with pytest.raises(whiteout.WhiteoutError, match="cannot be verified"):
                client.verify_webhook(hook.body + b" ", hook.headers)

    def test_the_pictures_that_markdown_refers_to_can_be_had_until_the_job_is_deleted(self, service):
        batch = service.ended(service.batch([("a b.pdf", illustrated())], mode="native"))
        (job,) = service.jobs(batch_id=batch["id"])
        markdown = service.get(f"/v1/jobs/{job['id']}/result", params={"format": "md"}).text
        link, _ = re.findall(r"!\[\]\((.*)\)", markdown)
        assert is_photo(png := service.get(link).content)
        assert (httpx.get(link).status_code, problem(service.get(f"{link}7"))) == (401, (404, "picture_not_found"))
        zipped_result = service.get(f"/v1/batches/{batch['id']}/result", params={"format": "md"}).content
        with (
            whiteout.Client(service.url, api_key=KEYS["acme"]) as client,
            zipfile.ZipFile(io.BytesIO(zipped_result)) as archive,
        ):
            client.save_markdown(job["id"], "saved/a b.md")
            saved = {path.name: path.read_bytes() for path in Path("saved").iterdir()}
            assert saved == {name: archive.read(name) for name in archive.namelist()}
            assert saved["a b.p1-1.picture.png"] == png
            client.delete(job["id"])
        assert problem(service.get(link)) == (404, "job_not_found")

    def test_a_refusal_is_raised_for_a_file_and_listed_for_a_batch(self, service):
        Path("locked.pdf").write_bytes(locked(0, password="a"))
        with whiteout.Client(service.url, api_key=KEYS["acme"]) as client:
            with pytest.raises(whiteout.WhiteoutError) as refusal:
                client.parse("locked.pdf")
            (_, result), (name, error) = client.parse_batch([receipts(), "locked.pdf"])
        assert (refusal.value.code, name, error.code) == ("password_needed", "locked.pdf", "password_needed")
        assert result.tables[0].rows == ROWS


class TestWebhooks:
    def test_each_owner_has_a_secret_that_verifies_only_their_own(self, service, receiver):
        own, other = (service.client(owner).get("/v1/webhook-secret").json()["secret"] for owner in ("acme", "globex"))
        hook = receiver.wait_for(service.job(webhook_url=receiver.url))
        assert Webhook(own).verify(hook.body, hook.headers)["type"] == "job.done"
        with pytest.raises(WebhookVerificationError):
            Webhook(other).verify(hook.body, hook.headers)

    def test_a_receiver_that_answers_500_gets_the_same_message_again(self, service, receiver):
        receiver.answer = lambda hook: 500 if len(receiver.hooks) < 3 else 200
        delivery = service.settled(service.job(webhook_url=receiver.url))
        assert (delivery["state"], [one["status_code"] for one in delivery["attempts"]]) == (
            "delivered",
            [500, 500, 200],
        )
        assert len({hook.body for hook in receiver.hooks}) == 1
        assert {hook.headers["webhook-id"] for hook in receiver.hooks} == {delivery["id"]}

    def test_a_receiver_that_is_down_fails_visibly_and_can_be_sent_to_again(self, service):
        port = free_port()
        job = service.job(webhook_url=f"http://127.0.0.1:{port}/")
        delivery = service.settled(job)
        assert (delivery["state"], [one["error"]["code"] for one in delivery["attempts"]]) == (
            "failed",
            ["unreachable"] * 4,
        )
        assert service.metric('whiteout_deliveries{state="failed"}') >= 1
        receiver = Receiver(port)
        assert service.post(f"/v1/deliveries/{delivery['id']}/retry").status_code == 202
        assert (service.settled(job)["state"], receiver.hooks[0].headers["webhook-id"]) == ("delivered", delivery["id"])
        receiver.close()

    @pytest.mark.parametrize(("status", "tries"), [(307, 4), (410, 1)])
    def test_a_redirect_is_not_followed_and_gone_is_final(self, service, receiver, status, tries):
        receiver.answer = lambda hook: (status, {"Location": f"{receiver.url}/moved"})
        assert service.settled(service.job(webhook_url=receiver.url))["state"] == "failed"
        assert [hook.path for hook in receiver.hooks] == ["/hook"] * tries

    def test_a_receiver_that_drips_is_cut_off_and_holds_up_no_other(self, service, receiver):
        def drip(hook):
            yield b"HTTP/1.1 200 OK\r\nX-Slow: "
            while True:
                time.sleep(0.1)
                yield b"z"

        slow = Receiver()
        slow.answer = drip
        batch = service.ended(service.batch([("a.txt", b"a")] * 80, webhook_url=slow.url))
        elsewhere = receiver.url.replace("127.0.0.1", "localhost")  # the cap is for a host, whatever the port
        assert service.settled(service.job(webhook_url=elsewhere))["state"] == "delivered"
        assert len({hook.about for hook in slow.hooks}) < 80
        first = {"id": slow.hooks[0].about}
        assert until(lambda: service.deliveries(first)[0]["attempts"])[0]["error"]["code"] == "timeout"
        service.delete(f"/v1/batches/{batch['id']}")
        slow.close()
