"""The small networks that read a page, as ONNX Runtime sessions.

Each ships in another package's wheel. It is rewritten once into a quicker form, which the user's cache folder keeps.
"""

import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from onnxruntime import InferenceSession
from platformdirs import user_cache_path

REWRITES = Path(__file__).with_name("rewrites.py")
CUDA = "CUDAExecutionProvider"
# Each crop has its own width, so tuning for a shape never pays. TF32 would change the confidences.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}


def open_session(path: Path, keeps_memory: bool = False, may_use_gpu: bool = False) -> InferenceSession:
    """One that `keeps_memory` is a little quicker, and holds what its largest input needed for ever."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # pages are rendered side by side
    options.enable_cpu_mem_arena = keeps_memory
    gpu = [(CUDA, CUDA_OPTIONS)] if may_use_gpu and CUDA in onnxruntime.get_available_providers() else []
    load = partial(InferenceSession, sess_options=options, providers=[*gpu, "CPUExecutionProvider"])
    with suppress(Exception):  # the copy is missing or damaged, and ONNX Runtime's errors have no common base
        return load(_copy_of(path))
    from workers.render.rewrites import rewritten  # ONNX takes a second to import

    model = rewritten(path)
    with suppress(OSError, RuntimeError):  # with no home to write in, each process rewrites its own
        _keep(model, _copy_of(path))
    return load(model)


def _copy_of(path: Path) -> Path:
    checksum = zlib.crc32(path.read_bytes(), zlib.crc32(REWRITES.read_bytes()))
    return user_cache_path("whiteout") / f"{path.stem}-{onnxruntime.__version__}-{checksum:08x}.onnx"


def _keep(model: bytes, path: Path) -> None:
    """All of it or none: other renderers may be loading it, or keeping their own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as scratch:
        Path(scratch, path.name).write_bytes(model)
        Path(scratch, path.name).replace(path)
