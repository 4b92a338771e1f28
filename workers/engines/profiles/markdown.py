"""Models that write Markdown with no boxes: hosted chat models, olmOCR, GLM-OCR and PaddleOCR-VL.

olmOCR's prompt is the one that it was trained on, by the Allen Institute for AI, under the Apache License 2.0
(github.com/allenai/olmocr). GLM-OCR and PaddleOCR-VL take only the names of their tasks.
"""

from dataclasses import replace
from functools import partial

from layout.answers.dialects.markdown import MarkdownParser
from workers.engines.profiles.base import MASK_FIRST, Profile
from workers.engines.profiles.sizes import fit_longest

MAX_SIDE = 2048  # pixels
OLMOCR_MAX_SIDE = 1288

PROMPT = (
    "Transcribe the image as Markdown, in reading order, exactly as it is written. Write tables as HTML <table>, with "
    "rowspan and colspan, and keep empty cells. Write formulas as LaTeX between $ or $$. Leave out dot leaders. "
    "Do not describe pictures, translate or comment. Write nothing for blank areas."
)
OLMOCR_PROMPT = (
    "Attached is one page of a document that you must process. Just return the plain text representation of this "
    "document as if you were reading it naturally. Convert equations to LateX and tables to HTML.\n"
    "If there are any figures or charts, label them with the following markdown syntax "
    "![Alt text describing the contents of the figure](page_startx_starty_width_height.png)\n"
    "Return your output as markdown, with a front matter section on top specifying values for the primary_language, "
    "is_rotation_valid, rotation_correction, is_table, and is_diagram parameters."
)

_fit, _fit_olmocr = partial(fit_longest, longest=MAX_SIDE), partial(fit_longest, longest=OLMOCR_MAX_SIDE)

MARKDOWN = Profile("markdown", PROMPT, PROMPT, MASK_FIRST, _fit, lambda _: MarkdownParser())
OLMOCR = replace(MARKDOWN, page_prompt=OLMOCR_PROMPT, table_prompt=OLMOCR_PROMPT, fit=_fit_olmocr)
GLM_OCR = replace(MARKDOWN, page_prompt="Text Recognition:", table_prompt="Table Recognition:")
PADDLE_OCR = replace(MARKDOWN, page_prompt="OCR:", table_prompt="Table Recognition:")
