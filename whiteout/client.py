"""The Python client for a running service."""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Self, Unpack
from urllib.parse import quote

from standardwebhooks import Webhook, WebhookVerificationError

from layout.errors import BadOption, Conflict, RefusedFile, WhiteoutError
from layout.exports.pictures import list_pictures
from whiteout.options import (
    DEFAULT_FILE_NAME,
    URL_SCHEMES,
    OnProgress,
    Options,
    Progress,
    Source,
    path_of,
    serialise_options,
)
from whiteout.results import Result, write_markdown
from whiteout.review import Json, ReviewClient, job_path

MIN_POLL_SECONDS, MAX_POLL_SECONDS = 0.1, 2.0  # between two requests for a job's state


class JobOptions(Options, total=False):
    webhook_url: str | None
    metadata: Any


class Client(ReviewClient):
    """A client of the HTTP API.

    Jobs and batches are the API's own JSON. Each method raises `WhiteoutError` with the API's code and detail.
    """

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
        """Uploads a path or bytes, or has the service fetch an address, and returns the result when it is ready."""
        job = self.submit(source, name=name, **options)
        return self.result(self.wait(job["id"], progress=progress, timeout=timeout)["id"])

    def parse_batch(
        self, sources: Iterable[Source], *, timeout: float | None = None, **options: Unpack[JobOptions]
    ) -> list[tuple[str, Result | WhiteoutError]]:
        """Returns each file's name, with its result or the reason why it has none. A zip counts as its files."""
        batch = self.wait_for_batch(self.submit_batch(sources, **options)["id"], timeout=timeout)
        outcomes: list[tuple[str, Result | WhiteoutError]] = []
        for job in self.jobs(batch_id=batch["id"])[::-1]:
            try:
                outcomes.append((job["file"]["name"], self.result(job["id"])))
            except (RefusedFile, Conflict) as error:
                outcomes.append((job["file"]["name"], error))
        return outcomes

    def submit(self, source: Source, *, name: str | None = None, **options: Unpack[JobOptions]) -> Json:
        """Submits a document, and returns its job without waiting."""
        return self._upload("/v1/jobs", "file", [source], name, options)

    def submit_batch(self, sources: Iterable[Source], **options: Unpack[JobOptions]) -> Json:
        """Submits several documents, and returns their batch without waiting."""
        if isinstance(sources, str | bytes):
            raise BadOption("bad_option", "A batch is a list of documents.")
        return self._upload("/v1/batches", "files", sources, None, options)

    def job(self, job_id: str) -> Json:
        return self._get(job_path(job_id))

    def batch(self, batch_id: str) -> Json:
        return self._get(f"/v1/batches/{quote(batch_id, safe='')}")

    def jobs(self, **filters: str) -> list[Json]:
        """Returns the jobs, newest first. The filters are those of `GET /v1/jobs`."""
        return list(self._connection.jobs(**filters))

    def wait(self, job_id: str, *, progress: OnProgress | None = None, timeout: float | None = None) -> Json:
        """Returns the job once it has ended. After `timeout` seconds it raises, and the job goes on."""
        reported = Progress(0, 0)

        def fetch() -> Json:
            nonlocal reported
            job = self.job(job_id)
            if progress and (now := Progress(**job["progress"])).pages_done > reported.pages_done:
                progress(reported := now)
            return job

        return _poll_until_finished(fetch, timeout)

    def approve_batch(self, batch_id: str) -> Json:
        """Approves each of a batch's jobs that needs no look, and returns the batch."""
        return dict(self._connection.call("POST", f"/v1/batches/{quote(batch_id, safe='')}/approve").json())

    def wait_for_batch(self, batch_id: str, *, timeout: float | None = None) -> Json:
        return _poll_until_finished(lambda: self.batch(batch_id), timeout)

    def result(self, job_id: str, *, revision: int | None = None) -> Result:
        """Returns a job's result, or that of an earlier `revision`. For a file that was refused, it raises that."""
        params = {} if revision is None else {"revision": revision}
        try:
            response = self._connection.call("GET", job_path(job_id, "/result"), params=params)
        except Conflict as conflict:
            if conflict.code == "no_result" and (error := self.job(job_id)["error"]):
                raise RefusedFile(error["code"], error["detail"]) from None
            raise
        if revision is None:
            self._keep_etag(job_id, response)
        return Result.model_validate_json(response.content)

    def export(self, job_id: str, format: str) -> bytes:
        """Returns a job's result in one format, such as `data` or `ofx`."""
        return self._connection.call("GET", job_path(job_id, "/result"), params={"format": format}).content

    def export_batch(self, batch_id: str, format: str) -> bytes:
        """Returns a batch's one workbook for `sheet`, and for other formats, with commas, a zip of each file's."""
        route, params = ("sheet", {}) if format == "sheet" else ("result", {"format": format})
        return self._connection.call("GET", f"/v1/batches/{quote(batch_id, safe='')}/{route}", params=params).content

    def picture(self, job_id: str, page: int, number: int) -> bytes:
        """Returns a PNG of one of a page's pictures, which are counted from 1."""
        return self._connection.call("GET", job_path(job_id, f"/pages/{page:d}/pictures/{number:d}")).content

    def save_markdown(self, job_id: str, path: str | os.PathLike[str], *, furniture: bool = True) -> None:
        """Writes a job's Markdown to `path`, and beside it the pictures that it shows."""
        result = self.result(job_id)
        pngs = {picture: self.picture(job_id, picture.page, picture.number) for picture in list_pictures(result.pages)}
        write_markdown(result, Path(path), pngs, furniture)

    def retry(
        self,
        job_id: str,
        *,
        discard_corrections: bool = False,
        revision: int | None = None,
        **options: Unpack[JobOptions],
    ) -> Json:
        """Has the job's unread pages read again, and returns the job at once. `revision` is as for `approve`."""
        if revision is None and job_id not in self._etags:  # a job that was refused has no result to read
            revision = self.job(job_id)["revision"]
        request = {"params": {"discard_corrections": discard_corrections}, "data": _form_fields(options)}
        return dict(self._change("POST", job_id, "/retry", revision, **request).json())

    def cancel(self, job_id: str) -> Json:
        """Stops the job, which keeps the pages that were read."""
        return dict(self._connection.call("POST", job_path(job_id, "/cancel")).json())

    def delete(self, job_id: str) -> None:
        """Erases the job with its files."""
        self._connection.call("DELETE", job_path(job_id))

    def webhook_secret(self) -> str:
        """Returns the secret with which this owner's webhooks are signed."""
        return str(self._get("/v1/webhook-secret")["secret"])

    def verify_webhook(self, body: bytes | str, headers: Mapping[str, str]) -> Json:
        """Returns a webhook's event, verified with this owner's secret, which it asks the service for."""
        return verify_webhook(body, headers, self.webhook_secret())

    def _upload(
        self, path: str, field: str, sources: Iterable[Source], name: str | None, options: Mapping[str, Any]
    ) -> Json:
        """Posts documents with an idempotency key, so that a resend after a broken connection makes no second job."""
        form = _form_fields(options)
        with ExitStack() as stack:
            files: list[tuple[str, tuple[str, bytes | IO[bytes]]]] = []
            for source in sources:
                if isinstance(source, str) and source.lower().startswith(URL_SCHEMES):
                    form["file_url"] = [*form.get("file_url", ()), source]
                elif isinstance(source, bytes):
                    files.append((field, (name or DEFAULT_FILE_NAME, source)))
                else:
                    files.append((field, (name or path_of(source).name, stack.enter_context(_open_file(source)))))
            headers = {"Idempotency-Key": secrets.token_hex(16)}
            return dict(self._connection.call("POST", path, data=form, files=files, headers=headers).json())


def verify_webhook(body: bytes | str, headers: Mapping[str, str], secret: str) -> Json:
    """Returns a webhook's event, given the request's raw body. Raises `bad_signature` if it is forged or old."""
    try:
        return dict(Webhook(secret).verify(body, dict(headers)))
    except (WebhookVerificationError, ValueError) as error:
        raise WhiteoutError("bad_signature", f"The webhook cannot be verified: {error}.") from None


def _form_fields(options: Mapping[str, Any]) -> Json:
    metadata = options.get("metadata")
    return serialise_options({**options, "metadata": None if metadata is None else json.dumps(metadata)})


def _open_file(source: Source) -> IO[bytes]:
    try:
        return path_of(source).open("rb")
    except FileNotFoundError:
        raise RefusedFile("file_not_found", f"There is no file {source!s}.") from None
    except OSError as error:
        raise RefusedFile("file_unreadable", f"Cannot read {source!s}: {error.strerror}.") from None


def _poll_until_finished(fetch: Callable[[], Json], timeout: float | None) -> Json:
    """Fetches a job or a batch, ever less often, and returns it once it has finished."""
    start, pause = time.monotonic(), MIN_POLL_SECONDS
    while not (state := fetch())["finished_at"]:
        if timeout is not None and time.monotonic() - start > timeout:
            raise WhiteoutError("timeout", f"{state['id']} is still {state['state']} after {timeout:g} s.")
        time.sleep(pause)
        pause = min(MAX_POLL_SECONDS, 1.5 * pause)
    return state
