"""`whiteout vllm`: vLLM, with the flags that suit Whiteout's requests."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from layout.errors import BadOption, WhiteoutError
from workers.config.settings import DialectName, Settings
from workers.engines.profiles import chandra, profile_for

MODEL = "Qwen/Qwen3-VL-8B-Instruct"
CONTEXT = 12_288  # tokens: an image's 2,048, the prompt and an answer's 6,144. More only makes a failure slower.
SEQUENCES = 32
MAX_PIXELS = 2048 * 32 * 32  # of an image fitted for Qwen. vLLM sets memory aside for the largest that it allows.
CHANDRA_CONTEXT = 20_480  # tokens: an image's 6,144, the prompt and an answer's 12,384


def arguments(model: str, host: str, port: int, sequences: int, dialect: DialectName | None = None) -> list[str]:
    return [
        model,
        f"--host={host}",
        f"--port={port}",
        *_model_flags(model, dialect),
        f"--max-num-seqs={sequences}",
        '--limit-mm-per-prompt={"image":1,"video":0}',
        "--mm-processor-cache-gb=0",  # an image is seldom sent twice
        "--generation-config=vllm",  # the model's own has penalties, which damage tables
    ]


def vllm(settings: Settings, host: str, port: int, extra: list[str], dry_run: bool) -> int:
    model, dialect = (settings.model, settings.dialect) if settings.model else (MODEL, None)
    if profile_for(model, dialect).dialect == "dots":
        _require_remote_code_choice(model, extra)
    given = [*arguments(model, host, port, settings.concurrency or SEQUENCES, dialect), *extra]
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


def _model_flags(model: str, dialect: DialectName | None) -> list[str]:
    """Returns the flags that depend on the model. vLLM does not start with a context longer than the model's own."""
    dialect = profile_for(model, dialect).dialect
    if dialect == "chandra":
        return _size_flags(CHANDRA_CONTEXT, chandra.BLOCKS * chandra.BLOCK**2)
    if dialect == "dots":
        return ["--max-model-len=auto", "--chat-template-content-format=string"]
    return _size_flags(CONTEXT, MAX_PIXELS) if "qwen" in model.lower() else ["--max-model-len=auto"]


def _size_flags(context: int, max_pixels: int) -> list[str]:
    return [f"--max-model-len={context}", f'--mm-processor-kwargs={{"max_pixels":{max_pixels}}}']


def _require_remote_code_choice(model: str, extra: list[str]) -> None:
    """Raises `BadOption` unless the user has allowed or forbidden remote code, or has a config file that may."""
    flags = {flag.partition("=")[0].replace("_", "-") for flag in extra}
    if flags.isdisjoint({"--trust-remote-code", "--no-trust-remote-code", "--config"}):
        raise BadOption(
            "remote_code_needed",
            f"To load {model}, vLLM must run Python code from the model's repository, with your permissions. "
            "If you trust that code, add --trust-remote-code.",
        )
