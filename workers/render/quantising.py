"""Turns the costly layers of PP-OCR's recogniser into int8, which needs no sample data."""

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, helper, numpy_helper

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
MAX_WEIGHT = 63  # with larger weights the sums overflow on a CPU that has AVX2 and no VNNI
MIXER = ["Conv", "Div", "Erf", "Add", "Mul", "Mul", "Conv"]  # two 1×1 convolutions with a GELU between them
OUTPUT = ["MatMul", "Add", "Softmax"]


def quantise(model: ModelProto) -> None:
    """Quantises the channel mixers and the output layer. Their inputs are scaled afresh in each run."""
    graph, nodes = model.graph, list[NodeProto]()
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def product(source: str, matrix: NDArray[np.float32], bias: str, result: str) -> NodeProto:
        scales = np.maximum(abs(matrix).max(axis=0), 1e-12) / np.float32(MAX_WEIGHT)
        graph.initializer.append(numpy_helper.from_array(np.round(matrix / scales).astype(np.int8), f"{result}.int8"))
        graph.initializer.append(numpy_helper.from_array(scales, f"{result}.scales"))
        inputs = [source, f"{result}.int8", f"{result}.scales", "", bias]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=RUNTIME)

    for node in graph.node:
        nodes.append(node)
        if [last.op_type for last in nodes[-len(MIXER) :]] == MIXER:
            first, name = nodes[-len(MIXER)], node.output[0]
            nodes[-len(MIXER) :] = [
                helper.make_node("Transpose", first.input[:1], [f"{name}.pixels"], perm=[0, 2, 3, 1]),
                product(f"{name}.pixels", weights[first.input[1]][:, :, 0, 0].T, first.input[2], f"{name}.wide"),
                helper.make_node("Gelu", [f"{name}.wide"], [f"{name}.active"], domain=RUNTIME),
                product(f"{name}.active", weights[node.input[1]][:, :, 0, 0].T, node.input[2], f"{name}.mixed"),
                helper.make_node("Transpose", [f"{name}.mixed"], [name], perm=[0, 3, 1, 2]),
            ]
        elif [last.op_type for last in nodes[-len(OUTPUT) :]] == OUTPUT:
            source, matrix = nodes[-3].input
            (bias,) = weights.keys() & set(nodes[-2].input)
            nodes[-3:-1] = [product(source, weights[matrix], bias, node.input[0])]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    if all(opset.domain != RUNTIME for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid(RUNTIME, 1))
