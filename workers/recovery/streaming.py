"""One request: stream it through the parser and the detector, and hang up on a loop."""

import time
from contextlib import closing
from dataclasses import dataclass, field

from layout.answers.dialects.answer import Answer
from layout.errors import ModelBusy, ModelError, ModelUnavailable
from layout.page.rendered import RenderedPage
from layout.result import Outcome
from workers.detection.detector import Loop
from workers.detection.evidence import Evidence
from workers.engines.base import Request, StreamChunk
from workers.recovery.budget import Budget
from workers.recovery.listener import Listener
from workers.recovery.plan import Step
from workers.recovery.reader import Progress, Reader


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


def stream(
    reader: Reader, rendered: RenderedPage, step: Step, request: Request, budget: Budget, is_last: bool
) -> Reply:
    reply, chunk = Reply(request), StreamChunk("", 0)
    listener = Listener(
        lambda: reader.profile.parser(request.image.size),
        lambda: Evidence(rendered, step.piece),
        reader.engine.model or "",
    )
    reader.on_progress(Progress(step.round, step.strategy, 0))
    with budget.charge() as charge:
        try:
            with closing(reader.engine.stream(request)) as chunks:
                for chunk in chunks:
                    charge.tokens = chunk.tokens
                    reader.pause(0)
                    reader.on_progress(Progress(step.round, step.strategy, chunk.tokens))
                    reply.loop = listener.push(chunk)
                    if reply.loop or (budget.tokens <= 0 and chunk.tokens < request.max_tokens):
                        break
        except ModelError as error:
            reply.error = error
        reply.answer = listener.answer
        reply.seconds = time.monotonic() - charge.start
        if isinstance(reply.error, ModelBusy) and not is_last:
            charge.waive()
            reply.answer, reply.final = Answer(), False
    if chunk.finish == "repetition":
        reply.loop = reply.loop or Loop("server", "", 0)
    reply.tokens, reply.useful_tokens, reply.outcome = chunk.tokens, listener.useful_tokens, _outcome(reply, chunk)
    if reply.outcome != "complete":
        reply.answer.drop_partial_word()
    return reply


def _outcome(reply: Reply, last: StreamChunk) -> Outcome:
    if reply.error:
        return "error"
    if reply.loop:
        return "loop"
    if last.finish == "timeout":
        return "timeout"
    return "complete" if last.finish == "stop" and not reply.answer.unfinished else "truncated"
