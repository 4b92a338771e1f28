"""`whiteout submit`: send files to a service in batches, and save each result as it comes."""

import io
import json
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from layout.errors import BadOption, Conflict, NotFound, QueueFull, RefusedFile, TooLarge
from layout.result import Result
from service.cli.inputs import Input, Inputs, gather
from service.cli.journal import Journal, digest
from service.cli.outputs import Outputs
from service.cli.progress import ProgressLines
from service.cli.reruns import still_stands
from service.cli.tally import Tally
from whiteout.connection import Connection
from workers.fetching.address import Address, is_address
from workers.render.source import identify

BATCH_FILES, BATCH_BYTES = 100, 64 * 1024 * 1024
POLL_SECONDS = 0.5
FULL_SECONDS = 10  # before a batch that found the queue full is sent again, unless one of our jobs ends first
STALL_SECONDS = 30  # with no job ending, after which the user is told how things stand


@dataclass(frozen=True)
class File:
    path: Path
    shown: str
    stem: Path
    sha256: str
    size: int
    address: Address | None = None  # then its bytes are not known here

    @property
    def identity(self) -> str:
        return digest([str(self.stem), self.address.text if self.address else self.sha256])[:32]


def submit(paths: list[str], client: Connection, fields: dict[str, Any], password: str | None, outputs: Outputs) -> int:
    run = Run(client, paths, fields, password, outputs)
    client.key_advice = "Give it with --api-key, or in WHITEOUT_API_KEY."
    client.check()
    try:
        with gather(paths, outputs.folder, fetch=False) as inputs:
            outputs.expect(len(inputs.files))
            run.send_and_collect(inputs)
    finally:
        run.progress.pause()
    outputs.finish()
    for line in run.tally.summary(outputs.folder):
        run.progress.say(line)
    return run.tally.exit_status


class Run:
    def __init__(
        self, client: Connection, paths: list[str], fields: dict[str, Any], password: str | None, outputs: Outputs
    ) -> None:
        self._client, self._outputs = client, outputs
        self._fields = {name: value for name, value in fields.items() if value is not None}
        self._form = self._fields | ({"password": password} if password else {})
        if isinstance(self._form.get("schema"), dict):  # short, so that it is no nearer the limit than its file was
            self._form["schema"] = json.dumps(self._form["schema"], ensure_ascii=False, separators=(",", ":"))
        places = sorted(path if is_address(path) else str(Path(path).resolve()) for path in paths)
        self._journal = Journal(outputs.folder, [client.url, self._fields, places])
        self._resumed: set[File] = set()  # sent by an earlier run, whose password may have been another
        self._send_at = 0.0
        self._waiting: dict[str, dict[str, File]] = defaultdict(dict)  # by batch and job
        self._seen: dict[str, object] = {}  # each batch's counts, when its jobs were last listed
        self._to_send: deque[list[File]] = deque()
        self._total = 0
        self.tally = Tally()
        self.progress = ProgressLines(chatty=False)
        client.on_wait = partial(self.progress.say, style="yellow")

    @property
    def _ended(self) -> int:
        return self.tally.files.total()

    def send_and_collect(self, inputs: Inputs) -> None:
        self._total = len(inputs.files) + len(inputs.refused)
        self.progress.passed_over(inputs.passed_over)
        for shown, why in inputs.passed_over:
            self._outputs.count(shown, why)
        for shown, why in inputs.refused:
            self._refuse(shown, why)
        self._to_send.extend(_in_batches(self._unsent(inputs.files)))
        moved_at = time.monotonic()
        while self._to_send or self._waiting:
            ended = self._ended
            self._send_all_that_fit()
            for batch_id in list(self._waiting):
                self._collect(batch_id)
            if self._ended > ended:
                moved_at = self._send_at = time.monotonic()
                continue
            if time.monotonic() - moved_at > STALL_SECONDS:
                moved_at = time.monotonic()
                self._say_how_it_stands()
            time.sleep(POLL_SECONDS * (1 + len(self._waiting) / 10))
        self._journal.remove()

    def _say_how_it_stands(self) -> None:
        if faults := self._client.unready_parts():
            self.progress.say(f"The jobs wait, since the service is not ready: {faults}.", "yellow")
        for batch_id, waiting in list(self._waiting.items())[:1]:
            for job in self._client.jobs(batch_id=batch_id, state="running"):
                if file := waiting.get(job["id"]):
                    self.progress.say(f"{file.shown}: {' of '.join(map(str, job['progress'].values()))} pages")

    def _unsent(self, inputs: list[Input]) -> Iterator[File]:
        for one in inputs:
            try:
                file = _file(one)
            except RefusedFile as error:
                self._refuse(one.shown, error.detail)
                continue
            if not file.address and self._is_saved(file):
                continue
            if ids := self._journal.job(file.identity):
                self._waiting[ids[0]][ids[1]] = file
                self._resumed.add(file)
            else:
                yield file
        if done := self.tally.files["already done"]:
            self.progress.say(f"{done} of the files have their results already.")

    def _is_saved(self, file: File) -> bool:
        result = self._outputs.saved(file.stem)
        options = {name: value for name, value in self._fields.items() if name not in ("webhook_url", "metadata")}
        if (
            not result
            or not still_stands(result, file.sha256, options)
            or self._outputs.missing_pictures(result, file.stem)
        ):
            return False
        self._outputs.complete(result, file.stem)
        self.tally.add(file.shown, result, "already done")
        self._outputs.count(file.shown, result)
        return True

    def _send_all_that_fit(self) -> None:
        while self._to_send and time.monotonic() >= self._send_at:
            files = self._to_send.popleft()
            try:
                self._send(files)
            except (TooLarge, QueueFull, BadOption) as error:
                if isinstance(error, BadOption) and error.code != "fetch_not_allowed":
                    raise
                if isinstance(error, QueueFull) and (self._waiting or len(files) == 1):
                    self._to_send.appendleft(files)
                    self._send_at = time.monotonic() + FULL_SECONDS
                    self.progress.say(f"Waiting for room: {error}", "yellow")
                    return
                if len(files) == 1:
                    self._refuse(files[0].shown, error.detail)
                else:
                    self._to_send.extendleft([files[len(files) // 2 :], files[: len(files) // 2]])

    def _send(self, files: list[File]) -> None:
        files = sorted(files, key=lambda file: bool(file.address))  # the order of a batch's jobs
        identities = [file.identity for file in files]
        with ExitStack() as stack:
            parts = [_part(file, stack) for file in files]
            headers = {"Idempotency-Key": self._journal.key(identities)}
            batch = self._client.call("POST", "/v1/batches", data=self._form, files=parts, headers=headers).json()
        job_ids = [job["id"] for job in self._client.jobs(batch_id=batch["id"])][::-1]
        if len(job_ids) != len(files):  # an earlier run sent it, and jobs have been deleted since
            self._journal.forget(identities)
            self._to_send.appendleft(files)
            return
        self._journal.sent(identities, batch["id"], job_ids)
        self._waiting[batch["id"]] = dict(zip(job_ids, files, strict=True))
        self.progress.say(f"Sent {len(files)} of {self._total} files, as {batch['id']}.")

    def _collect(self, batch_id: str) -> None:
        try:
            counts = self._client.call("GET", f"/v1/batches/{batch_id}").json()["counts"]
        except NotFound:
            counts = {}
        if self._seen.get(batch_id) == counts and (counts.get("queued") or counts.get("running")):
            return
        self._seen[batch_id], waiting = counts, self._waiting[batch_id]
        jobs = {job["id"]: job for job in self._client.jobs(batch_id=batch_id)}
        if gone := [waiting.pop(job_id) for job_id in list(waiting) if job_id not in jobs]:
            self.progress.say(f"The service no longer has {len(gone)} of the jobs. Sending them again.", "yellow")
            self._to_send.append(gone)
        for job_id in [job_id for job_id in waiting if jobs[job_id]["finished_at"]]:
            try:
                self._save(waiting[job_id], jobs[job_id])
                del waiting[job_id]
            except (Conflict, NotFound) as error:  # retried or deleted just now, as the next listing will show
                if error.code == "file_missing":
                    raise
                self._seen[batch_id] = None
        if not waiting:
            del self._waiting[batch_id]

    def _save(self, file: File, job: dict[str, Any]) -> None:
        if job["result_status"]:
            result = Result.model_validate_json(self._client.call("GET", f"/v1/jobs/{job['id']}/result").content)
            self._outputs.write(result, file.stem, partial(self._page_image, job["id"]))
            self.tally.add(file.shown, result)
            self._outputs.count(file.shown, result)
            self._tell(file.shown, result.status, "yellow" if result.review.needed else "green")
            self.progress.extracted(file.shown, result.extraction)
        elif file in self._resumed:
            self._resumed.remove(file)
            self._to_send.append([file])
        elif job["error"]:
            self._refuse(file.shown, job["error"]["detail"])
        else:
            self.tally.files["cancelled"] += 1
            self._tell(file.shown, "cancelled on the service", "red")
        if not job["result_status"]:
            self._journal.forget([file.identity])

    def _page_image(self, job_id: str, number: int) -> Image.Image | None:
        try:
            return Image.open(io.BytesIO(self._client.call("GET", f"/v1/jobs/{job_id}/pages/{number}/image").content))
        except (BadOption, Conflict):
            return None  # it cannot be rendered, and the result says so

    def _refuse(self, shown: str, detail: str) -> None:
        self.tally.files["refused"] += 1
        self._outputs.count(shown, detail)
        self._tell(shown, detail, "red")

    def _tell(self, shown: str, news: str, style: str) -> None:
        self.progress.say(f"[{self._ended}/{self._total}] {shown}: {news}", style)


def _file(one: Input) -> File:
    if one.address:
        return File(one.path, one.shown, one.stem, "", 0, one.address)
    return File(one.path, one.shown, one.stem, identify(one.path).sha256, one.path.stat().st_size)


def _part(file: File, stack: ExitStack) -> tuple[str, tuple[str | None, object]]:
    if file.address:
        return "file_url", (None, file.address.text.encode())
    return "files", (_name(file.path), stack.enter_context(file.path.open("rb")))


def _in_batches(files: Iterator[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    for file in files:
        if batch and (len(batch) == BATCH_FILES or sum(part.size for part in batch) + file.size > BATCH_BYTES):
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch


def _name(path: Path) -> str:
    return path.name.encode(errors="replace").decode()
