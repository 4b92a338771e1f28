"""Whether Markdown has a page's text, in order and without its furniture, against pymupdf4llm in the same run.

python -m benchmarks.markdown PAPERS OUT [--count N] [--seed S] [--list]

The tests are of olmOCR-bench's kinds: a passage is there, one comes before another, and a running text is absent.
They are written from pages that Chromium prints here, and from the PDFs in PAPERS, which TeX wrote in reading order.
"""

import argparse
import json
import random
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pymupdf
import pymupdf4llm
from playwright.sync_api import sync_playwright
from rapidfuzz import fuzz

from benchmarks.forms import parse

MOST_EDITS = 2  # for a passage to be there
LONG_WORD = r"(?<=\b[a-z]{3})(?=[a-z]{3})"  # where one may be broken
WORDS = [
    "river", "survey", "method", "sample", "harbour", "winter", "council", "measure", "orchard", "signal", "figure",
    "lantern", "report", "valley", "engine", "pattern", "village", "current", "market", "theory", "border",
    "season", "ledger", "bridge", "weather", "archive", "garden", "station", "notice", "timber", "country", "shows",
    "follows", "carries", "changes", "explains", "covers", "divides", "reaches", "gathers", "narrow", "early",
    "common", "distant", "steady", "plain",
]  # fmt: skip
PAGE = """<style>
@page {{ size: letter; margin: 0 }}
body {{ margin: 0; font: {size}pt/1.3 "{font}"; text-align: {align} }}
header, footer {{ position: absolute; left: 54pt; right: 54pt; font-size: 8pt }}
header, footer {{ display: flex; justify-content: space-between }}
main {{ position: absolute; top: 76pt; left: 54pt; right: {right}pt }}
article {{ columns: {columns}; column-gap: 18pt }} p {{ margin: 0 0 {gap}pt; text-indent: {indent}pt }}
aside {{ position: absolute; top: 150pt; right: 54pt; width: 90pt; font-size: 8pt; text-align: left }}
small {{ position: absolute; bottom: 76pt; left: 54pt; font-size: 7.5pt }}
.first::first-letter {{ initial-letter: 3; margin-right: 3pt }} .first {{ text-indent: 0 }}
figure {{ margin: 6pt 0; break-inside: avoid; font-size: 8pt; font-style: italic }}
</style>
<header style="top: 32pt"><span>{head}</span><span>{volume}</span></header>
<main><h1>{title}</h1><article>{body}</article></main>{aside}<small>{note}</small>
<footer style="bottom: 30pt"><span>{foot}</span><span>{number}</span></footer>"""


class Test(NamedTuple):
    kind: str  # text, order or furniture
    first: str
    second: str = ""


def sentence(chance: random.Random) -> str:
    words = [
        one for word in chance.sample(WORDS, chance.randint(6, 9)) for one in (word, *["the"] * (chance.random() < 0.3))
    ]
    aside = chance.choice(["", "", "", f" [{chance.randint(2, 40)}]", f" (p < 0.0{chance.randint(1, 5)})"])
    return " ".join(words).capitalize() + f"{aside}."


def article(chance: random.Random) -> tuple[str, list[Test]]:
    columns, has_aside = chance.choice([1, 2, 2, 3]), chance.random() < 0.3
    paragraphs = [[sentence(chance) for _ in range(chance.randint(4, 6))] for _ in range(6)]
    hyphen = chance.choice(["", "&shy;"])
    parts = [f"<p>{re.sub(LONG_WORD, hyphen, ' '.join(one))}</p>" for one in paragraphs]
    parts[0] = parts[0].replace("<p>", '<p class="first">' if chance.random() < 0.4 else "<p>")
    caption, note, side = f"Figure 2. {sentence(chance)}", sentence(chance), [sentence(chance) for _ in range(3)]
    parts.insert(3, f'<figure><div style="height: 50pt; background: #999"></div>{caption}</figure>')
    parts.insert(2, f"<h3>2 {' '.join(chance.sample(WORDS, 3)).title()}</h3>")
    running = {
        "head": f"Journal of {chance.choice(WORDS).title()} Studies",
        "volume": f"Volume {chance.randint(2, 60)}, {chance.randint(1990, 2024)}",
        "foot": f"Downloaded from example.org on {chance.randint(1, 28)} March",
        "number": str(chance.randint(101, 999)),
    }
    is_indented = chance.random() < 0.5
    html = PAGE.format(
        size=chance.choice([9, 9.5, 10]), font=f"Liberation {chance.choice(['Serif', 'Sans'])}", columns=columns,
        align=chance.choice(["left", "justify"]), right=162 if has_aside else 54, gap=0 if is_indented else 6,
        indent=12 * is_indented, title=" ".join(chance.sample(WORDS, 4)).title(), note=f"1 {note}",
        body="".join(parts).replace("p < 0", "p &lt; 0"),
        aside=f"<aside>{' '.join(side).replace('<', '&lt;')}</aside>" * has_aside, **running,
    )  # fmt: skip
    tests = [Test("text", text) for text in (*(" ".join(one) for one in paragraphs), caption, note, *side[:has_aside])]
    tests += [Test("order", a[-1], b[0]) for a, b in pairwise(paragraphs)]
    return html, tests + [Test("furniture", text) for text in running.values()]


def printed(folder: Path, count: int, seed: int) -> Iterator[tuple[Path, list[Test]]]:
    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for n in range(count):
            html, tests = article(random.Random(f"{seed} {n}"))
            if not (path := folder / f"article_{seed}_{n}.pdf").exists():
                tab.set_content(html)
                tab.pdf(path=path, prefer_css_page_size=True, print_background=True, page_ranges="1")
            yield path, tests


def from_paper(path: Path) -> list[Test]:
    """From its paragraphs of plain words: the first two lines of each, unless a hyphen joins them."""
    blocks = (text.strip().splitlines() for *_, text, _, _ in pymupdf.open(path)[0].get_text("blocks"))
    starts = (unicodedata.normalize("NFKC", " ".join(lines[:2])) for lines in blocks if len(lines[0]) > 30)
    passages = [one for one in starts if re.fullmatch(r"[A-Za-z ,.]{50,}", one)]
    return [*(Test("text", one) for one in passages), *(Test("order", a, b) for a, b in pairwise(passages))]


def plain(text: str) -> str:
    text = re.sub(r"\*\*|__|(?<!\w)[*_]|[*_](?!\w)", "", text.replace("<br>", " "))
    return " ".join(unicodedata.normalize("NFKC", text).split())


def place(passage: str, text: str) -> int | None:
    most = MOST_EDITS if len(passage) > 10 else 0
    found = fuzz.partial_ratio_alignment(plain(passage), text, score_cutoff=100 * (1 - most / len(passage)))
    return found.dest_start if found and len(text) >= len(passage) else None


def passes(test: Test, text: str) -> bool:
    first = place(test.first, text)
    if test.kind != "order":
        return (first is None) == (test.kind == "furniture")
    second = place(test.second, text)
    return first is not None and second is not None and first < second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("papers", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--list", action="store_true", help="name each test that Whiteout fails")
    args = parser.parse_args()
    sets = {
        "printed": dict(printed(args.out / "pages", args.count, args.seed)),
        "papers": {path: from_paper(path) for path in sorted(args.papers.glob("*.pdf"))[: args.count]},
    }
    options = ["--mode", "native", "--format", "md", "--no-furniture"]
    parse([path for pages in sets.values() for path in pages], args.out / "whiteout", options)
    for name, pages in sets.items():
        counts = {reader: Counter[str]() for reader in ("tests", "whiteout", "pymupdf4llm")}
        for path, tests in pages.items():
            if not (peer := args.out / f"{path.stem}.md").exists():
                peer.write_text(pymupdf4llm.to_markdown(str(path), header=False, footer=False), "utf-8")
            ours, theirs = (plain(one.read_text("utf-8")) for one in (args.out / "whiteout" / peer.name, peer))
            for test in tests:
                for reader, passed in zip(counts, (True, passes(test, ours), passes(test, theirs)), strict=True):
                    counts[reader][test.kind] += passed
                if args.list and not passes(test, ours):
                    print(f"  {path.stem} {test.kind}: {test.first[:60]} | {test.second[:40]}")
        print(json.dumps({"pages": name, **counts}))


if __name__ == "__main__":
    main()
