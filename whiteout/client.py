"""A running service, from Python."""

import json
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import IO, Any, Self, Unpack
from urllib.parse import quote

import httpx
from standardwebhooks import Webhook, WebhookVerificationError

from layout.errors import BadOption, Conflict, RefusedFile, WhiteoutError
from layout.result import Element
from whiteout.connection import Connection
from whiteout.options import ADDRESSES, UNNAMED, OnProgress, Options, Progress, Source, as_sent, path_of
from whiteout.results import Result, Table

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0  # seconds between two looks at a job
REMEMBERED_JOBS = 10_000
Json = dict[str, Any]


class JobOptions(Options, total=False):
    webhook_url: str | None
    metadata: Any


class Client:
    """Jobs and batches are the API's own JSON. Each method raises `WhiteoutError` with the API's code and detail."""

    def __init__(self, url: str = "http://localhost:8000", api_key: str | None = None) -> None:
        self._connection = Connection(url, api_key)
        self._seen: OrderedDict[str, str] = OrderedDict()  # the ETag of each result that the caller was given

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def parse(
        self,
        source: Source,
        *,
        name: str | None = None,
        progress: OnProgress | None = None,
        timeout: float | None = None,
        **options: Unpack[JobOptions],
    ) -> Result:
        """Upload a path or bytes, or have the service fetch an address; wait; and give the result."""
        job = self.submit(source, name=name, **options)
        return self.result(self.wait(job["id"], progress=progress, timeout=timeout)["id"])

    def parse_batch(
        self, sources: Iterable[Source], *, timeout: float | None = None, **options: Unpack[JobOptions]
    ) -> list[tuple[str, Result | WhiteoutError]]:
        """Each file's name, with its result or the reason why it has none. A zip gives each of its files."""
        batch = self.wait_for_batch(self.submit_batch(sources, **options)["id"], timeout=timeout)
        found: list[tuple[str, Result | WhiteoutError]] = []
        for job in self.jobs(batch_id=batch["id"])[::-1]:
            try:
                found.append((job["file"]["name"], self.result(job["id"])))
            except (RefusedFile, Conflict) as error:
                found.append((job["file"]["name"], error))
        return found

    def submit(self, source: Source, *, name: str | None = None, **options: Unpack[JobOptions]) -> Json:
        """Gives the job at once."""
        return self._send("/v1/jobs", "file", [source], name, options)

    def submit_batch(self, sources: Iterable[Source], **options: Unpack[JobOptions]) -> Json:
        if isinstance(sources, str | bytes):
            raise BadOption("bad_option", "A batch is a list of documents.")
        return self._send("/v1/batches", "files", sources, None, options)

    def job(self, job_id: str) -> Json:
        return self._get(_job_path(job_id))

    def batch(self, batch_id: str) -> Json:
        return self._get(f"/v1/batches/{quote(batch_id, safe='')}")

    def jobs(self, **filters: str) -> list[Json]:
        """The newest first. The filters are those of `GET /v1/jobs`."""
        return list(self._connection.jobs(**filters))

    def wait(self, job_id: str, *, progress: OnProgress | None = None, timeout: float | None = None) -> Json:
        """Gives the job once it has ended. After `timeout` seconds it raises, and the job goes on."""
        told = Progress(0, 0)

        def look() -> Json:
            nonlocal told
            job = self.job(job_id)
            if progress and (now := Progress(**job["progress"])).pages_done > told.pages_done:
                progress(told := now)
            return job

        return _ended(look, timeout)

    def wait_for_batch(self, batch_id: str, *, timeout: float | None = None) -> Json:
        return _ended(lambda: self.batch(batch_id), timeout)

    def result(self, job_id: str) -> Result:
        """For a file that was refused, it raises that refusal."""
        try:
            response = self._connection.call("GET", _job_path(job_id, "/result"))
        except Conflict as conflict:
            if conflict.code == "no_result" and (error := self.job(job_id)["error"]):
                raise RefusedFile(error["code"], error["detail"]) from None
            raise
        self._remember(job_id, response)
        return Result.model_validate_json(response.content)

    def correct_table(
        self,
        job_id: str,
        table_id: str,
        cells: Mapping[tuple[int, int], str] | None = None,
        *,
        header_rows: int | None = None,
        revision: int | None = None,
    ) -> Table:
        """Sets cells' texts, by row and column, or the number of header rows. `revision` is as for `approve`."""
        texts = [{"row": row, "col": col, "text": text} for (row, col), text in (cells or {}).items()]
        route, body = f"/tables/{quote(table_id, safe='')}", {"cells": texts, "header_rows": header_rows}
        return Table.model_validate_json(self._change("PATCH", job_id, route, revision, json=body).content)

    def correct_element(self, job_id: str, page: int, index: int, text: str, *, revision: int | None = None) -> Element:
        """Sets the text of one of a page's `elements`. `revision` is as for `approve`."""
        response = self._change("PATCH", job_id, f"/pages/{page:d}/elements/{index:d}", revision, json={"text": text})
        return Element.model_validate_json(response.content)

    def approve(self, job_id: str, *, revision: int | None = None) -> Json:
        """Approves the result that this client last read or corrected, or else the one with this `revision`.

        Raises `stale_revision` if the job has changed since.
        """
        return dict(self._change("POST", job_id, "/approve", revision).json())

    def retry(
        self,
        job_id: str,
        *,
        discard_corrections: bool = False,
        revision: int | None = None,
        **options: Unpack[JobOptions],
    ) -> Json:
        """Has the job's unread pages read again, and returns the job at once. `revision` is as for `approve`."""
        if revision is None and job_id not in self._seen:  # a job that was refused has no result to read
            revision = self.job(job_id)["revision"]
        request = {"params": {"discard_corrections": discard_corrections}, "data": _form(options)}
        return dict(self._change("POST", job_id, "/retry", revision, **request).json())

    def cancel(self, job_id: str) -> Json:
        """Stops the job, which keeps the pages that were read."""
        return dict(self._connection.call("POST", _job_path(job_id, "/cancel")).json())

    def delete(self, job_id: str) -> None:
        """Erases the job with its files."""
        self._connection.call("DELETE", _job_path(job_id))

    def webhook_secret(self) -> str:
        return str(self._get("/v1/webhook-secret")["secret"])

    def verify_webhook(self, body: bytes | str, headers: Mapping[str, str]) -> Json:
        """As the function of that name, with this owner's secret, which it asks the service for."""
        return verify_webhook(body, headers, self.webhook_secret())

    def _get(self, path: str) -> Json:
        return dict(self._connection.call("GET", path).json())

    def _change(self, method: str, job_id: str, route: str, revision: int | None, **request: Any) -> httpx.Response:
        if not (seen := self._seen.get(job_id) if revision is None else f'"{revision}"'):
            raise BadOption("revision_needed", "Read the job's result first, or give the `revision` that you saw.")
        response = self._connection.call(method, _job_path(job_id, route), headers={"If-Match": seen}, **request)
        self._remember(job_id, response)
        return response

    def _remember(self, job_id: str, response: httpx.Response) -> None:
        self._seen.pop(job_id, None)
        if "ETag" in response.headers:
            self._seen[job_id] = response.headers["ETag"]
        if len(self._seen) > REMEMBERED_JOBS:
            self._seen.popitem(last=False)

    def _send(
        self, path: str, field: str, sources: Iterable[Source], name: str | None, options: Mapping[str, Any]
    ) -> Json:
        """With a key of its own, so that sending it again after a broken connection makes no second job."""
        form = _form(options)
        with ExitStack() as stack:
            files: list[tuple[str, tuple[str, bytes | IO[bytes]]]] = []
            for source in sources:
                if isinstance(source, str) and source.lower().startswith(ADDRESSES):
                    form["file_url"] = [*form.get("file_url", ()), source]
                elif isinstance(source, bytes):
                    files.append((field, (name or UNNAMED, source)))
                else:
                    files.append((field, (name or path_of(source).name, stack.enter_context(_opened(source)))))
            headers = {"Idempotency-Key": secrets.token_hex(16)}
            return dict(self._connection.call("POST", path, data=form, files=files, headers=headers).json())


def verify_webhook(body: bytes | str, headers: Mapping[str, str], secret: str) -> Json:
    """Gives the event. `body` is the request's, as it came. Raises `bad_signature` for a forged or an old one."""
    try:
        return dict(Webhook(secret).verify(body, dict(headers)))
    except (WebhookVerificationError, ValueError) as error:
        raise WhiteoutError("bad_signature", f"The webhook cannot be verified: {error}.") from None


def _job_path(job_id: str, route: str = "") -> str:
    return f"/v1/jobs/{quote(job_id, safe='')}{route}"


def _form(options: Mapping[str, Any]) -> Json:
    metadata = options.get("metadata")
    return as_sent({**options, "metadata": None if metadata is None else json.dumps(metadata)})


def _opened(source: Source) -> IO[bytes]:
    try:
        return path_of(source).open("rb")
    except FileNotFoundError:
        raise RefusedFile("file_not_found", f"There is no file {source!s}.") from None
    except OSError as error:
        raise RefusedFile("file_unreadable", f"Cannot read {source!s}: {error.strerror}.") from None


def _ended(look: Callable[[], Json], timeout: float | None) -> Json:
    start, pause = time.monotonic(), FIRST_PAUSE
    while not (found := look())["finished_at"]:
        if timeout is not None and time.monotonic() - start > timeout:
            raise WhiteoutError("timeout", f"{found['id']} is still {found['state']} after {timeout:g} s.")
        time.sleep(pause)
        pause = min(LONGEST_PAUSE, 1.5 * pause)
    return found
