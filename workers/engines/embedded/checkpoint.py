"""Fetching the embedded model, and converting it once into files that ONNX Runtime loads."""

import hashlib
import json
import logging
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
from filelock import FileLock
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm
from safetensors import deserialize

from layout.errors import ModelUnavailable
from workers.cache import cache_folder, checksum, seal
from workers.engines.embedded import graphs

log = logging.getLogger(__name__)

LAYOUT_VERSION = 1  # of the converted files: raise it when the graphs change
COPIED = ("config.json", "preprocessor_config.json", "tokenizer.json")
WEIGHTS = "model.safetensors"
MANIFEST = "manifest.json"  # the model's name, and the checksum of each converted file
DTYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}
TOLD_BYTES = 25_000_000  # between two lines about a download


def converted(model: str) -> Path:
    """Returns the folder that holds `model`, a hub name or a local folder, ready to run."""
    sources = {name: _fetch(model, name) for name in (*COPIED, WEIGHTS)}
    weights = sources[WEIGHTS].resolve()
    identity = f"{LAYOUT_VERSION} {weights} {weights.stat().st_mtime_ns}"
    folder = cache_folder() / hashlib.sha256(identity.encode()).hexdigest()[:16]
    with FileLock(folder.with_name("conversion.lock")):
        if not _is_intact(folder):
            log.info("converting the model, once, into %s", folder)
            for old in (folder, *_superseded(folder.parent, model)):
                shutil.rmtree(old, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                _convert(model, sources, Path(scratch, "model")).rename(folder)
    return folder


def _is_intact(folder: Path) -> bool:
    with suppress(OSError, KeyError):
        found = {path.name: checksum(path) for path in folder.iterdir()}
        del found[MANIFEST]
        return bool(found == _manifest(folder)["checksums"])
    return False


def _superseded(cache: Path, model: str) -> list[Path]:
    """Returns the folders that hold other conversions of this model, or that no longer say what they hold."""
    folders = (graph.parent for graph in cache.glob("*/decoder.onnx"))
    return [folder for folder in folders if _manifest(folder).get("model", model) == model]


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    return {}


def _fetch(model: str, name: str) -> Path:
    if Path(model).is_dir():
        if not Path(model, name).is_file():
            raise ModelUnavailable("model_not_found", f"The model folder {model} has no {name}.")
        return Path(model, name)
    try:
        cached = try_to_load_from_cache(model, name)
        if isinstance(cached, str):
            return Path(cached)
        if name == COPIED[0]:
            log.info("downloading %s from Hugging Face, once", model)
        return Path(hf_hub_download(model, name, tqdm_class=_Logged))
    except Exception as error:  # the hub client raises its HTTP library's errors as well as its own
        raise ModelUnavailable(
            "model_not_found",
            f"Cannot download {model} from Hugging Face ({type(error).__name__}). "
            "Check the name and the network, or pass a local folder as --model.",
        ) from error


class _Logged(tqdm):
    """A download's progress as log lines, which a terminal, a pipe and a service's log can all take."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
        self._size, self._written, self._sent = options.get("total"), options.get("initial", 0), 0
        self._told = 0

    def update(self, n: float | None = 1) -> None:
        self._written += n or 0
        self._tell()

    def update_transfer(self, n: int) -> None:
        """With this method, the hub's client counts what arrives here, and not on a second bar."""
        self._sent += n
        self._tell()

    def set_transfer_postfix_str(self, *_: object, **__: object) -> None:
        """The speed is not told."""

    def _tell(self) -> None:
        done = max(self._written, self._sent)
        if done - self._told >= TOLD_BYTES:
            self._told = done
            log.info("downloaded %.0f%s MB", done / 1e6, f" of {self._size / 1e6:.0f}" if self._size else "")


def _convert(model: str, sources: dict[str, Path], folder: Path) -> Path:
    config = json.loads(sources["config.json"].read_text("utf-8"))
    if config.get("model_type") != "idefics3" or config["text_config"].get("vocab_size") != 100352:
        raise ModelUnavailable(
            "model_unsupported",
            f"The embedded engine runs granite-docling and its fine-tunes, not {model}. "
            "Serve that model with vLLM and set WHITEOUT_VLM_URL.",
        )
    weights = {
        name: np.frombuffer(tensor["data"], DTYPES[tensor["dtype"]]).astype(np.float32).reshape(tensor["shape"])
        for name, tensor in deserialize(sources[WEIGHTS].read_bytes())
    }
    folder.mkdir(0o700)
    for name in COPIED:
        shutil.copyfile(sources[name], folder / name)
    np.save(folder / "embeddings.npy", weights["model.text_model.embed_tokens.weight"])
    onnx.save(graphs.encoder_graph(weights, config), folder / "encoder.onnx")
    onnx.save(graphs.decoder_graph(weights, config), folder / "decoder.onnx")
    checksums = {path.name: seal(path) for path in folder.iterdir()}
    (folder / MANIFEST).write_text(json.dumps({"model": model, "checksums": checksums}), "utf-8")
    seal(folder / MANIFEST)
    return folder
