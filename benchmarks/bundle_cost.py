"""Compare the time that `--schema auto` takes on a bundle of 1,000 pages with one of 100.

python -m benchmarks.bundle_cost FOLDER CACHE

The folder's documents are read once, and their pages are repeated. What is timed is all that follows the reading:
finding the documents, assembling them and filling their schemas.
"""

import argparse
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.fitting.documents.pages import pages_of
from layout.documents.assembling import assemble_file
from layout.extraction.builtin.page.labels import labels_in
from layout.result import EngineInfo, File, PageResult
from layout.storage.packed import pack
from workers.extraction.builtin import Sources, with_builtin


def renumbered(part: PageResult, number: int) -> bytes:
    copy = part.model_copy(deep=True)
    copy.page.number = number
    for placed in (
        *copy.doubts,
        *copy.fields,
        *(one for table in copy.tables for one in (*table.cells, *table.regions)),
    ):
        placed.page = number
    return pack(copy)


def seconds(parts: list[PageResult], count: int) -> float:
    pages = [renumbered(part, number) for number, part in enumerate(islice(cycle(parts), count), 1)]
    file, engine = (
        File(name="", sha256="", page_count=count),
        EngineInfo(kind="native", model=None, version="", options={}),
    )
    labels_in.cache_clear()
    began = time.process_time()
    result = with_builtin(assemble_file(file, engine, pages, True, None, "auto"), "auto", Sources(), None)
    spent = time.process_time() - began
    print(f"{count} pages, {len(result.documents)} documents: {spent:.1f} s")
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cache", type=Path)
    folder, cache = vars(parser.parse_args()).values()
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".pdf", ".png", ".jpg"))
    parts = [part for path in paths for part in pages_of(path, cache)][:100]
    _, few, many = (seconds(parts, count) for count in (20, 100, 1000))  # the first loads the models
    print(f"ratio {many / few:.1f}")


if __name__ == "__main__":
    main()
