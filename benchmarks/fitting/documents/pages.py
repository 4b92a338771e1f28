"""The pages of a document as they are read, before its tables are joined."""

from hashlib import sha256
from pathlib import Path

from layout.result import PageResult
from layout.storage.packed import pack, unpack
from workers.render import jobs
from workers.render.source import identify

MOST_PAGES = 4  # of one document


def pages_of(path: Path, cache: Path) -> list[PageResult]:
    """Returns a document's first pages in `native` mode. They are cached, since reading is far slower than fitting."""
    kept = cache / f"{sha256(path.read_bytes()).hexdigest()[:16]}.pages"
    if not kept.exists():
        source = identify(path)
        count = min(MOST_PAGES, len(jobs.page_sizes(source)))
        kept.write_bytes(pack(*(jobs.read_natively(source, number + 1) for number in range(count))))
    return list(unpack(PageResult, kept.read_bytes()))
