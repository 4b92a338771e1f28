"""Files in an S3-style bucket. The endpoint, region and keys come from the usual `AWS_*` variables."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import boto3
from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from whiteout.errors import Unavailable
from workers.store.files import disk_errors, missing

CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=64,
    request_checksum_calculation="when_required",  # servers other than Amazon's refuse the newer checksums
)
TRANSFER = TransferConfig(use_threads=False)
FULL = ("QuotaExceeded", "XMinioStorageFull", "InsufficientStorage")


class Bucket:
    def __init__(self, url: str) -> None:
        self._name, _, prefix = url.removeprefix("s3://").partition("/")
        self._prefix = prefix.strip("/") + "/" if prefix.strip("/") else ""
        with self._plain_errors(""):
            self._client = boto3.session.Session().client("s3", config=CLIENT)

    def put(self, key: str, content: IO[bytes]) -> None:
        with self._plain_errors(key):
            self._client.upload_fileobj(content, self._name, self._prefix + key, Config=TRANSFER)

    def open(self, key: str) -> IO[bytes]:
        """Fetched whole first, so that a broken connection cannot look like a short file."""
        with disk_errors(), self._plain_errors(key), ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.SpooledTemporaryFile(TRANSFER.multipart_threshold))
            with self._client.get_object(Bucket=self._name, Key=self._prefix + key)["Body"] as body:
                while chunk := body.read(TRANSFER.io_chunksize):
                    file.write(chunk)
            file.seek(0)
            on_failure.pop_all()
            return file

    def erase(self, prefix: str) -> None:
        with self._plain_errors(prefix):
            keys = [self._prefix + prefix]
            if prefix.endswith("/"):
                lists = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=keys[0])
                keys = [entry["Key"] for part in lists for entry in part.get("Contents", [])]
            for key in keys:
                self._client.delete_object(Bucket=self._name, Key=key)

    def path(self, key: str) -> Path | None:
        return None

    def check_room(self, size: int) -> None:
        """A bucket tells only when it is written to."""

    @contextmanager
    def _plain_errors(self, key: str) -> Iterator[None]:
        try:
            yield
        except (ClientError, BotoCoreError, Boto3Error, ValueError) as error:
            code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
            if code == "NoSuchKey":
                raise missing(key) from None
            problem = "storage_full" if code in FULL else "storage_unavailable"
            raise Unavailable(problem, f"The bucket {self._name} cannot be used ({error}).") from None
