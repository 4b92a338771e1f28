"""Asks the model one question, streams its answer through the runaway detector, and disconnects on a runaway."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from layout.errors import Cancelled, ModelBusy, ModelError
from layout.extraction import prompts
from layout.extraction.document import Row
from layout.extraction.runaway import RunawayDetector
from layout.extraction.schema_tree import Path
from layout.extraction.search import ValueFinder
from layout.extraction.stream import MalformedJson
from layout.extraction.values import new_flag
from layout.result import Flag
from workers.engines.base import StreamChunk
from workers.engines.retries import Retries

TOO_LONG = "context_too_small"
FAULTS = {
    "whitespace": new_flag("runaway", "The model wrote whitespace without end."),
    "string": new_flag("runaway", "The model wrote a string without end."),
    "items": new_flag("runaway", "The model repeated items, or made them up."),
    "repetition": new_flag("runaway", "The server stopped the model for repeating itself."),
    "stop": new_flag("truncated", "The model's answer ended before its JSON was complete."),
    "length": new_flag("truncated", "The model's answer reached its limit of tokens."),
    "malformed": new_flag("not_json", "The model did not write the JSON asked for. Its server must apply the schema."),
}


class JsonModel(Protocol):
    def stream(self, prompt: str, schema: dict[str, Any], stop: threading.Event) -> Generator[StreamChunk, None, None]:
        """Yields chunks, the last with a `finish`, or raises `ModelError`. Closing stops generation."""


@dataclass(frozen=True)
class ModelReply:
    rows: Sequence[Row]  # that the model was shown
    value: Any  # the part of the answer that is complete
    fault: Flag | None  # why the answer did not end as it should
    cut_at: Path  # the field in which it broke off


@dataclass(frozen=True)
class Asker:
    model: JsonModel
    finder: ValueFinder
    stop: threading.Event

    def ask(self, rows: Sequence[Row], task: str, schema: dict[str, Any]) -> Iterator[ModelReply]:
        """Yields one reply, or one for each part of the rows if they do not fit in the model's context together."""
        try:
            yield self._ask_with_retries(rows, prompts.prompt(rows, task, schema), schema)
        except ModelError as error:
            if error.code != TOO_LONG or len(rows) < 2:
                raise
            yield from self.ask(rows[: len(rows) // 2], task, schema)
            yield from self.ask(rows[len(rows) // 2 :], task, schema)

    def _ask_with_retries(self, rows: Sequence[Row], prompt: str, schema: dict[str, Any]) -> ModelReply:
        retries = Retries(self.stop)
        while True:
            try:
                return self._ask_once(rows, prompt, schema)
            except ModelBusy as error:
                retries.wait(error)

    def _ask_once(self, rows: Sequence[Row], prompt: str, schema: dict[str, Any]) -> ModelReply:
        if self.stop.is_set():
            raise Cancelled("cancelled", "The extraction was stopped.")
        detector = RunawayDetector(self.finder)
        try:
            with closing(self.model.stream(prompt, schema, self.stop)) as chunks:
                fault = next(filter(None, (_reason_to_stop(detector, chunk) for chunk in chunks)), "stop")
        except MalformedJson:
            fault = "malformed"
        stream = detector.stream
        container = {"object": dict, "array": list}.get(str(schema["type"]), object)
        if stream.is_done and not isinstance(stream.value, container):
            return ModelReply(rows, None, FAULTS["malformed"], ())
        return ModelReply(rows, stream.complete_part(), None if stream.is_done else FAULTS[fault], stream.open_path)


def _reason_to_stop(detector: RunawayDetector, chunk: StreamChunk) -> str | None:
    """Returns why to read no further. The parser says whether the answer is complete, not the finish reason."""
    runaway = detector.push(chunk.text, chunk.tokens)
    if chunk.finish == "stop":
        detector.stream.finish()
    return "stop" if detector.stream.is_done else runaway or chunk.finish
