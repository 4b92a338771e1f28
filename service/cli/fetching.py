"""Fetching a file for `whiteout parse`, with the user's own network and credentials."""

import itertools
import time
from pathlib import Path

from service.stems import safe_path
from workers.fetching import web
from workers.fetching.address import Address, S3Address
from workers.fetching.transfer import FetchInterrupted, Transfer


def download(address: Address, folder: Path) -> Path:
    """Into `folder`, under the file's own name. Raises `RefusedFile`."""
    path, failures = folder / "file", itertools.count()
    while True:
        try:
            name = _once(address, Transfer(path))
            return path.replace(folder / safe_path(name).name)
        except FetchInterrupted as error:
            if (wait := error.wait(next(failures))) is None:
                raise
            time.sleep(wait)


def _once(address: Address, transfer: Transfer) -> str:
    if not isinstance(address, S3Address):
        return web.fetch(address, transfer, web.unguarded)
    from workers.fetching import s3  # boto is slow to load

    return s3.fetch(address, transfer)
