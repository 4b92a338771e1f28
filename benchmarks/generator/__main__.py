"""Print seeded business documents to PDF, each with its exact truth.

python -m benchmarks.generator OUT --count N --seed S [--kinds invoice,receipt] [--faults 0.1]

Writes NAME.pdf, NAME.truth.json (every cell with its box, and the arithmetic), NAME.expect.json (headings, rows and
pairs) and NAME.tables.json (cells with their spans). Needs Chromium, and the Liberation and DejaVu fonts.
"""

import argparse
import shutil
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.generator import DOCUMENTS, KINDS, generate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--kinds", default=",".join(DOCUMENTS), help=f"any of {', '.join(KINDS)}; by default %(default)s"
    )
    parser.add_argument("--faults", type=float, default=0, help="the chance that a document has one wrong figure")
    arguments = parser.parse_args()
    kinds = arguments.kinds.split(",")
    if not set(kinds) <= set(KINDS):
        parser.error(f"the kinds are {', '.join(KINDS)}")
    if not 0 <= arguments.faults <= 1:
        parser.error("--faults is between 0 and 1")
    if not (chromium := shutil.which("chromium")):
        parser.error("chromium is not installed")
    with sync_playwright() as playwright, closing(playwright.chromium.launch(executable_path=chromium)) as browser:
        for document in generate(browser, arguments.count, arguments.seed, kinds, arguments.faults):
            print(document.save(arguments.out))


if __name__ == "__main__":
    main()
