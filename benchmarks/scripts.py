"""Word accuracy on scans in the scripts that Tesseract reads.

python -m benchmarks.scripts OUT [--seed N] [--pages N] [--languages ru,el]

Each page has a heading, a paragraph and a table. Its words are the names of countries, currencies, languages and
months in Unicode's CLDR, mixed with amounts and Latin words. A word is right if the result has exactly that word.
"""

import argparse
import random
import resource
import unicodedata
from collections import Counter
from pathlib import Path

import pymupdf
from babel import Locale

from tests.support.answers import natively, prose_of
from tests.support.documents import save, scan

LANGUAGES = "ru,el,vi,ko,ar,hi"
LATIN = ["Samsung", "Microsoft", "Express", "info@example.com", "USD", "Galaxy", "Office", "INV-2041", "Visa"]
PUNCTUATION = ".,:;()"


def make_page(language: str, rng: random.Random) -> tuple[pymupdf.Document, list[str]]:
    """Returns a scanned page, and the words on it."""
    locale = Locale(language)
    sources = locale.territories, locale.currencies, locale.languages, locale.months["format"]["wide"]
    names = sorted(name for source in sources for name in source.values() if name.replace(" ", "").isprintable())
    names = [name for name in names if all(unicodedata.category(letter)[0] in "LMZ" for letter in name)]
    heading = " ".join(rng.sample(names, 2))
    prose = [*rng.sample(names, 26), *rng.sample(LATIN, 3), *(str(rng.randint(2, 2030)) for _ in range(3))]
    rng.shuffle(prose)
    rows = [(name, str(rng.randint(1, 40)), f"{rng.uniform(1, 9000):,.2f}") for name in rng.sample(names, 8)]
    table = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    direction = "rtl" if locale.text_direction == "rtl" else "ltr"
    html = f"<h3 dir={direction}>{heading}</h3><p dir={direction}>{' '.join(prose)}</p><table>{table}</table>"
    css = f"""body {{font-family: {rng.choice(["serif", "sans-serif"])}; font-size: {rng.choice([9, 10, 11, 12])}px}}
        table {{border-collapse: collapse}} td {{padding: 3px 14px; border: {rng.choice([0, 0.5])}px solid}}"""
    document = pymupdf.open()
    document.new_page(width=480, height=460).insert_htmlbox((30, 25, 450, 440), html, css=css)
    words = " ".join([heading, *prose, *map(" ".join, rows)]).split()
    return scan(document, rng.uniform(-1.5, 1.5)), words


def kind_of(word: str) -> str:
    return "Latin" if word in LATIN else "words" if any(map(str.isalpha, word)) else "figures"


def bag(words: list[str]) -> Counter[str]:
    return Counter(filter(None, (unicodedata.normalize("NFC", word).strip(PUNCTUATION) for word in words)))


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", default="1")
    parser.add_argument("--pages", type=int, default=6)
    parser.add_argument("--languages", default=LANGUAGES)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for language in args.languages.split(","):
        printed, right, false, partial, seconds = Counter[str](), Counter[str](), Counter[str](), 0, 0.0
        for number in range(args.pages):
            document, words = make_page(language, random.Random(f"{args.seed} {language} {number}"))
            path, start = save(document, args.out / f"{language}-{number}.pdf"), cpu_seconds()
            result = natively(path)
            seconds += cpu_seconds() - start
            texts = [*prose_of(result), *(cell.text for table in result.tables for cell in table.cells)]
            truth, read = bag(words), bag(" ".join(texts).split())
            printed.update(map(kind_of, truth.elements()))
            right.update(map(kind_of, (truth & read).elements()))
            false.update(map(kind_of, (read - truth).elements()))
            partial += result.status != "clean"
        shares = "  ".join(f"{kind} {right[kind]}/{printed[kind]}" for kind in ("words", "figures", "Latin"))
        cost = f"{seconds / args.pages:.1f} CPU s a page"
        print(f"{language}  {shares}  misread {dict(false)}  partial pages {partial}  {cost}")


if __name__ == "__main__":
    main()
