"""Reading one page: read, keep what is good, stop if nothing is left, white out, read again, merge."""

from dataclasses import replace
from functools import cache

from layout.answers.matching.ledger import Ledger
from layout.answers.matching.page_text import fill_from_page, needs_layout_model
from layout.answers.matching.recording import record_answer
from layout.page.rendered import RenderedPage
from layout.result import Attempt, PageResult
from layout.structure.assemble import needs_review
from layout.structure.report.native import native_page_result
from layout.structure.report.page import page_result, with_outcome
from workers.recovery.attempt import ask_all, describe
from workers.recovery.budget import Budget
from workers.recovery.plan import Planner
from workers.recovery.reader import Reader


def read_page(rendered: RenderedPage, number: int, reader: Reader) -> PageResult:
    if reader.mode == "native":
        return native_page_result(rendered, number, reader.find_zones)
    if reader.mode == "auto" and not reader.model_only:
        reader = replace(reader, find_zones=cache(reader.find_zones))
        if not needs_review(result := native_page_result(rendered, number, reader.find_zones), reader.locale):
            return result
        return _with_the_model(rendered, number, reader, result)
    return _with_the_model(rendered, number, reader)


def _with_the_model(
    rendered: RenderedPage, number: int, reader: Reader, native: PageResult | None = None
) -> PageResult:
    ledger = Ledger(rendered, corrects=not reader.model_only)
    planner = Planner(ledger, reader.profile, reader.max_retries)
    budget = Budget(reader.page_tokens * len(planner.tiles), reader.page_seconds * len(planner.tiles))
    attempts: list[Attempt] = []
    for steps in planner.batches():  # ends when nothing is left; whites out what was read before each retry
        for step, reply in ask_all(reader, rendered, steps, budget):
            record_answer(ledger, reply.answer.blocks, step.piece, step.forces_table, looped=bool(reply.loop))
            if reply.final:
                planner.heard(reply.outcome)
            attempts.append(describe(reply, rendered, step, ledger.coverage))
            reader.on_attempt(attempts[-1], reply.request)
            if reply.is_hopeless:
                _check_drafts(ledger, reader)
                return page_result(ledger, number, attempts, "model_error")
        if budget.spent:
            break
    _check_drafts(ledger, reader)
    reason = "budget" if budget.spent else "not_read"
    if not reader.model_only and not all(attempt.error for attempt in attempts):  # the last resort
        if native and not ledger.passages:  # the page's own words are laid out and merged already
            fill_from_page(ledger, ())
            return with_outcome(native, ledger, attempts, reason)
        fill_from_page(ledger, reader.find_zones(ledger.rendered) if needs_layout_model(ledger) else ())
    return page_result(ledger, number, attempts, reason)


def _check_drafts(ledger: Ledger, reader: Reader) -> None:
    """Has OCR read exactly each drafted figure that no answer confirms, before it can reach the result."""
    if drafts := ledger.unconfirmed_drafts:
        ledger.replace_words(dict(zip(drafts, reader.check_drafts(ledger.rendered, drafts), strict=True)))
