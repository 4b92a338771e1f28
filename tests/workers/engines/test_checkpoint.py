"""The converted copy of the embedded model. Empty graphs stand in for the real ones."""

import json

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file

from workers.engines.embedded import graphs
from workers.engines.embedded.checkpoint import COPIED, WEIGHTS, converted


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("encoder_graph", "decoder_graph"):
        monkeypatch.setattr(graphs, name, lambda *_: onnx.ModelProto())

    def save(name, value):
        (folder := tmp_path / name).mkdir(exist_ok=True)
        for file in COPIED:
            (folder / file).write_text(json.dumps({"model_type": "idefics3", "text_config": {"vocab_size": 100352}}))
        save_file({"model.text_model.embed_tokens.weight": np.full((4, 4), value, np.float32)}, folder / WEIGHTS)
        return str(folder)

    return save


def test_it_is_converted_once_and_again_when_it_is_damaged(model):
    name = model("tuned", 1)
    embeddings = converted(name) / "embeddings.npy"
    written = embeddings.stat().st_mtime_ns
    assert (converted(name) / embeddings.name).stat().st_mtime_ns == written
    embeddings.write_bytes(embeddings.read_bytes()[:-16] + bytes(16))
    assert np.load(converted(name) / embeddings.name).min() == 1


def test_new_weights_replace_their_own_models_copy_alone(model):
    old, other = converted(model("tuned", 1)), converted(model("other", 2))
    new = converted(model("tuned", 3))
    assert (old.exists(), other.exists(), np.load(new / "embeddings.npy").min()) == (False, True, 3)
