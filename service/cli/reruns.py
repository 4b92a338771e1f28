"""Whether a result from an earlier run is the one that this run would give."""

from collections.abc import Mapping

from layout.errors import RefusedFile
from layout.exports.documents import extractions
from layout.result import Result, has_ended_early, lacks_layout
from workers.config.ocr_languages import installed_languages, package_of
from workers.config.options import SHOWN_IF_GIVEN
from workers.config.page_ranges import page_numbers


def _has_failures(result: Result) -> bool:
    reasons = {region.reason for page in result.pages for region in page.unread}
    return "model_error" in reasons or lacks_layout(result) or any(page.status == "failed" for page in result.pages)


def _has_gained_a_language(result: Result) -> bool:
    """Returns whether a language that an unread region asked for has been installed since."""
    advice = " ".join({region.detail for page in result.pages for region in page.unread if region.detail})
    return bool(advice) and any(package_of(code) in advice for code in installed_languages())


def still_stands(result: Result, sha256: str, options: Mapping[str, object]) -> bool:
    """Not if a page failed or the model did, since another try may well do better."""
    if result.file.sha256 != sha256 or _has_failures(result) or _has_gained_a_language(result):
        return False
    differs = any(result.engine.options.get(name) != options.get(name) for name in (*SHOWN_IF_GIVEN, "examples"))
    if differs or any(map(has_ended_early, extractions(result))):
        return False
    try:
        numbers = page_numbers(str(options.get("pages") or "all"), result.file.page_count)
    except RefusedFile:
        return False
    same = all(result.engine.options.get(name) == value for name, value in options.items() if name != "pages")
    return same and numbers == [page.number for page in result.pages]
