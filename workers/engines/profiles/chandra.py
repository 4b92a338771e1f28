"""Chandra 2: HTML, in `div`s with `data-bbox` and `data-label`.

The prompt is the one that it was trained on: `ocr_layout` of chandra-ocr 0.2.0, by Datalab, under the Apache
License 2.0 (github.com/datalab-to/chandra). The weights are under a modified OpenRAIL-M licence.
"""

from functools import partial

from layout.answers.dialects.markdown import MarkdownParser
from workers.engines.profiles.base import MASK_FIRST, Profile
from workers.engines.profiles.sizes import fit_blocks

BLOCK = 32  # pixels
BLOCKS = 3072 * 2048 // BLOCK**2  # the most that its own client sends
MAX_TOKENS = 12_384  # of an answer, as its own client allows

_LABELS = (
    "Caption Footnote Equation-Block List-Group Page-Header Page-Footer Image Section-Header Table Text Complex-Block "
    "Code-Block Form Table-Of-Contents Figure Chemical-Block Diagram Bibliography Blank-Page"
)
_TAGS = (
    "math br i b u del sup sub table tr td p th div pre h1 h2 h3 h4 h5 ul ol li input a span img hr tbody small "
    "caption strong thead big code chem"
)
_ATTRIBUTES = "class colspan rowspan display checked type border value style href alt align data-bbox data-label"

PROMPT = (
    "OCR this image to HTML, arranged as layout blocks.  Each layout block should be a div with the data-bbox "
    "attribute representing the bounding box of the block in x0 y0 x1 y1 format.  Bboxes are normalized 0-1000. "
    "The data-label attribute is the label for the block.\n\n"
    "Use the following labels:\n" + "".join(f"- {label}\n" for label in _LABELS.split()) + "\n"
    f"Only use these tags {_TAGS.split()}, and these attributes {_ATTRIBUTES.split()}.\n\n"
    "Guidelines:\n"
    "* Inline math: Surround math with <math>...</math> tags. Math expressions should be rendered in "
    "KaTeX-compatible LaTeX. Use display for block math.\n"
    "* Tables: Use colspan and rowspan attributes to match table structure.\n"
    "* Formatting: Maintain consistent formatting with the image, including spacing, indentation, "
    "subscripts/superscripts, and special characters.\n"
    "* Images: Include a description of any images in the alt attribute of an <img> tag. Do not fill out the src "
    "property. Describe in detail inside the div tag. Also convert charts to high fidelity data, and convert "
    "diagrams to mermaid.\n"
    "* Forms: Mark checkboxes and radio buttons properly.\n"
    "* Text: join lines together properly into paragraphs using <p>...</p> tags.  Use <br> tags for line breaks "
    "within paragraphs, but only when absolutely necessary to maintain meaning.\n"
    "* Chemistry: Use <chem>...</chem> tags for chemical formulas with reactive SMILES.\n"
    "* Lists: Preserve indents and proper list markers.\n"
    "* Use the simplest possible HTML structure that accurately represents the content of the block.\n"
    "* Make sure the text is accurate and easy for a human to read and interpret.  Reading order should be correct "
    "and natural."
)

_fit = partial(fit_blocks, block=BLOCK, most=BLOCKS)

CHANDRA = Profile("chandra", PROMPT, PROMPT, MASK_FIRST, _fit, lambda _: MarkdownParser(), MAX_TOKENS)
