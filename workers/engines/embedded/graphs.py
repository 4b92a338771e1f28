"""An Idefics3 checkpoint, rewritten as two ONNX graphs: a tile encoder and a text decoder.

Decoding on a CPU is bound by memory traffic, so the decoder's weights are stored in 8 bits.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]
Weights = Mapping[str, Floats]
Config = Mapping[str, Any]

BLOCK = 64  # weights that share one scale
INT8_ARITHMETIC = 4  # MatMulNBits' accuracy_level
FUSED = "com.microsoft"


class _Graph:
    """Collects nodes and constants, and names their outputs."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def op(self, kind: str, *inputs: str | NDArray[Any], out: str = "", **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        outputs = (out or f"n{len(self._nodes)}").split()
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs[0]

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self.op("Add", self.op("MatMul", x, weight.T), bias)

    def linear_int8(self, x: str, weight: Floats, out: str = "") -> str:
        rows, columns = weight.shape
        blocks = weight.reshape(rows, -1, BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-12) / 127
        packed = (np.rint(blocks / scales) + 128).astype(np.uint8)
        shape = {"K": columns, "N": rows, "bits": 8, "block_size": BLOCK}
        return self.op(
            "MatMulNBits", x, packed, scales[..., 0],
            out=out, domain=FUSED, accuracy_level=INT8_ARITHMETIC, **shape,
        )  # fmt: skip

    def model(self, inputs: Mapping[str, int], outputs: list[str]) -> onnx.ModelProto:
        graph = helper.make_graph(
            self._nodes,
            "whiteout",
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def encoder_graph(weights: Weights, config: Config) -> onnx.ModelProto:
    """Returns the graph from the `patches` of one tile, (1, patches, pixels) in -1..1, to its image `tokens`."""
    vision, graph = config["vision_config"], _Graph()  # in float32: in int8 the model loops three times as often
    width, scale = vision["hidden_size"], config["scale_factor"]

    def pair(name: str) -> tuple[Floats, Floats]:
        name = f"model.vision_model.{name}"
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, *pair(name), epsilon=vision["layer_norm_eps"])

    kernel, bias = pair("embeddings.patch_embedding")
    positions = weights["model.vision_model.embeddings.position_embedding.weight"]
    x = graph.linear("patches", kernel.transpose(0, 2, 3, 1).reshape(width, -1), bias + positions)
    for index in range(vision["num_hidden_layers"]):
        layer = f"encoder.layers.{index}"
        h = norm(x, f"{layer}.layer_norm1")
        qkv = [graph.linear(h, *pair(f"{layer}.self_attn.{part}_proj")) for part in "qkv"]
        h = graph.op("MultiHeadAttention", *qkv, domain=FUSED, num_heads=vision["num_attention_heads"])
        x = graph.op("Add", x, graph.linear(h, *pair(f"{layer}.self_attn.out_proj")))
        h = graph.linear(norm(x, f"{layer}.layer_norm2"), *pair(f"{layer}.mlp.fc1"))
        h = graph.op("FastGelu", h, domain=FUSED)
        x = graph.op("Add", x, graph.linear(h, *pair(f"{layer}.mlp.fc2")))

    # Pixel shuffle: each square of scale x scale patches becomes one token.
    side = vision["image_size"] // vision["patch_size"] // scale
    x = graph.op("Reshape", norm(x, "post_layernorm"), np.array([side, scale, side, scale * width]))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([side * side, -1]))
    graph.op("MatMul", x, weights["model.connector.modality_projection.proj.weight"].T, out="tokens")
    return graph.model({"patches": TensorProto.FLOAT}, ["tokens"])


def decoder_graph(weights: Weights, config: Config) -> onnx.ModelProto:
    """Returns the graph from new `embeddings` and the caches `past_N` to the next token's `logits` and `present_N`."""
    text, graph = config["text_config"], _Graph()

    def stacked(*names: str) -> Floats:
        return np.concatenate([weights[f"model.text_model.{name}.weight"] for name in names])

    def norm(x: str, name: str) -> str:
        return graph.op("SimplifiedLayerNormalization", x, stacked(name), epsilon=text["rms_norm_eps"])

    steps = text["rope_theta"] ** -(np.arange(0, text["head_dim"], 2) / text["head_dim"])
    angles = np.outer(np.arange(text["max_position_embeddings"]), steps)
    rotary = [graph.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]
    heads = {"num_heads": text["num_attention_heads"], "kv_num_heads": text["num_key_value_heads"]}

    x, layers = "embeddings", text["num_hidden_layers"]
    for index in range(layers):
        layer, key, value = f"layers.{index}", 2 * index, 2 * index + 1
        qkv = stacked(*(f"{layer}.self_attn.{part}_proj" for part in "qkv"))
        h = graph.linear_int8(norm(x, f"{layer}.input_layernorm"), qkv)
        h = graph.op(
            "GroupQueryAttention", h, "", "", f"past_{key}", f"past_{value}", "last", "length", *rotary,
            out=f"attended_{index} present_{key} present_{value}", domain=FUSED, do_rotary=1, **heads,
        )  # fmt: skip
        x = graph.op("Add", x, graph.linear_int8(h, stacked(f"{layer}.self_attn.o_proj")))
        h = norm(x, f"{layer}.post_attention_layernorm")
        gate, up = (graph.linear_int8(h, stacked(f"{layer}.mlp.{part}_proj")) for part in ("gate", "up"))
        h = graph.op("Mul", graph.op("QuickGelu", gate, domain=FUSED, alpha=1.0), up)
        x = graph.op("Add", x, graph.linear_int8(h, stacked(f"{layer}.mlp.down_proj")))

    x = norm(graph.op("Gather", x, np.array([-1]), axis=1), "norm")
    head = weights["lm_head.weight"] if "lm_head.weight" in weights else stacked("embed_tokens")
    graph.linear_int8(x, head, out="logits")
    caches = range(2 * layers)
    inputs = {"embeddings": TensorProto.FLOAT, "last": TensorProto.INT32, "length": TensorProto.INT32}
    inputs |= {f"past_{n}": TensorProto.FLOAT for n in caches}
    return graph.model(inputs, ["logits", *(f"present_{n}" for n in caches)])
