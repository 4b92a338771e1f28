"""Fetching an object from an S3-style bucket, with the usual `AWS_*` variables and configuration."""

from collections.abc import Iterator
from contextlib import closing

import boto3
from botocore.exceptions import BotoCoreError, ClientError, ConnectionError, HTTPClientError

from workers.fetching.address import S3Address
from workers.fetching.transfer import CHUNK, FetchFailed, Transfer, refusal, unreachable
from workers.store.bucket import CLIENT


def fetch(address: S3Address, transfer: Transfer) -> str:
    """Saves an object and returns its name. boto's own messages are not passed on, since they quote the request."""
    try:
        with closing(boto3.session.Session().client("s3", config=CLIENT)) as client:
            found = client.get_object(Bucket=address.bucket, Key=address.key)
            with closing(found["Body"]) as body:
                transfer.check_size(found.get("ContentLength", 0))
                transfer.save(_with_fetch_errors(body.iter_chunks(CHUNK)), found.get("ContentEncoding", ""))
    except ClientError as error:
        status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
        raise type(refusal(status))("fetch_rejected", f"The bucket answered {status} ({code}).") from None
    except (ConnectionError, HTTPClientError) as error:
        raise unreachable(type(error).__name__) from None
    except (BotoCoreError, ValueError) as error:
        advice = "Check the address, and the AWS_* variables."
        raise FetchFailed("fetch_rejected", f"The bucket cannot be used ({type(error).__name__}). {advice}") from None
    return address.name


def _with_fetch_errors(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Yields the chunks, with boto's errors as ours. Some are `OSError`s, which would pass for the disk's."""
    try:
        yield from chunks
    except (BotoCoreError, OSError) as error:
        raise unreachable(type(error).__name__) from None
