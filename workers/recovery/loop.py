"""Reading one page: read, keep what is good, stop if nothing is left, white out, read again, merge."""

from layout.matching.fallback_text import has_loose_writing, take_the_rest
from layout.matching.ledger import Ledger
from layout.matching.recording import record
from layout.page.rendered import RenderedPage
from layout.report.page import report
from layout.result import Attempt, PageResult
from workers.recovery.attempt import ask_all, describe
from workers.recovery.budget import Budget
from workers.recovery.plan import Planner
from workers.recovery.reader import Reader


def read_page(rendered: RenderedPage, number: int, reader: Reader) -> PageResult:
    ledger = Ledger(rendered, corrects=not reader.model_only)
    if reader.mode == "native" or (reader.mode == "auto" and not reader.model_only and rendered.is_typed):
        take_the_rest(ledger, reader.find_zones(rendered) if rendered.words or rendered.pictures else ())
        return report(ledger, number, [], "illegible")
    planner = Planner(ledger, reader.profile, reader.max_retries)
    budget = Budget(reader.page_tokens * len(planner.tiles), reader.page_seconds * len(planner.tiles))
    attempts: list[Attempt] = []
    for steps in planner.batches():  # ends when nothing is left; whites out what was read before each retry
        for step, reply in ask_all(reader, rendered, steps, budget):
            record(ledger, reply.answer.blocks, step.piece, step.forces_table, looped=bool(reply.loop))
            if reply.final:
                planner.heard(reply.outcome)
            attempts.append(describe(reply, rendered, step, ledger.coverage))
            reader.on_attempt(attempts[-1], reply.request)
            if reply.is_hopeless:
                return report(ledger, number, attempts, "model_error")
        if budget.spent:
            break
    if not reader.model_only and not all(attempt.error for attempt in attempts):  # the last resort
        take_the_rest(ledger, reader.find_zones(rendered) if has_loose_writing(ledger) else ())
    return report(ledger, number, attempts, "budget" if budget.spent else "not_read")
