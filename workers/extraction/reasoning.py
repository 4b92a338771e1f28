"""Takes a model's reasoning out of an answer that should be JSON."""

from collections.abc import Iterable, Iterator

from workers.engines.base import StreamChunk

END = "</think>"
JSON_STARTS = ("{", "[", '"')


def without_reasoning(chunks: Iterable[StreamChunk]) -> Iterator[StreamChunk]:
    """Yields the answer alone, with only its own tokens counted.

    Text that does not begin as JSON is held back until `</think>`. If that never comes, it was the answer.
    """
    held, begun = "", False
    seen = reasoned = 0
    for chunk in chunks:
        text = chunk.text
        if not begun and (held or text.strip()):
            held += text
            _, end, answer = held.partition(END)
            begun = bool(end or chunk.finish) or held.lstrip().startswith(JSON_STARTS)
            text = answer if end else held if begun else ""
        if text or chunk.finish:
            yield StreamChunk(text, chunk.tokens - reasoned, chunk.finish)
        else:
            reasoned += chunk.tokens - seen
        seen = chunk.tokens
