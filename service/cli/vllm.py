"""`whiteout vllm`: vLLM, with the flags that suit Whiteout's requests."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from whiteout.errors import WhiteoutError
from workers.config.settings import Settings

MODEL = "Qwen/Qwen3-VL-8B-Instruct"
CONTEXT = 12_288  # tokens: an image's 2,048, the prompt and an answer's 6,144. More only makes a failure slower.
SEQUENCES = 32
MAX_PIXELS = 2048 * 32 * 32  # of an image fitted for Qwen. vLLM sets memory aside for the largest that it allows.


def arguments(model: str, host: str, port: int, sequences: int) -> list[str]:
    """Another model has other image sizes, and may have a context under `CONTEXT`, with which vLLM would not start."""
    for_qwen = [f"--max-model-len={CONTEXT}", f'--mm-processor-kwargs={{"max_pixels":{MAX_PIXELS}}}']
    return [
        model,
        f"--host={host}",
        f"--port={port}",
        *(for_qwen if "qwen" in model.lower() else ["--max-model-len=auto"]),
        f"--max-num-seqs={sequences}",
        '--limit-mm-per-prompt={"image":1,"video":0}',
        "--mm-processor-cache-gb=0",  # an image is seldom sent twice
        "--generation-config=vllm",  # the model's own has penalties, which damage tables
    ]


def vllm(settings: Settings, host: str, port: int, extra: list[str], dry_run: bool) -> int:
    given = [*arguments(settings.model or MODEL, host, port, settings.concurrency or SEQUENCES), *extra]
    program = shutil.which("vllm", path=Path(sys.executable).parent) or shutil.which("vllm")
    if not program and not dry_run:
        advice = "On Linux with a CUDA GPU, install it with: pip install '.[gpu]'"
        raise WhiteoutError("no_vllm", f"vLLM is not installed. {advice}")
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    print(f"WHITEOUT_VLM_URL=http://{shown}:{port}/v1", flush=True)
    if dry_run or not program:
        print(shlex.join(["vllm", "serve", *given]))
        return 0
    key = {"VLLM_API_KEY": settings.vlm_api_key.get_secret_value()} if settings.vlm_api_key else {}
    return os.execve(program, [program, "serve", *given], os.environ | key)  # any user could read a key in a flag
