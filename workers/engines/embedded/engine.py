"""granite-docling in this process, on ONNX Runtime. A token is computed only when it is asked for."""

import json
import time
from collections.abc import Generator, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from PIL import Image
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from layout.errors import Cancelled
from workers.engines.base import Request, StreamChunk
from workers.engines.embedded import checkpoint, tiles
from workers.engines.embedded.graphs import Floats

REMEMBERED_TILES = 32  # white tiles recur on every sparse page


class EmbeddedEngine:
    kind: Literal["embedded"] = "embedded"

    def __init__(self, model: str, threads: int) -> None:
        self.model = model
        folder = checkpoint.converted(model)
        self._config = json.loads((folder / "config.json").read_text("utf-8"))
        self._longest = json.loads((folder / "preprocessor_config.json").read_text("utf-8"))["size"]["longest_edge"]
        self._side = self._config["vision_config"]["image_size"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._encoder = _session(folder / "encoder.onnx", threads)
        self._decoder = _session(folder / "decoder.onnx", threads)
        self._encode = lru_cache(REMEMBERED_TILES)(self._encode_tile)

    def stream(self, request: Request) -> Generator[StreamChunk, None, None]:
        deadline = time.monotonic() + request.seconds
        grid = tiles.tile_grid(request.image, self._longest, self._side)
        seen = []
        for tile in (tile for row in grid for tile in row):
            if request.stop.is_set():
                raise Cancelled("cancelled", "Reading was stopped.")
            seen.append(self._encode(tile.tobytes()))
            if time.monotonic() > deadline:
                yield StreamChunk("", 0, "timeout")
                return
        ids = np.array(self._tokenizer.encode(tiles.chat_prompt(grid, len(seen[0]), request.prompt)).ids)
        prompt = np.array(self._embeddings[ids])
        prompt[ids == self._config["image_token_id"]] = np.concatenate(seen)

        room = min(request.max_tokens, self._config["text_config"]["max_position_embeddings"] - len(ids))
        text = DecodeStream(skip_special_tokens=False)
        for count, token in enumerate(self._generate(prompt, room), 1):
            if token == self._config["eos_token_id"]:
                yield StreamChunk("", count, "stop")
                return
            yield StreamChunk(text.step(self._tokenizer, token) or "", count)
            if time.monotonic() > deadline:
                yield StreamChunk("", count, "timeout")
                return
        yield StreamChunk("", room, "length")

    def check(self) -> None:
        """Once loaded, it is there."""

    def close(self) -> None:
        self._encode.cache_clear()

    def _encode_tile(self, pixels: bytes) -> Floats:
        tile = Image.frombytes("RGB", (self._side, self._side), pixels)
        patches = tiles.patches(tile, self._config["vision_config"]["patch_size"])
        tokens: Floats = self._encoder.run(None, {"patches": patches})[0]
        return tokens

    def _choose(self, logits: Floats) -> int:
        return int(logits.argmax())

    def _generate(self, new: Floats, room: int) -> Iterator[int]:
        text = self._config["text_config"]
        shape = (1, text["num_key_value_heads"], len(new) + room, text["head_dim"])
        caches = [
            onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float32))
            for _ in range(2 * text["num_hidden_layers"])
        ]
        logits = np.empty((1, 1, text["vocab_size"]), np.float32)
        binding = self._decoder.io_binding()
        binding.bind_ortvalue_output("logits", onnxruntime.OrtValue.ortvalue_from_numpy(logits))
        for index, cache in enumerate(caches):  # one buffer for both, so that a step only appends
            binding.bind_ortvalue_input(f"past_{index}", cache)
            binding.bind_ortvalue_output(f"present_{index}", cache)
        length = 0
        for _ in range(room):
            length += len(new)
            step = {
                "embeddings": new[None],
                "last": np.array([length - 1], np.int32),
                "length": np.array(length, np.int32),
            }
            for name, value in step.items():
                binding.bind_cpu_input(name, value)
            self._decoder.run_with_iobinding(binding)
            token = self._choose(logits[0, 0])
            yield token
            new = np.array(self._embeddings[token : token + 1])


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3  # errors only
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
