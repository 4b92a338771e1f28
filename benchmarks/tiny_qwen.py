"""Qwen3-VL on a real vLLM, as far as random weights go: the flags, image tokens, continuation and hanging up.

python -m benchmarks.tiny_qwen VENV

VENV holds vLLM's CPU build. This proves nothing about accuracy.
"""

import base64
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from PIL import Image

from benchmarks.hang_up import SETTLE, WATCH, metrics
from service.cli.vllm import CONTEXT
from workers.engines.base import Request
from workers.engines.profiles import profile_for
from workers.engines.server import ServerEngine

NAME = "tiny-Qwen3-VL"
BLOCK = 32  # pixels
LEAST_BLOCKS = 64  # the processor enlarges an image with fewer
IMAGE_MARKS = 2  # tokens, which open and close an image
SIZES = {"letter page": (1700, 2200), "largest": (2048, 1024), "thin strip": (1700, 40), "scrap": (200, 40)}
START_SECONDS = 900
ON_CPU = {
    "VLLM_NO_USAGE_STATS": "1", "HF_HUB_OFFLINE": "1", "VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_CPU_KVCACHE_SPACE": "1", "VLLM_CPU_OMP_THREADS_BIND": "nobind", "OMP_NUM_THREADS": "1",
}  # fmt: skip
CPU_FLAGS = ["--dtype=float32", "--enforce-eager"]
PROFILE = profile_for(NAME)

Check = tuple[bool, str]


@contextmanager
def served(venv: Path, folder: Path) -> Iterator[str]:
    """The URL of `whiteout vllm`, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("whiteout"), "vllm", f"--model={folder}", f"--port={port}", *CPU_FLAGS]
    env = os.environ | ON_CPU | {"PATH": f"{venv / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([*command, "--dry-run"], env=env, check=True)
    server = subprocess.Popen(command, env=env, stdout=sys.stderr, start_new_session=True)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_up(port):
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit("vLLM did not start: see its log above.")
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def is_up(port: int) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"http://127.0.0.1:{port}/health").is_success
    return False


def complete(url: str, image: Image.Image | None, tokens: int, begun: str = "") -> tuple[str, int]:
    """An answer, and the tokens of its prompt."""
    content: list[dict[str, Any]] = [{"type": "text", "text": PROFILE.page_prompt}]
    if image:
        png = base64.b64encode(Request(image, "", 0, 0).png).decode()
        content.insert(0, {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}})
    body: dict[str, Any] = {"messages": [{"role": "user", "content": content}], "max_tokens": tokens, "temperature": 0}
    if begun:
        body["messages"].append({"role": "assistant", "content": begun})
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    answer = httpx.post(f"{url}/chat/completions", json=body, timeout=300).raise_for_status().json()
    return answer["choices"][0]["message"]["content"], answer["usage"]["prompt_tokens"]


def image_tokens(url: str) -> Iterator[Check]:
    besides = complete(url, None, 1)[1] + IMAGE_MARKS
    for name, size in SIZES.items():
        image = PROFILE.fit(Image.new("L", size, "white"))
        blocks, cost = (image.width // BLOCK) * (image.height // BLOCK), complete(url, image, 1)[1] - besides
        holds = cost == blocks if blocks >= LEAST_BLOCKS else cost < 2 * LEAST_BLOCKS
        yield holds, f"{name}, sent as {image.width} x {image.height}: {blocks} blocks, {cost} tokens"
    cost = complete(url, Image.new("L", (4096, 2048), "white"), 1)[1] - besides
    yield cost == 2048, f"max_pixels cuts an unfitted 4096 x 2048 to {cost} tokens"


def continuation(url: str) -> Iterator[Check]:
    image = PROFILE.fit(Image.new("L", (512, 512), "white"))
    whole, prompt = complete(url, image, 40)
    rest, longer = complete(url, image, 20, whole[:20])
    yield (rest, longer) == (whole[20:], prompt + 20), f"{whole[:20]}|{whole[20:]} was continued with {rest}"


def context(url: str) -> Iterator[Check]:
    request = Request(PROFILE.fit(Image.new("L", (512, 512), "white")), PROFILE.page_prompt, CONTEXT, 300)
    with closing(ServerEngine([url])) as engine, closing(engine.stream(request)) as chunks:
        next(chunks)
        told, refused = engine.context_length(), engine.refused_fields()
    yield (told, refused) == (CONTEXT, []), f"an overflow of its {told} tokens was mended, with {refused} left out"


def hanging_up(url: str) -> Iterator[Check]:
    request = Request(PROFILE.fit(Image.new("L", SIZES["largest"], "white")), PROFILE.page_prompt, 6144, 300)
    time.sleep(SETTLE)
    before = metrics(url)[1]
    with closing(ServerEngine([url])) as engine, closing(engine.stream(request)) as chunks:
        received = next(chunk.tokens for chunk in chunks if chunk.tokens >= 100)
    time.sleep(SETTLE)
    running, after = metrics(url)
    time.sleep(WATCH)
    stopped = not running and metrics(url) == (0, after) and after - before < request.max_tokens
    yield stopped, f"hung up at {received} of {request.max_tokens} tokens: {after - before} made, {running} running"


def main(venv: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, NAME)
        subprocess.run([venv / "bin/python", "-P", Path(__file__).with_stem("tiny_qwen_weights"), folder], check=True)
        with served(venv, folder) as url:
            failed = 0
            for check in (image_tokens, continuation, context, hanging_up):
                for holds, seen in check(url):
                    print(f"{'ok    ' if holds else 'FAILED'}  {seen}", flush=True)
                    failed += not holds
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).absolute()))
