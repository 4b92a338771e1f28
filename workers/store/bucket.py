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

from layout.errors import Unavailable
from workers.store.files import disk_errors, missing

CLIENT = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 2},
    max_pool_connections=64,
    request_checksum_calculation="when_required",  # servers other than Amazon's refuse the newer checksums
)
TRANSFER = TransferConfig(use_threads=False)
NO_VERSIONS = ("NotImplemented", "MethodNotAllowed", "AccessDenied")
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
        """Erases every version, since a versioned bucket keeps an object that is deleted by its key alone."""
        key = self._prefix + prefix
        with self._plain_errors(prefix):
            try:
                for name, version in self._versions(key):
                    if name == key or prefix.endswith("/"):
                        self._client.delete_object(Bucket=self._name, Key=name, VersionId=version)
            except ClientError as error:
                if error.response["Error"].get("Code") not in NO_VERSIONS:
                    raise
                self._erase_by_key(key)

    def path(self, key: str) -> Path | None:
        return None

    def check_room(self, size: int) -> None:
        """A bucket tells only when it is written to."""

    def _versions(self, prefix: str) -> list[tuple[str, str]]:
        pages = self._client.get_paginator("list_object_versions").paginate(Bucket=self._name, Prefix=prefix)
        return [(entry["Key"], entry["VersionId"]) for entry in pages.search("[Versions, DeleteMarkers][]")]

    def _erase_by_key(self, key: str) -> None:
        """Erases where versions cannot be listed or deleted, which is enough only if the bucket keeps none."""
        keys = [key]
        if key.endswith("/"):
            pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=key)
            keys = [entry["Key"] for page in pages for entry in page.get("Contents", [])]
        answers = [self._client.delete_object(Bucket=self._name, Key=name) for name in keys]
        if any(answer.get("DeleteMarker") for answer in answers):
            advice = "Allow s3:ListBucketVersions and s3:DeleteObjectVersion."
            raise Unavailable("storage_unavailable", f"The bucket {self._name} keeps deleted files. {advice}")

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
