"""DeepSeek-OCR.

The prompt is the one that it was trained on, by DeepSeek, under the MIT License (github.com/deepseek-ai/DeepSeek-OCR).
"""

from functools import partial

from layout.answers.dialects.deepseek import DeepSeekParser
from workers.engines.profiles.base import MASK_FIRST, Profile
from workers.engines.profiles.sizes import fit_longest

MAX_SIDE = 3 * 640  # pixels: it cuts a page into two tiles by three

PROMPT = "<|grounding|>Convert the document to markdown."

_fit = partial(fit_longest, longest=MAX_SIDE)

DEEPSEEK = Profile("deepseek", PROMPT, PROMPT, MASK_FIRST, _fit, lambda _: DeepSeekParser())
