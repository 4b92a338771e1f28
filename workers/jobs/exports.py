"""Assembling and exporting packed results. A child process can run each function, with no database."""

from pathlib import Path
from typing import NamedTuple

from layout.documents.assembling import assemble_file
from layout.exports.batch_workbook import summarise, summarise_missing, to_batch_workbook
from layout.exports.formats import EXPORTS, with_only_table
from layout.exports.options import DEFAULT_EXPORT_OPTIONS, ExportOptions
from layout.exports.pictures import Picture, list_pictures
from layout.exports.presentation import pages_left_out
from layout.result import EngineInfo, Extraction, File, Flag, Problem, Result
from layout.semantics.correction_input import no_such_table
from layout.storage.stored import PackedResult, from_zip, pack_result, unpack_result


class PackedPages(NamedTuple):
    """A job's pages in order, with all else that it takes to assemble them."""

    file: File
    engine: EngineInfo
    pages: list[bytes]
    stitch: bool
    locale: str | None

    def assembled(self, schema: object = None) -> Result:
        """Returns the result, with its documents if `schema` names a built-in one."""
        return assemble_file(self.file, self.engine, self.pages, self.stitch, self.locale, schema)


class ExportStatus(NamedTuple):
    status: str
    needs_review: bool
    pages_left_out: int
    pictures: list[Picture]  # to which the export refers


def assemble_unfinished(pages: PackedPages, unfilled: Problem | None, previous: PackedResult | None) -> PackedResult:
    """Returns the result of a job that has not finished, which needs review even if all its pages are complete.

    `unfilled` is why its schema will not be filled, and `previous` is its result from before a retry.
    """
    result = pages.assembled()
    result.review.needed = True
    if unfilled:
        result.extraction = _outdated(previous, unfilled) or Extraction(status="failed", error=unfilled)
    return pack_result(result)


def _outdated(previous: PackedResult | None, why: Problem) -> Extraction | None:
    """Returns the extraction of an earlier result, flagged as such."""
    extraction = unpack_result(previous).extraction if previous else None
    if not extraction or extraction.status == "failed":
        return None
    flag = Flag(pointer="", code="stale", detail=f"{why.detail} These values are from before the retry.")
    error = Problem(code=why.code, detail=flag.detail)
    return extraction.model_copy(update={"status": "partial", "error": error, "flags": [flag, *extraction.flags]})


def write_export(
    blocks: PackedResult, name: str, table_id: str | None, target: Path, choices: ExportOptions = DEFAULT_EXPORT_OPTIONS
) -> ExportStatus:
    """Writes the result, or one table of it, in the format `name`."""
    result = unpack_result(blocks)
    if table_id:
        if not (table := next((table for table in result.tables if table.id == table_id), None)):
            raise no_such_table()
        result = with_only_table(table, result)
    with target.open("wb") as file:
        file.writelines(EXPORTS[name].pieces(result, choices))
    pictures = list(list_pictures(result.pages)) if name == "md" else []
    return ExportStatus(result.status, result.review.needed, pages_left_out(result), pictures)


def write_batch_workbook(documents: list[tuple[str, Path | str]], target: Path) -> None:
    """Writes one workbook. Each document has its name, and its stored result or else the reason why it has none."""
    summaries = [
        summarise_missing(name, source)
        if isinstance(source, str)
        else summarise(name, unpack_result(from_zip(source.read_bytes())))
        for name, source in documents
    ]
    target.write_bytes(to_batch_workbook(summaries))
