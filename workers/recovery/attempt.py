"""One request: stream it through the parser and the detector, and hang up on a loop."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace

from PIL import Image

from layout import result
from layout.dialects.answer import Answer
from layout.dialects.doctags import DocTagsParser
from layout.dialects.events import Parser
from layout.dialects.qwen import QwenParser
from layout.page.sheet import Sheet
from layout.result import Outcome
from workers.detection.detector import Detector, Loop
from workers.detection.evidence import Evidence
from workers.engines.seam import Chunk, Request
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


def ask(reader: Reader, sheet: Sheet, step: Step, budget: Budget) -> Iterator[Reply]:
    """A reply for each request. Passing errors are waited out, and cost neither a retry nor budget."""
    image = reader.profile.fit(Image.fromarray(step.piece.image))
    request = Request(image, step.prompt, budget.allowance, budget.seconds, reader.stop)

    def on_tokens(count: int) -> None:
        reader.pause(0)
        reader.on_progress(Progress(step.round, step.strategy, count))

    on_tokens(0)
    for pause in (*PAUSES, None):
        reply = _stream(reader, request, Detector(Evidence(sheet, step.piece)), on_tokens)
        if pause is None or not isinstance(reply.error, ModelBusy):
            break
        yield replace(reply, answer=Answer(), final=False)
        reader.pause(max(pause * random.uniform(0.75, 1.25), reply.error.retry_after))
    budget.spend(reply.tokens, reply.seconds)
    yield reply


def describe(reply: Reply, sheet: Sheet, step: Step) -> result.Attempt:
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
        error=reply.error and result.Problem(code=reply.error.code, detail=reply.error.detail),
    )


def _stream(reader: Reader, request: Request, detector: Detector, on_tokens: Callable[[int], None]) -> Reply:
    parser: Parser = QwenParser() if reader.profile.dialect == "qwen" else DocTagsParser()
    reply, chunk, start = Reply(request), Chunk("", 0), time.monotonic()
    try:
        with closing(reader.engine.stream(request)) as chunks:
            for chunk in chunks:
                events = parser.push(chunk.text) + (parser.finish() if chunk.finish == "stop" else [])
                for event in events:
                    reply.answer.add(event)
                on_tokens(chunk.tokens)
                reply.loop = detector.push(chunk.text, events, chunk.tokens)
                if reply.loop:
                    break
    except ModelError as error:
        reply.error = error
    if chunk.finish == "repetition":
        reply.loop = reply.loop or Loop("server", "", 0)
    reply.tokens, reply.useful_tokens, reply.seconds = chunk.tokens, detector.useful_tokens, time.monotonic() - start
    reply.outcome = _outcome(reply, chunk)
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
