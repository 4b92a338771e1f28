"""Qwen3-VL, and Qwen2.5-VL and Qwen2-VL, which have smaller blocks and give boxes in pixels."""

from functools import partial

from layout.answers.dialects.markdown import MarkdownParser
from workers.engines.profiles.base import MASK_FIRST, Profile
from workers.engines.profiles.sizes import fit_blocks

QWEN_BLOCK = 32  # pixels: one block is one token
QWEN_BLOCKS = 2048
QWEN2_BLOCK = 28

# Self-hosted Qwen3-VL is reported to leave boxes out unless the format is spelt out.
_FORMAT = (
    'Transcribe the image as HTML. Wrap each element in <div class="text|table|image|formula" '
    'data-bbox="x1 y1 x2 y2">, with coordinates {}. Write headings as <h2> and tables as '
    "<table>. Keep empty cells. Leave out dot leaders. Write nothing for blank areas."
)
QWEN_PROMPT = "qwenvl html\n" + _FORMAT.format("from 0 to 1000")
QWEN2_PROMPT = "QwenVL HTML\n" + _FORMAT.format("in pixels")

fit_qwen = partial(fit_blocks, block=QWEN_BLOCK, most=QWEN_BLOCKS)
fit_qwen2 = partial(fit_blocks, block=QWEN2_BLOCK, most=QWEN_BLOCKS)

QWEN = Profile("qwen", QWEN_PROMPT, QWEN_PROMPT, MASK_FIRST, fit_qwen, lambda _: MarkdownParser())
QWEN2 = Profile("qwen", QWEN2_PROMPT, QWEN2_PROMPT, MASK_FIRST, fit_qwen2, MarkdownParser)
