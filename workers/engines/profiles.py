"""What differs from model to model: its prompts, its dialect, its image size, and the order of retries."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PIL import Image

from layout.dialects.doctags import DocTagsParser
from layout.dialects.events import Parser
from layout.dialects.qwen import QwenParser

DialectName = Literal["qwen", "doctags"]
Strategy = Literal["page", "tile", "mask", "crop", "strips", "lines"]

QWEN_BLOCK = 32  # pixels: one block is one token
QWEN_BLOCKS = 2048
GRANITE_LONGEST = 2048  # pixels

# Self-hosted Qwen3-VL is reported to leave boxes out unless the format is spelt out.
QWEN_PROMPT = (
    "qwenvl html\n"
    'Transcribe the image as HTML. Wrap each element in <div class="text|table|image|formula" '
    'data-bbox="x1 y1 x2 y2">, with coordinates from 0 to 1000. Write headings as <h2> and tables as '
    "<table>. Keep empty cells. Leave out dot leaders. Write nothing for blank areas."
)


@dataclass(frozen=True)
class Profile:
    dialect: DialectName
    page_prompt: str
    table_prompt: str  # for strips
    strategies: tuple[Strategy, ...]  # for retries, from the widest to the narrowest
    fit: Callable[[Image.Image], Image.Image]
    parser: Callable[[tuple[int, int]], Parser]  # given the size of the image sent


def fit_qwen(image: Image.Image) -> Image.Image:
    """Whole blocks, few enough that the server does not resize again."""
    import cv2  # not at the top: every command loads this file for its settings
    import numpy as np

    scale = min(1.0, math.sqrt(QWEN_BLOCKS * QWEN_BLOCK**2 / (image.width * image.height)))
    width, height = (max(2, int(side * scale / QWEN_BLOCK)) * QWEN_BLOCK for side in image.size)
    method = cv2.INTER_CUBIC if scale > 0.6 else cv2.INTER_AREA  # the quicker one would then skip thin strokes
    return Image.fromarray(cv2.resize(np.asarray(image), (width, height), interpolation=method))


def fit_granite(image: Image.Image) -> Image.Image:
    scale = min(1.0, GRANITE_LONGEST / max(image.size))
    width, height = (max(1, round(side * scale)) for side in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS)


PROFILES: dict[DialectName, Profile] = {
    "qwen": Profile("qwen", QWEN_PROMPT, QWEN_PROMPT, ("mask", "crop", "strips"), fit_qwen, lambda _: QwenParser()),
    "doctags": Profile(
        "doctags",
        "Convert this page to docling.",
        "Convert table to OTSL.",
        ("strips", "lines"),
        fit_granite,
        lambda _: DocTagsParser(),
    ),
}


def profile_for(model: str, dialect: DialectName | None = None) -> Profile:
    return PROFILES[dialect or ("doctags" if "docling" in model.lower() else "qwen")]


def is_vision_model(name: str) -> bool:
    """Whether a model is known, by its name, to read images."""
    return any(part in name.lower() for part in ("docling", "-vl"))
