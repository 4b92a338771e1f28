"""One request: stream it through the parser and the detector, and hang up on a loop."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass, field

from layout import result
from layout.dialects.answer import Answer
from layout.dialects.doctags import DocTagsParser
from layout.dialects.events import Parser
from layout.dialects.qwen import QwenParser
from layout.page.sheet import Sheet
from layout.result import Outcome
from workers.detection.detector import Detector, Loop
from workers.detection.evidence import Evidence
from workers.engines.seam import Chunk, Request, image_of
from workers.errors import ModelBusy, ModelError, ModelUnavailable
from workers.recovery.budget import Budget
from workers.recovery.plan import Step
from workers.recovery.reader import Progress, Reader

PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each new try of a request that failed for a passing reason


@dataclass
class Reply:
    request: Request
    answer: Answer = field(default_factory=Answer)
    outcome: Outcome = "truncated"
    tokens: int = 0
    useful_tokens: int = 0
    seconds: float = 0
    loop: Loop | None = None
    error: ModelError | None = None
    final: bool = True  # False if the same request is about to be sent again

    @property
    def is_hopeless(self) -> bool:
        """Whether the model is out of reach, so that no other image would fare better."""
        return self.final and isinstance(self.error, ModelUnavailable)


def ask_all(reader: Reader, sheet: Sheet, steps: list[Step], budget: Budget) -> Iterator[tuple[Step, Reply]]:
    """The replies in the order of `steps`, which are sent together as far as the model has room."""
    if min(len(steps), reader.slots.count) == 1:
        yield from ((step, reply) for step in steps for reply in ask(reader, sheet, step, budget))
        return
    threads = ThreadPoolExecutor(min(len(steps), reader.slots.count), "piece")
    try:
        for step, replies in zip(steps, threads.map(lambda s: [*ask(reader, sheet, s, budget)], steps), strict=True):
            yield from ((step, reply) for reply in replies)
    finally:
        threads.shutdown(cancel_futures=True)


def ask(reader: Reader, sheet: Sheet, step: Step, budget: Budget) -> Iterator[Reply]:
    """A reply for each request. Passing errors are waited out, and cost neither a retry nor budget."""
    if budget.spent:
        return
    request = Request(reader.profile.fit(image_of(step.piece.image)), step.prompt, 0, 0, reader.stop)
    if reader.engine.kind == "server":
        _ = request.png  # before a slot is taken, so that the model does not wait for it
    for pause in (*PAUSES, None):
        detector = Detector(Evidence(sheet, step.piece))
        with reader.slots.take(reader.stop):
            if budget.spent:
                return
            reply = _stream(reader, step, request.within(budget.allowance, budget.seconds), detector, budget, not pause)
        yield reply
        if reply.final:
            return
        reader.pause(max((pause or 0) * random.uniform(0.75, 1.25), getattr(reply.error, "retry_after", 0)))


def describe(reply: Reply, sheet: Sheet, step: Step, coverage: float) -> result.Attempt:
    """The request as the result tells of it."""
    place, loop = sheet.frame.place, None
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


def _stream(reader: Reader, step: Step, request: Request, detector: Detector, budget: Budget, is_last: bool) -> Reply:
    parser: Parser = QwenParser() if reader.profile.dialect == "qwen" else DocTagsParser()
    reply, chunk = Reply(request), Chunk("", 0)
    reader.on_progress(Progress(step.round, step.strategy, 0))
    with budget.charge() as charge:
        try:
            with closing(reader.engine.stream(request)) as chunks:
                for chunk in chunks:
                    events = parser.push(chunk.text) + (parser.finish() if chunk.finish == "stop" else [])
                    for event in events:
                        reply.answer.add(event)
                    charge.tokens = chunk.tokens
                    reader.pause(0)
                    reader.on_progress(Progress(step.round, step.strategy, chunk.tokens))
                    reply.loop = detector.push(chunk.text, events, chunk.tokens)
                    if reply.loop or (budget.tokens <= 0 and chunk.tokens < request.max_tokens):
                        break
        except ModelError as error:
            reply.error = error
        reply.seconds = time.monotonic() - charge.start
        if isinstance(reply.error, ModelBusy) and not is_last:
            charge.waive()
            reply.answer, reply.final = Answer(), False
    if chunk.finish == "repetition":
        reply.loop = reply.loop or Loop("server", "", 0)
    reply.tokens, reply.useful_tokens, reply.outcome = chunk.tokens, detector.useful_tokens, _outcome(reply, chunk)
    if reply.outcome != "complete":
        reply.answer.drop_torn_word()
    return reply


def _outcome(reply: Reply, last: Chunk) -> Outcome:
    if reply.error:
        return "error"
    if reply.loop:
        return "loop"
    if last.finish == "timeout":
        return "timeout"
    return "complete" if last.finish == "stop" and not reply.answer.unfinished else "truncated"
