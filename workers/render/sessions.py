"""Loads OCR's networks as ONNX Runtime sessions.

Each ships in another package's wheel. It is rewritten once into a quicker form, which the user's cache folder keeps
as NAME-RECIPE-CHECKSUM.onnx. RECIPE changes with the network, the rewrites and ONNX Runtime's version.
"""

import zlib
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import onnxruntime
from onnxruntime import InferenceSession

from workers.cache import cache_folder, checksum, seal

REWRITES = [Path(__file__).with_name(name) for name in ("rewrites.py", "quantising.py")]
CUDA = "CUDAExecutionProvider"
# A search for the best algorithm would be repeated for each page's size. TF32 would change the confidences.
CUDA_OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}


def open_session(path: Path, keeps_memory: bool = False, is_draft: bool = False) -> InferenceSession:
    """Loads a network. With `keeps_memory` it is a little quicker, but never frees what its largest input needed.

    With `is_draft` it is the int8 form of OCR's recogniser.
    """
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # pages are rendered side by side
    options.enable_cpu_mem_arena = keeps_memory
    gpu = [(CUDA, CUDA_OPTIONS)] if _load_cuda() else []
    load = partial(InferenceSession, sess_options=options, providers=[*gpu, "CPUExecutionProvider"])
    name, steps = path.stem + "_draft" * is_draft, b"".join(map(Path.read_bytes, REWRITES))
    recipe = zlib.crc32(path.read_bytes(), zlib.crc32(steps + onnxruntime.__version__.encode()))
    with suppress(Exception):  # there is no usable copy, and ONNX Runtime's errors have no common base
        return load(_intact_copy(name, recipe))
    from workers.render.rewrites import rewritten  # ONNX takes a second to import

    model = rewritten(path, is_draft)
    with suppress(OSError, RuntimeError):  # with no private folder to write in, each process rewrites its own
        _cache_model(model, name, recipe)
    return load(model)


def runs_on_gpu(session: InferenceSession) -> bool:
    """Returns whether a session uses CUDA. If that was asked for and could not start, ONNX Runtime uses the CPU."""
    return CUDA in session.get_providers()


@cache
def _load_cuda() -> bool:
    """Loads the CUDA libraries that pip installed, which ONNX Runtime does not find. Returns False in a CPU build."""
    if CUDA not in onnxruntime.get_available_providers():
        return False
    onnxruntime.preload_dlls()
    return True


def _intact_copy(name: str, recipe: int) -> Path:
    copies = cache_folder().glob(f"{name}-{recipe:08x}-*.onnx")
    return next(copy for copy in copies if copy.stem.endswith(checksum(copy)))


def _cache_model(model: bytes, name: str, recipe: int) -> None:
    """Writes the model to the cache atomically, since other renderers may be loading it, and deletes older copies."""
    folder = cache_folder()
    with TemporaryDirectory(dir=folder) as scratch:
        (draft := Path(scratch, name)).write_bytes(model)
        kept = draft.replace(folder / f"{name}-{recipe:08x}-{seal(draft)}.onnx")
    for superseded in set(folder.glob(f"{name}-*.onnx")) - {kept}:
        superseded.unlink(missing_ok=True)
