"""What differs from model to model: its prompts, its dialect, its image size, and the order of retries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from PIL import Image

from layout.answers.dialects.events import Parser
from workers.config.settings import DialectName

Strategy = Literal["page", "tile", "mask", "crop", "strips", "lines"]

MASK_FIRST: tuple[Strategy, ...] = ("mask", "crop", "strips")


@dataclass(frozen=True)
class Profile:
    dialect: DialectName
    page_prompt: str
    table_prompt: str  # for strips
    strategies: tuple[Strategy, ...]  # for retries, from the widest to the narrowest
    fit: Callable[[Image.Image], Image.Image]
    parser: Callable[[tuple[int, int]], Parser]  # given the size of the image sent
    max_tokens: int = 6144  # for one answer; this ends a loop that the detector misses
    prompt_prefix: str = ""  # with which every prompt must start, the user's too
    has_own_prompt: bool = False  # the user's

    def with_prompt(self, prompt: str) -> "Profile":
        prompt = prompt if self.prompt_prefix in prompt else self.prompt_prefix + prompt
        table_prompt = prompt if self.table_prompt == self.page_prompt else self.table_prompt
        return replace(self, page_prompt=prompt, table_prompt=table_prompt, has_own_prompt=True)
