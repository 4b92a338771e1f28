"""A running service, from Python."""

import json
import secrets
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import IO, Any, Self, Unpack
from urllib.parse import quote

from standardwebhooks import Webhook, WebhookVerificationError

from whiteout.connection import Connection
from whiteout.errors import BadOption, Conflict, RefusedFile, WhiteoutError
from whiteout.options import ADDRESSES, UNNAMED, OnProgress, Options, Progress, Source, as_sent, path_of
from whiteout.results import Result

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0  # seconds between two looks at a job
Json = dict[str, Any]


class JobOptions(Options, total=False):
    webhook_url: str | None
    metadata: Any


class Client:
    """Jobs and batches are the API's own JSON. Each method raises `WhiteoutError` with the API's code and detail."""

    def __init__(self, url: str = "http://localhost:8000", api_key: str | None = None) -> None:
        self._connection = Connection(url, api_key)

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
        return self._get(f"/v1/jobs/{quote(job_id, safe='')}")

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
            response = self._connection.call("GET", f"/v1/jobs/{quote(job_id, safe='')}/result")
        except Conflict as conflict:
            if conflict.code == "no_result" and (error := self.job(job_id)["error"]):
                raise RefusedFile(error["code"], error["detail"]) from None
            raise
        return Result.model_validate_json(response.content)

    def webhook_secret(self) -> str:
        return str(self._get("/v1/webhook-secret")["secret"])

    def verify_webhook(self, body: bytes | str, headers: Mapping[str, str]) -> Json:
        """As the function of that name, with this owner's secret, which it asks the service for."""
        return verify_webhook(body, headers, self.webhook_secret())

    def _get(self, path: str) -> Json:
        return dict(self._connection.call("GET", path).json())

    def _send(
        self, path: str, field: str, sources: Iterable[Source], name: str | None, options: Mapping[str, Any]
    ) -> Json:
        """With a key of its own, so that sending it again after a broken connection makes no second job."""
        metadata = options.get("metadata")
        form = as_sent({**options, "metadata": None if metadata is None else json.dumps(metadata)})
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
