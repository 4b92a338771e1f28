"""One question to the model: stream its answer through the watcher, and hang up on a runaway."""

import threading
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from layout.errors import Cancelled, ModelBusy, ModelError
from layout.extraction import prompts
from layout.extraction.document import Row
from layout.extraction.runaway import Watcher
from layout.extraction.schema_tree import Path
from layout.extraction.search import Finder
from layout.extraction.stream import Malformed
from layout.extraction.values import Doubt
from workers.engines.base import Chunk
from workers.engines.retries import Retries

TOO_LONG = "context_too_small"
FAULTS = {
    "whitespace": Doubt("runaway", "The model wrote whitespace without end."),
    "string": Doubt("runaway", "The model ran on inside a string."),
    "items": Doubt("runaway", "The model repeated items, or made them up."),
    "repetition": Doubt("runaway", "The server stopped the model for repeating itself."),
    "stop": Doubt("truncated", "The model's answer ended in mid-JSON."),
    "length": Doubt("truncated", "The model's answer reached its limit of tokens."),
    "malformed": Doubt("not_json", "The model's answer is not the JSON asked for. Does its server apply the schema?"),
}


class JsonModel(Protocol):
    def stream(self, prompt: str, schema: dict[str, Any], stop: threading.Event) -> Generator[Chunk, None, None]:
        """Yield chunks, the last with a `finish`, or raise `ModelError`. Closing stops generation."""


@dataclass(frozen=True)
class Reply:
    rows: Sequence[Row]  # that the model was shown
    value: Any  # the part of the answer that is whole
    fault: Doubt | None  # why the answer did not end as it should
    cut_at: Path


@dataclass(frozen=True)
class Asker:
    model: JsonModel
    finder: Finder
    stop: threading.Event

    def ask(self, rows: Sequence[Row], task: str, schema: dict[str, Any]) -> Iterator[Reply]:
        """One reply, or one for each part of the rows if they do not fit in the model's context together."""
        try:
            yield self._patiently(rows, prompts.prompt(rows, task, schema), schema)
        except ModelError as error:
            if error.code != TOO_LONG or len(rows) < 2:
                raise
            yield from self.ask(rows[: len(rows) // 2], task, schema)
            yield from self.ask(rows[len(rows) // 2 :], task, schema)

    def _patiently(self, rows: Sequence[Row], prompt: str, schema: dict[str, Any]) -> Reply:
        retries = Retries(self.stop)
        while True:
            try:
                return self._once(rows, prompt, schema)
            except ModelBusy as error:
                retries.wait(error)

    def _once(self, rows: Sequence[Row], prompt: str, schema: dict[str, Any]) -> Reply:
        if self.stop.is_set():
            raise Cancelled("cancelled", "The extraction was stopped.")
        watcher = Watcher(self.finder)
        try:
            with closing(self.model.stream(prompt, schema, self.stop)) as chunks:
                fault = next(filter(None, (_judged(watcher, chunk) for chunk in chunks)), "stop")
        except Malformed:
            fault = "malformed"
        stream = watcher.stream
        container = {"object": dict, "array": list}.get(str(schema["type"]), object)
        if stream.is_done and not isinstance(stream.value, container):
            return Reply(rows, None, FAULTS["malformed"], ())
        return Reply(rows, stream.whole_part(), None if stream.is_done else FAULTS[fault], stream.open_path)


def _judged(watcher: Watcher, chunk: Chunk) -> str | None:
    """Why to read no further. Whether the answer is whole is for the parser to say, not the finish reason."""
    runaway = watcher.push(chunk.text, chunk.tokens)
    if chunk.finish == "stop":
        watcher.stream.finish()
    return "stop" if watcher.stream.is_done else runaway or chunk.finish
