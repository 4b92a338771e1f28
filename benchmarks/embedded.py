"""The embedded model against plain Transformers `generate`, on the same images and for as many tokens.

python -m benchmarks.embedded PYTHON FILE...

PYTHON is an interpreter that has torch, torchvision and transformers. Loading is timed for neither.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL, PROMPT, TOKENS = "ibm-granite/granite-docling-258M", "Convert this page to docling.", 600


def by_transformers(images: list[str]) -> None:
    from PIL import Image
    from transformers import AutoModelForImageTextToText, AutoProcessor

    processor = AutoProcessor.from_pretrained(MODEL)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype="float32")
    chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": PROMPT}]}]
    for path in images:
        start = time.monotonic()
        text = processor.apply_chat_template(chat, add_generation_prompt=True)
        inputs = processor(text=text, images=[Image.open(path).convert("RGB")], return_tensors="pt")
        made = model.generate(**inputs, max_new_tokens=TOKENS, do_sample=False, use_cache=True)
        print(json.dumps([time.monotonic() - start, made.shape[1] - inputs["input_ids"].shape[1]]))


def main(python: str, paths: list[Path]) -> None:
    from benchmarks.replay import render
    from workers.engines.base import Request, image_of
    from workers.engines.choose import cores
    from workers.engines.embedded.engine import EmbeddedEngine
    from workers.engines.profiles import fit_granite

    images = [fit_granite(image_of(render(path).image)) for path in paths]
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{folder}/{number}.png" for number in range(len(images))]
        for image, name in zip(images, names, strict=True):
            image.save(name)
        told = subprocess.check_output([python, "-I", __file__, "--peer", *names], text=True)
    engine, total = EmbeddedEngine(MODEL, cores()), [0.0, 0.0]
    for path, image, (theirs, count) in zip(paths, images, map(json.loads, told.splitlines()), strict=True):
        start = time.monotonic()
        times = [time.monotonic() - start for _ in engine.stream(Request(image, PROMPT, count, 3600))]
        print(
            f"{path.name}: {count} tokens in {times[-1]:.0f} s, the first at {times[0]:.0f} s; the peer {theirs:.0f} s"
        )
        total = [total[0] + times[-1], total[1] + theirs]
    print(f"{total[1] / total[0]:.2f} times as fast")


if __name__ == "__main__":
    by_transformers(sys.argv[2:]) if sys.argv[1] == "--peer" else main(sys.argv[1], list(map(Path, sys.argv[2:])))
