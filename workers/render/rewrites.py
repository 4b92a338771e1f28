"""Rewrites a network's graph to make it quicker. Its outputs change only by rounding, unless a draft is asked for."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import ModelProto, numpy_helper

from workers.render.quantising import quantise


def rewritten(path: Path, is_draft: bool = False) -> bytes:
    model = onnx.load(path)
    del model.graph.value_info[:]
    for rewrite in STEPS[path.stem]:
        rewrite(model)
    with suppress(OSError):  # there is no temporary folder
        model = _optimised(model)
    if is_draft:
        _take_lower_lines(model)
        quantise(model)
    return bytes(model.SerializeToString())


def _take_lower_lines(model: ModelProto) -> None:
    """Makes the recogniser take lines 32 pixels high, of which two rows reach its pooling in place of three."""
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = 32
    (pooling,) = (node for node in model.graph.node if node.op_type == "AveragePool")
    for attribute in pooling.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = 2
    del model.graph.value_info[:]


def _fix_batch_size(model: ModelProto) -> None:
    """Fixes the batch's size at 1, which makes most of a decoder's nodes constants."""
    for tensor in (*model.graph.input, *model.graph.output):
        tensor.type.tensor_type.shape.dim[0].dim_value = 1


def _use_grey_input(model: ModelProto) -> None:
    """Makes the input one channel, in place of three equal ones."""
    (image,) = model.graph.input
    (first,) = (node for node in model.graph.node if image.name in node.input and node.op_type == "Conv")
    (kernel,) = (tensor for tensor in model.graph.initializer if tensor.name == first.input[1])
    kernel.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(kernel).sum(axis=1, keepdims=True), kernel.name))
    image.type.tensor_type.shape.dim[1].dim_value = 1


def _zero_subnormals(model: ModelProto) -> None:
    """Zeroes weights that have decayed to next to nothing, which are very slow to multiply on some CPUs."""
    for tensor in model.graph.initializer:
        if (weights := numpy_helper.to_array(tensor)).dtype == np.float32 and weights.ndim == 4:
            tensor.CopyFrom(numpy_helper.from_array(weights * (abs(weights) > 1e-20), tensor.name))


def _optimised(model: ModelProto) -> ModelProto:
    """Applies those of ONNX Runtime's optimisations that hold on any machine, so that loading need not."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as scratch:
        options.optimized_model_filepath = str(path := Path(scratch, "model.onnx"))
        onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
        return onnx.load(path)


STEPS = {
    "PP-OCRv6_det_small": (_use_grey_input, _zero_subnormals),
    "PP-OCRv6_rec_small": (_use_grey_input, _fix_batch_size),
}
