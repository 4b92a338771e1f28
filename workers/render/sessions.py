"""The small networks that read a page, as ONNX Runtime sessions.

Each ships in another package's wheel. It is rewritten once into a quicker form, which the user's cache folder keeps.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import onnxruntime
from onnxruntime import InferenceSession
from platformdirs import user_cache_path

REWRITES = Path(__file__).with_name("rewrites.py")
CUDA = "CUDAExecutionProvider"
# Each crop has its own width, so tuning for a shape never pays. TF32 would change the confidences.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}


def open_session(path: Path, keeps_memory: bool = False) -> InferenceSession:
    """One that `keeps_memory` is a little quicker, and holds what its largest input needed for ever."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # pages are rendered side by side
    options.enable_cpu_mem_arena = keeps_memory
    gpu = [(CUDA, CUDA_OPTIONS)] if CUDA in onnxruntime.get_available_providers() else []
    return InferenceSession(_rewritten(path), options, providers=[*gpu, "CPUExecutionProvider"])


def _rewritten(path: Path) -> Path | bytes:
    identity = f"{path.stat().st_size} {onnxruntime.__version__} {REWRITES.read_text('utf-8')}"
    kept = user_cache_path("whiteout") / f"{path.stem}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.onnx"
    if os.access(kept, os.R_OK):
        return kept
    from workers.render.rewrites import rewritten  # ONNX takes a second to import

    model, part = rewritten(path), kept.with_suffix(f".{os.getpid()}")
    with suppress(OSError):  # with no folder to write in, each process rewrites its own
        kept.parent.mkdir(parents=True, exist_ok=True)
        with part.open("wb") as file:
            file.write(model)
            file.flush()
            os.fsync(file)
        part.replace(kept)
    with suppress(OSError):
        part.unlink()
    return model
