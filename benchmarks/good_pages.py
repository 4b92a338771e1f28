"""What recovery costs pages that need none: of those that the model reads well, how many are clean?

python -m benchmarks.good_pages ICDAR NAME:PAGE...

"Reads well" is judged without Whiteout's matching: the raw first answer holds 99% of the words in the
PDF's text layer, and every number. The model is the one that the WHITEOUT_* settings name.
"""

import json
import re
import sys
import unicodedata
from collections import Counter
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.replay import first_pass, render
from workers.config.settings import load_settings
from workers.engines.base import Engine, Request
from workers.engines.choose import open_engine
from workers.engines.profiles import profile_for
from workers.render import pdf
from workers.render.source import identify

READ_WELL = 0.99
MOST_TOKENS = 3000


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFKC", text).casefold()))


def measure(engine: Engine, path: Path, number: int) -> tuple[bool, bool]:
    """Whether the page is read well, and whether it is clean."""
    profile, rendered = profile_for(engine.model), render(path, number)
    request = Request(profile.fit(Image.fromarray(rendered.image)), profile.page_prompt, MOST_TOKENS, 900)
    tokens = [chunk.text for chunk in engine.stream(request)]
    truth = words(" ".join(label.text for label in pdf.rasterise(identify(path), number).words))
    missing = truth - words(re.sub(r"</?[a-z][^<>]*>", " ", "".join(tokens)))
    recall = 1 - missing.total() / truth.total()
    page = first_pass(rendered, tokens, profile.dialect, number).page
    print(f"{path.stem} p{number}: {recall:.3f} of the words, {page.status}, coverage {page.coverage}", flush=True)
    return recall >= READ_WELL and not any(map(str.isdigit, missing)), page.status == "clean"


def main(engine: Engine, folder: Path, pages: list[str]) -> None:
    found = [measure(engine, folder / f"{name}.pdf", int(number)) for name, number in (p.split(":") for p in pages)]
    counts = {"read_well": sum(well for well, _ in found), "of_those_clean": found.count((True, True))}
    print(json.dumps({"pages": len(found), **counts, "others_clean": found.count((False, True))}))


if __name__ == "__main__":
    with closing(open_engine(load_settings())) as opened:
        main(opened, Path(sys.argv[1]), sys.argv[2:])
