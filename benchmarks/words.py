"""Every word of business documents, as digital pages, scans and photos, beside plain RapidOCR.

python -m benchmarks.words TOOLS DOCUMENTS OUT [--seed N]

TOOLS holds degrade.py and score.py. DOCUMENTS is a folder of PDFs that have their own text.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pymupdf
from rapidocr import RapidOCR

from benchmarks.forms import parse


def by_rapidocr(files: list[Path], out: Path) -> None:
    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    out.mkdir(exist_ok=True)
    for path in files:
        image: Path | np.ndarray = path
        if path.suffix == ".pdf":
            pixmap = pymupdf.open(path)[0].get_pixmap(dpi=200)
            image = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
        elements = [{"text": text} for text in engine(image).txts or ()]
        page = {"status": "clean", "width": 1, "height": 1, "unread": [], "elements": elements}
        (out / f"{path.stem}.json").write_text(json.dumps({"pages": [page], "tables": []}))


def by_whiteout(files: list[Path], out: Path) -> None:
    parse(files, out, ["--mode", "native"])


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tools", "documents", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    for kind in ("digital", "scan", "photo"):
        pages = args.out / kind
        subprocess.run([sys.executable, args.tools / "degrade.py", args.documents, pages, kind, args.seed], check=True)
        files = sorted(path for path in pages.iterdir() if path.suffix in (".pdf", ".jpg"))
        for name, read in {"whiteout": by_whiteout, **({"rapidocr": by_rapidocr} if kind != "digital" else {})}.items():
            start, results = cpu_seconds(), args.out / f"{kind}-{name}"
            read(files, results)
            seconds = (cpu_seconds() - start) / len(files)
            score = subprocess.check_output(
                [sys.executable, args.tools / "score.py", "words", pages, results], text=True
            )
            print(f"{kind:8} {name:9} {seconds:5.1f} CPU s a page  {score.splitlines()[-1]}", flush=True)


if __name__ == "__main__":
    main()
