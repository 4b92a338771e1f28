"""dots.ocr. Its boxes are in pixels of the image that it sees, so the server must have no cause to resize.

The prompt is the one that it was trained on: `prompt_layout_all_en`, by rednote-hilab, under the MIT License
(github.com/rednote-hilab/dots.ocr).
"""

from functools import partial

from layout.answers.dialects.dots import DotsParser
from workers.engines.profiles.base import MASK_FIRST, Profile
from workers.engines.profiles.sizes import fit_blocks

BLOCK = 28  # pixels
BLOCKS = 5000  # an A4 page at 200 dpi; the model takes up to 14,400

# vLLM puts the image where these stand. Without them it adds them itself, and a line break, which its authors avoid.
IMAGE_TOKENS = "<|img|><|imgpad|><|endofimg|>"

PROMPT = IMAGE_TOKENS + (
    "Please output the layout information from the PDF image, including each layout element's bbox, its category, "
    "and the corresponding text content within the bbox.\n\n"
    "1. Bbox format: [x1, y1, x2, y2]\n\n"
    "2. Layout Categories: The possible categories are ['Caption', 'Footnote', 'Formula', 'List-item', "
    "'Page-footer', 'Page-header', 'Picture', 'Section-header', 'Table', 'Text', 'Title'].\n\n"
    "3. Text Extraction & Formatting Rules:\n"
    "    - Picture: For the 'Picture' category, the text field should be omitted.\n"
    "    - Formula: Format its text as LaTeX.\n"
    "    - Table: Format its text as HTML.\n"
    "    - All Others (Text, Title, etc.): Format their text as Markdown.\n\n"
    "4. Constraints:\n"
    "    - The output text must be the original text from the image, with no translation.\n"
    "    - All layout elements must be sorted according to human reading order.\n\n"
    "5. Final Output: The entire output must be a single JSON object.\n"
)

_fit = partial(fit_blocks, block=BLOCK, most=BLOCKS)

DOTS = Profile("dots", PROMPT, PROMPT, MASK_FIRST, _fit, DotsParser, prompt_prefix=IMAGE_TOKENS)
