"""Trying a model on one small page whose words are known."""

import time
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from layout.answers.dialects.answer import Answer
from layout.errors import ModelBusy
from workers.engines.base import Engine, Request, StreamChunk
from workers.engines.profiles import Profile
from workers.engines.thinking import ThinkingRequired

HEADING = "Harbour Supplies"
TABLE = (("Item", "Count", "Price"), ("Rope", "12", "48.50"), ("Lantern", "3", "71.25"))
WORDS = (*HEADING.split(), *(cell for row in TABLE for cell in row))
PAGE, MARGIN, CELL = (768, 448), 64, (208, 64)  # pixels
MAX_TOKENS = 2048  # which leaves room to reason first


@dataclass(frozen=True)
class Findings:
    words: int  # of `WORDS`, that came back
    has_boxes: bool
    has_table: bool
    reasons: bool
    tokens_a_second: float


def probe(engine: Engine, profile: Profile, seconds: float) -> Findings:
    image, start = profile.fit(draw_page()), time.monotonic()
    request = Request(image, profile.page_prompt, MAX_TOKENS, seconds)
    try:
        chunks = list(engine.stream(request))
    except ThinkingRequired:
        start, chunks = time.monotonic(), list(engine.stream(request))
    took, last = time.monotonic() - start, chunks[-1]
    if last.finish == "timeout" and not last.tokens:
        raise ModelBusy("model_error", f"The model server gave no token within {seconds:g} s.")
    return _findings(chunks, profile, image.size, last.tokens / took)


def draw_page() -> Image.Image:
    page = Image.new("L", PAGE, "white")
    pen, (width, height) = ImageDraw.Draw(page), CELL
    pen.text((MARGIN, MARGIN), HEADING, "black", ImageFont.load_default(44))
    for row, cells in enumerate(TABLE):
        for col, text in enumerate(cells):
            left, top = MARGIN + col * width, 2.5 * MARGIN + row * height
            pen.rectangle((left, top, left + width, top + height), outline="black", width=2)
            pen.text((left + 16, top + height / 2), text, "black", ImageFont.load_default(28), anchor="lm")
    return page


def _findings(chunks: list[StreamChunk], profile: Profile, size: tuple[int, int], speed: float) -> Findings:
    _, reasoned, text = "".join(chunk.text for chunk in chunks).rpartition("</think>")
    parser, answer = profile.parser(size), Answer()
    for event in parser.push(text) + parser.finish():
        answer.add(event)
    said = {word for block in answer.blocks for entry in block.entries for word in entry.text.lower().split()}
    return Findings(
        words=sum(word.lower() in said for word in WORDS),
        has_boxes=any(block.box for block in answer.blocks),
        has_table=any(block.kind == "table" for block in answer.blocks),
        reasons=bool(reasoned) or any(chunk.reasoning for chunk in chunks),
        tokens_a_second=speed,
    )
