"""Sending a round's requests, each again while it fails for a passing reason."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from layout import result
from layout.errors import ModelBusy
from layout.page.rendered import RenderedPage
from workers.engines.base import Request, image_of
from workers.engines.retries import Retries
from workers.recovery.budget import Budget
from workers.recovery.plan import Step
from workers.recovery.reader import Reader
from workers.recovery.streaming import Reply, stream


def ask_all(reader: Reader, rendered: RenderedPage, steps: list[Step], budget: Budget) -> Iterator[tuple[Step, Reply]]:
    """The replies in the order of `steps`, which are sent together as far as the model has room."""
    if min(len(steps), reader.slots.count) == 1:
        yield from ((step, reply) for step in steps for reply in ask(reader, rendered, step, budget))
        return
    threads = ThreadPoolExecutor(min(len(steps), reader.slots.count), "piece")
    try:
        for step, replies in zip(steps, threads.map(lambda s: [*ask(reader, rendered, s, budget)], steps), strict=True):
            yield from ((step, reply) for reply in replies)
    finally:
        threads.shutdown(cancel_futures=True)


def ask(reader: Reader, rendered: RenderedPage, step: Step, budget: Budget) -> Iterator[Reply]:
    """A reply for each request. Passing errors are waited out, and cost neither a retry nor budget."""
    if budget.spent:
        return
    request = Request(reader.profile.fit(image_of(step.piece.image)), step.prompt, 0, 0, reader.stop)
    if reader.engine.kind == "server":
        _ = request.png  # before a slot is taken, so that the model does not wait for it
    retries = Retries(reader.stop)
    while True:
        with reader.slots.take(reader.stop):
            if budget.spent:
                return
            allowed = request.within(min(budget.tokens, reader.profile.max_tokens), budget.seconds)
            reply = stream(reader, rendered, step, allowed, budget, retries.is_last)
        yield reply
        if reply.final or not isinstance(reply.error, ModelBusy):
            return
        retries.wait(reply.error)


def describe(reply: Reply, rendered: RenderedPage, step: Step, coverage: float) -> result.Attempt:
    """The request as the result tells of it."""
    place, loop = rendered.frame.place, None
    if reply.loop:
        begun = next((block.box for block in reversed(reply.answer.blocks) if block.box), None)
        bbox, wasted = begun and place(step.piece.locate(begun)), reply.tokens - reply.useful_tokens
        loop = result.Loop(**asdict(reply.loop), bbox=bbox, wasted_tokens=wasted)
    return result.Attempt(
        round=step.round,
        strategy=step.strategy,
        outcome=reply.outcome,
        output_tokens=reply.tokens,
        seconds=int(reply.seconds * 100) / 100,
        region=place(step.piece.region),
        masked=[place(box) for box in step.masked],
        loop=loop,
        coverage=round(coverage, 4),
        error=reply.error and result.Problem(code=reply.error.code, detail=reply.error.detail),
    )
