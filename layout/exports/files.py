"""From a stored result, or from its pages, to an export: file to file, so that another process can do it."""

import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from layout.exports.batch_workbook import Summary, summary, to_pile
from layout.exports.choices import USUAL, Choices
from layout.exports.formats import EXPORTS, only
from layout.result import EngineInfo, Extraction, File, Flag, PageResult, Problem, Result
from layout.storage import stored
from layout.storage.packed import packed
from layout.structure.assemble import assemble_in_order


class Draft(NamedTuple):
    """What it takes to assemble a result, besides its pages."""

    file: File
    engine: EngineInfo
    stitch: bool
    locale: str | None

    def assembled(self, pages: Iterable[bytes]) -> Result:
        """From each page's JSON, in order. Its cells are packed."""
        parts = map(PageResult.model_validate_json, pages)
        return assemble_in_order(self.file, self.engine, parts, self.stitch, self.locale, packed)


class Verdict(NamedTuple):
    status: str
    needs_review: bool


def assemble_unfinished(
    draft: Draft, pages: Path, unfilled: Problem | None, previous: Path | None, target: Path
) -> None:
    """Writes the result of a job that has not finished, which needs review even if all its pages are whole.

    `unfilled` is why its schema will not be filled, and `previous` is its result from before a retry.
    """
    with pages.open("rb") as lines:
        result = draft.assembled(lines)
    result.review.needed = True
    if unfilled:
        result.extraction = _outdated(previous, unfilled) or Extraction(status="failed", error=unfilled)
    with target.open("wb") as file:
        file.writelines(stored.pieces(result))


def _outdated(previous: Path | None, why: Problem) -> Extraction | None:
    """Returns the extraction of an earlier result, flagged as such."""
    if not previous:
        return None
    with previous.open("rb") as file:
        extraction = stored.read(file).extraction
    if not extraction or extraction.status == "failed":
        return None
    flag = Flag(pointer="", code="stale", detail=f"{why.detail} These values are from before the retry.")
    error = Problem(code=why.code, detail=flag.detail)
    return extraction.model_copy(update={"status": "partial", "error": error, "flags": [flag, *extraction.flags]})


def export_file(
    source: Path, name: str, table_id: str | None, target: Path, choices: Choices = USUAL
) -> Verdict | None:
    """None if there is no such table."""
    with source.open("rb") as file:
        result = stored.read(file, table_id)
    if table_id and not result.tables:
        return None
    with target.open("wb") as file:
        file.writelines(EXPORTS[name].pieces(only(result.tables[0], result) if table_id else result, choices))
    return Verdict(result.status, result.review.needed)


def copy_table(source: Path, table_id: str, target: Path) -> bool:
    """Its JSON, as it is stored. False if there is no such table."""
    with source.open("rb") as file, target.open("wb") as copy:
        copy.writelines(next(stored.table_lines(file, table_id), ()))
        return copy.tell() > 0


def summary_of_file(source: Path, name: str) -> Summary:
    with source.open("rb") as file:
        return summary(name, stored.read(file))


def pile_file(summaries: Path, target: Path) -> None:
    """`summaries` has one pickled after another."""
    with summaries.open("rb") as file:
        documents = []
        while file.peek():
            documents.append(pickle.load(file))
    target.write_bytes(to_pile(documents))
