"""Runs the Tesseract program, to read lines that are already cut out, or to find which way up a page is."""

import io
import os
import re
import subprocess
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from PIL import Image

from layout.page.rendered import Pixels
from workers.config.ocr_languages import script_of

MARGIN = 10  # pixels of paper round a line
SETTINGS = ("tessedit_create_tsv=1", "tessedit_create_txt=1", "tessedit_do_invert=0")
SPLIT_SCRIPTS = ("Kore", "Thai")  # whose words the TSV cuts into syllables
MIN_ORIENTATION_CONFIDENCE = 1.5
_ORIENTATION = re.compile(r"in degrees: (\d+).*Orientation confidence: ([\d.]+)", re.S)
_TSV_ROW = re.compile(r"(?:[^\t]*\t){11}.*")
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")
# The Greek file writes the micro sign for mu, and ancient accents for the only one that modern Greek has.
_MODERN_GREEK = str.maketrans("\u00b5\u0300\u0313\u0314", "\u03bc\u0301\u0301\u0301")


class TesseractWord(NamedTuple):
    text: str
    x0: float  # in the line's crop, and only roughly
    x1: float
    confidence: float  # from 0 to 1

    def joined(self, other: "TesseractWord") -> "TesseractWord":
        x0, x1 = min(self.x0, other.x0), max(self.x1, other.x1)
        return TesseractWord(self.text + other.text, x0, x1, min(self.confidence, other.confidence))


def recognise_lines(crops: Sequence[Pixels], language: str) -> list[list[TesseractWord]]:
    """Returns each line's words. If Tesseract fails, there are none, and the lines stay unread."""
    spacing = f"preserve_interword_spaces={int(script_of(language) in SPLIT_SCRIPTS)}"  # it misplaces those of Arabic
    output = _DIRECTION_MARKS.sub("", _run(crops, ["-l", language, "--psm", "7"], [*SETTINGS, spacing])).splitlines()
    rows = [row.split("\t") for row in output if _TSV_ROW.fullmatch(row) and row.startswith("5\t")]  # 5 is a word
    # The TSV has the places and the confidences, and the plain text has the true spaces.
    plain = " ".join(row for row in output if not _TSV_ROW.fullmatch(row))
    word_starts = {0, *accumulate(map(len, plain.split()))}
    lines: list[list[TesseractWord]] = [[] for _ in crops]
    offset = 0
    for _, page, _, _, _, _, left, _, width, _, confidence, text in rows:
        line, x0 = lines[int(page) - 1], int(left) - MARGIN
        word = TesseractWord("".join(text.split()), x0, x0 + int(width), float(confidence) / 100)
        if word.text:
            line.append(word if offset in word_starts or not line else line.pop().joined(word))
        offset += len(word.text)
    return [[word._replace(text=_normalised(word.text, language)) for word in line] for line in lines]


def quarter_turns(grey: Pixels) -> int:
    """Returns by how many quarters a page is turned clockwise, or 0 if Tesseract is missing or cannot tell."""
    found = _ORIENTATION.search(_run([grey], ["--psm", "0"], ["min_characters_to_try=20"]))
    return int(found[1]) // 90 if found and float(found[2]) > MIN_ORIENTATION_CONFIDENCE else 0


def _run(images: Sequence[Pixels], options: list[str], settings: list[str]) -> str:
    """Returns Tesseract's output, or nothing if it fails. The images go as one TIFF, so that it starts only once."""
    first, *rest = (Image.fromarray(np.pad(image, MARGIN, constant_values=int(image.max()))) for image in images)
    first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    command = ["tesseract", "stdin", "stdout", "--dpi", "200", *options]
    command += [part for setting in settings for part in ("-c", setting)]
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # pages are read side by side
    try:
        done = subprocess.run(command, input=tiff.getvalue(), capture_output=True, env=environment, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.decode(errors="replace")


def _normalised(text: str, language: str) -> str:
    letters = unicodedata.normalize("NFD", text.rstrip("\u200c"))  # a non-joiner means nothing at the end
    return unicodedata.normalize("NFC", letters.translate(_MODERN_GREEK) if language == "ell" else letters)
