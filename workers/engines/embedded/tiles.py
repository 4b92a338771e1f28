"""Cutting an image into the tiles that granite-docling reads, and the prompt that holds them."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image

IMAGE_TOKEN = "<image>"
_BOUNDARY = "<fake_token_around_image>"


def tile_grid(image: Image.Image, longest: int, side: int) -> list[list[Image.Image]]:
    """Returns rows of square tiles, and last a row with the whole image in one tile."""
    scale = longest / max(image.size)
    size = [max(2, 2 * math.ceil(int(length * scale + 1e-6) / 2)) for length in image.size]
    columns, rows = (math.ceil(length / side) for length in size)
    image = image.convert("RGB").resize((size[0], size[1]), Image.Resampling.LANCZOS)
    image = image.resize((columns * side, rows * side), Image.Resampling.LANCZOS)
    grid = [
        [image.crop((x * side, y * side, (x + 1) * side, (y + 1) * side)) for x in range(columns)] for y in range(rows)
    ]
    return [*grid, [image.resize((side, side), Image.Resampling.LANCZOS)]]


def patches(tile: Image.Image, size: int) -> NDArray[np.float32]:
    across = tile.width // size
    pixels = np.asarray(tile, np.float32) / np.float32(127.5) - np.float32(1)
    return pixels.reshape(across, size, across, size, 3).transpose(0, 2, 1, 3, 4).reshape(1, across**2, -1)


def chat_prompt(grid: list[list[Image.Image]], tokens_per_tile: int, prompt: str) -> str:
    slots = IMAGE_TOKEN * tokens_per_tile
    rows = "".join(
        "".join(f"{_BOUNDARY}<row_{y}_col_{x}>{slots}" for x in range(1, len(row) + 1)) + "\n"
        for y, row in enumerate(grid[:-1], 1)
    )
    return (
        f"<|start_of_role|>user<|end_of_role|>{rows}\n{_BOUNDARY}<global-img>{slots}{_BOUNDARY}{prompt}"
        "<|end_of_text|>\n<|start_of_role|>assistant<|end_of_role|>"
    )
