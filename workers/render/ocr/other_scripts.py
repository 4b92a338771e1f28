"""Reads the writing that PP-OCR lacks the letters for, with whichever of Tesseract's languages fits it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean
from typing import NamedTuple

from layout.boxes import containing_boxes
from layout.page.accents import is_vietnamese, lacks_accents
from layout.page.line_ink import LineInk, crop_line_ink
from layout.page.rendered import POOR_CONFIDENCE, Word
from layout.page.scripts import doubtful_length, has_other_script, is_plainly_latin
from layout.page.text_lines import TextLine
from workers.config.ocr_languages import (
    USUAL_LANGUAGES,
    VIETNAMESE,
    install_advice,
    installed_languages,
    needs_tesseract,
    script_of,
)
from workers.render.ocr.surface import Surface
from workers.render.ocr.tesseract import TesseractWord, recognise_lines
from workers.render.ocr.two_readers import is_native, merge_readings

SAMPLES = 3  # lines on which each language is tried
MIN_SAMPLE_LENGTH = 2.5  # glyphs
MIN_FIT, GOOD_FIT = 0.25, 0.55  # the languages of other scripts mostly stay under 0.1
MIN_SECOND_SCRIPT = 0.15  # of the doubtful writing: if more does not fit, another script is looked for
MAX_SLOPE = 20  # degrees


class _Reading(NamedTuple):
    language: str
    words: list[TesseractWord]
    fit: float  # the share of the line's doubtful writing that Tesseract is sure of


@dataclass(eq=False)
class _Line:
    surface: Surface
    place: TextLine
    words: list[Word]  # PP-OCR's
    reading: _Reading | None = None  # Tesseract's best so far

    @property
    def fit(self) -> float:
        return self.reading.fit if self.reading else 0

    @cached_property
    def ink(self) -> LineInk:
        """Crops the line with its Arabic dots and Devanagari bars, which the page took for leaders and rules."""
        box, clutter = self.place.box, self.surface.clutter.copy()
        for word in self.words:
            clutter[word.box.grown(0.2 * box.height, box.height).pixels] = 0
        crossing = [rule for rule in self.surface.rules.horizontal if not box.x0 < rule.x0 < rule.x1 < box.x1]
        for rule in filter(box.overlaps, (*crossing, *self.surface.rules.vertical)):
            clutter[rule.grown(2, 2).pixels] = self.surface.clutter[rule.grown(2, 2).pixels]
        return crop_line_ink(self.place, self.surface.grey, clutter)

    def merged(self) -> list[Word]:
        """Returns the line's words from both readers."""
        if not (self.words and self.reading and self.reading.words):
            return self.words
        merged = merge_readings(self.ink, self.words, self.reading.words, self.reading.language, self.surface.glyph)
        return [replace(word, line=max(other.line for other in self.words)) for word in merged]


def read_other_scripts(
    surface: Surface, places: list[TextLine], words: list[Word], asked: Sequence[str], is_scan: bool
) -> list[Word]:
    """Returns PP-OCR's `words` with those in other scripts read again, or else unread, with advice on what to install.

    `asked` are the user's languages. Without them, Tesseract is started only if the page shows signs of such a script.
    """
    wanted = [code for code in asked or USUAL_LANGUAGES if needs_tesseract(code)]
    has_vietnamese, is_foreign = is_vietnamese(words, surface.grey), has_other_script(words, is_scan)
    if not (has_vietnamese or is_foreign or (asked and wanted)):
        return words
    usable = [code for code in installed_languages() if code in asked or not asked]
    lines, rest = _group_by_line(surface, places, words)
    if is_foreign or asked:
        _read_scripts(lines, [code for code in usable if not (code == VIETNAMESE and has_vietnamese)])
    has_vietnamese |= any(line.reading and line.reading.language == VIETNAMESE for line in lines)
    if VIETNAMESE in usable and (has_vietnamese or asked):
        _keep_better([line for line in lines if line.fit < GOOD_FIT and _may_be_vietnamese(line)], VIETNAMESE)
    read = rest + [word for line in lines for word in line.merged()]
    if has_vietnamese:
        confirmed = {word.text for line in lines if line.reading for word in line.reading.words}
        read = [w.without_text() if w.text not in confirmed and lacks_accents(w, surface.grey) else w for w in read]
    missing = [code for code in wanted if code not in usable]
    if has_vietnamese and VIETNAMESE in missing:
        return _with_advice(read, [VIETNAMESE])
    return _with_advice(read, missing) if (missing or not asked) and has_other_script(read, is_scan) else read


def _with_advice(words: list[Word], missing: list[str]) -> list[Word]:
    advice = f"This may be in a language that OCR lacks. {install_advice(missing)}"
    return [word if word.text else replace(word, advice=advice) for word in words]


def _group_by_line(surface: Surface, places: list[TextLine], words: list[Word]) -> tuple[list[_Line], list[Word]]:
    """Returns the level lines, and the words in none. Writing that the detector missed is a line of its own."""
    level = {n: place for n, place in enumerate(places) if not place.is_tall and abs(place.angle) < MAX_SLOPE}
    lines = {n: _Line(surface, place, []) for n, place in level.items()}
    numbers, missed, rest = list(level), [], []
    holding = containing_boxes([place.box for place in level.values()], [word.box for word in words])
    for word, indexes in zip(words, holding, strict=True):
        if (number := numbers[indexes[0]] if word.line < 0 and indexes else word.line) in lines:
            lines[number].words.append(word)
        elif word.line < 0 and not (word.text or word.mark):
            missed.append(_Line(surface, TextLine.around(word.box), [word]))
        else:
            rest.append(word)
    for line in lines.values():
        line.words.sort(key=lambda word: word.box.x0)
    return [line for line in lines.values() if line.words] + missed, rest


def _may_be_vietnamese(line: _Line) -> bool:
    grey = line.surface.grey
    return not all(word.is_sure and word.text.isascii() and not lacks_accents(word, grey) for word in line.words)


def _read_scripts(lines: list[_Line], languages: list[str]) -> None:
    """Gives the lines their readings in the language that fits best, and the lines that it does not fit in the next."""
    lines = [line for line in lines if not all(map(is_plainly_latin, line.words))]
    least = MIN_SECOND_SCRIPT * sum(doubtful_length(line.words) for line in lines)
    while sum(doubtful_length(line.words) for line in lines) > least and (language := _best_language(lines, languages)):
        _keep_better(lines, language)
        lines = [line for line in lines if line.fit < GOOD_FIT]
        languages = [code for code in languages if script_of(code) != script_of(language)]


def _best_language(lines: list[_Line], languages: list[str]) -> str | None:
    """Tries one language of each script on a few lines, and then the other languages of the best script."""
    long = [line for line in lines if doubtful_length(line.words) > MIN_SAMPLE_LENGTH * line.surface.glyph]
    samples = sorted(long, key=lambda line: (line.fit - 1) * doubtful_length(line.words))[:SAMPLES]
    by_script, fits = defaultdict(list), dict[str, float]()
    for code in sorted(languages, key=lambda code: code not in USUAL_LANGUAGES) if samples else ():
        by_script[script_of(code)].append(code)
    for code, *_ in by_script.values():
        fits[code] = mean(reading.fit for reading in _read(samples, code))
        if fits[code] > GOOD_FIT:
            break
    if max(fits.values(), default=0) < MIN_FIT:
        return None
    for code in by_script[script_of(max(fits, key=fits.__getitem__))][1:]:
        fits[code] = mean(reading.fit for reading in _read(samples, code))
    return max(fits, key=fits.__getitem__)


def _keep_better(lines: list[_Line], language: str) -> None:
    """Reads the lines in a language. A line that has a reading keeps it, unless this one is good and better."""
    for line, reading in zip(lines, _read(lines, language), strict=True):
        if not line.reading or reading.fit > max(GOOD_FIT, line.fit):
            line.reading = reading


def _read(lines: list[_Line], language: str) -> list[_Reading]:
    read = recognise_lines([line.ink.cleaned for line in lines], language) if lines else []
    return [_Reading(language, words, _fit(line, words)) for line, words in zip(lines, read, strict=True)]


def _fit(line: _Line, words: list[TesseractWord]) -> float:
    sure = [word for word in words if is_native(word) and word.confidence > POOR_CONFIDENCE]
    return sum((word.x1 - word.x0) * word.confidence for word in sure) / max(1, doubtful_length(line.words))
