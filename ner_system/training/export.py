"""Writes the default network as an 8-bit ONNX graph, and reads its weights back for fine-tuning.

ONNX Runtime's 8-bit LSTM scales its input and its state by their range in the batch, which would make a
sentence's scores depend on its neighbours. So the graph pins both ranges: two input channels always hold
-FEATURE_LIMIT and +FEATURE_LIMIT, and two units of each direction always hold -1 and +1.
No weight reads them.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from ner_system.model.vocabulary import PADDING
from ner_system.training.networks.default import FEATURE_LIMIT, DefaultNetwork

Array = NDArray[Any]
_STEP = np.float32(FEATURE_LIMIT / 127)
_PINS = 2
# torch orders an LSTM's gates i, f, g, o; ONNX orders them i, o, f, g.
_GATES = [0, 3, 1, 2]
_DIRECTIONS = ("ahead", "back")
_TABLES = ("characters", "bigrams", "words")
_AS_THEY_ARE = ("spelling.table.weight", "spelling.convolution.weight", "spelling.convolution.bias")


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Array | np.generic, name: str = "") -> str:
        name = name or f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def __call__(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def quantised(self, matrix: Array, name: str) -> tuple[str, str]:
        """Weights and a scale for each column. Seven bits: processors without VNNI saturate on eight."""
        scale = np.maximum(np.abs(matrix).max(axis=-2), 1e-8).astype(np.float32) / 63
        weights = np.round(matrix / scale[..., None, :]).astype(np.int8)
        return self.constant(weights, name), self.constant(scale, f"{name}.scale")

    def save(
        self, path: Path, inputs: list[onnx.ValueInfoProto], output: str, shape: list[str | int]
    ) -> None:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        built = helper.make_graph(self.nodes, "nersys", inputs, outputs, self.constants)
        path.write_bytes(helper.make_model(built, opset_imports=opsets, ir_version=8).SerializeToString())


def export(network: DefaultNetwork, path: Path) -> None:
    weights = {name: tensor.detach().cpu().numpy() for name, tensor in network.state_dict().items()}
    graph = Graph()
    features = graph("Transpose", _features(graph, weights), perm=[1, 0, 2])
    values = graph("DequantizeLinear", features, _STEP, np.uint8(128))
    if network.convolution:
        values = _convolution(graph, weights, features, values)
    hidden = network.settings.hidden
    for layer in range(network.settings.layers):
        values = _lstm(graph, weights, layer, hidden, values)
    output = graph.constant(_skip_pins(weights["output.weight"].T, 2), "output.weight")
    scores = graph(
        "Add", graph("MatMul", values, output), graph.constant(weights["output.bias"], "output.bias")
    )
    scores = graph("Transpose", scores, perm=[1, 0, 2])

    shapes: dict[str, list[str | int]] = {name: ["samples", "steps"] for name in _TABLES}
    shapes["lengths"] = ["samples"]
    if network.spelling:
        shapes |= {"word_at": ["samples", "steps"], "spellings": ["spelled", "letters"]}
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT32, shape) for name, shape in shapes.items()]
    inputs.append(helper.make_tensor_value_info("flags", TensorProto.UINT8, ["samples", "steps", 4]))
    graph.save(path, inputs, scores, ["samples", "steps", network.tags])


def integers(*values: int) -> Array:
    return np.array(values, np.int64)


def _bytes(values: Array) -> Array:
    return (np.round(values / _STEP).clip(-127, 127) + 128).astype(np.uint8)


def _skip_pins(matrix: Array, groups: int) -> Array:
    """Adds zero rows for the pinned channels, which open each of the input's `groups` equal parts."""
    return np.concatenate([np.pad(part, ((_PINS, 0), (0, 0))) for part in np.split(matrix, groups)])


def _without_pins(matrix: Array, groups: int) -> Array:
    return np.concatenate([part[_PINS:] for part in np.split(matrix, groups)])


def _features(graph: Graph, weights: dict[str, Array]) -> str:
    """Bytes by sample, step and channel."""
    tables = {name: _bytes(weights[f"{name}.weight"]) for name in _TABLES}
    pins = np.tile(np.array([1, 255], np.uint8), (len(tables["characters"]), 1))
    tables["characters"] = np.hstack((pins, tables["characters"]))
    parts = [graph("Gather", graph.constant(table, f"{name}.weight"), name) for name, table in tables.items()]
    if _AS_THEY_ARE[0] in weights:
        table, kernel, bias = (weights[name] for name in _AS_THEY_ARE)
        graph.constant(kernel, _AS_THEY_ARE[1])
        letters = graph("Gather", graph.constant(table, _AS_THEY_ARE[0]), "spellings")
        filtered = graph("MatMul", _neighbours(graph, letters, 1, np.float32(0)), _flat_kernel(kernel))
        filtered = graph("Add", filtered, graph.constant(bias, _AS_THEY_ARE[2]))
        present = (np.arange(len(table)) != PADDING).astype(np.float32)[:, None]
        filtered = graph("Mul", filtered, graph("Gather", present, "spellings"))
        spelled = graph(
            "Clip",
            graph("ReduceMax", filtered, axes=[1], keepdims=0),
            np.float32(0),
            np.float32(FEATURE_LIMIT),
        )
        parts.append(graph("Gather", graph("QuantizeLinear", spelled, _STEP, np.uint8(128)), "word_at"))
    bits = _bytes(
        np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(float)
    )
    flags = graph("Gather", bits, graph("Cast", "flags", to=TensorProto.INT32))
    parts.append(graph("Reshape", flags, integers(0, 0, -1)))
    return graph("Concat", *parts, axis=2)


def _flat_kernel(kernel: Array) -> Array:
    return kernel.transpose(2, 1, 0).reshape(-1, len(kernel))


def _neighbours(graph: Graph, values: str, axis: int, zero: np.generic) -> str:
    """Each step's channels between those of the step before and the step after."""
    pads = np.zeros(6, np.int64)
    pads[[axis, axis + 3]] = 1
    padded = graph("Pad", values, pads, zero)
    before, after = (
        graph("Slice", padded, *map(integers, (start, end, axis))) for start, end in ((0, -2), (2, 2**31))
    )
    return graph("Concat", before, values, after, axis=2)


def _convolution(graph: Graph, weights: dict[str, Array], features: str, values: str) -> str:
    kernel = np.pad(_skip_pins(_flat_kernel(weights["convolution.weight"]), 3), ((0, 0), (_PINS, 0)))
    matrix, scale = graph.quantised(kernel, "convolution.weight")
    bias = graph.constant(np.pad(weights["convolution.bias"], (_PINS, 0)), "convolution.bias")
    window = _neighbours(graph, features, 0, np.uint8(128))
    mixed = graph(
        "MatMulIntegerToFloat", window, matrix, _STEP, scale, np.uint8(128), "", bias, domain="com.microsoft"
    )
    return graph("Min", graph("Add", values, graph("Relu", mixed)), _STEP * np.float32(127))


def _lstm(graph: Graph, weights: dict[str, Array], layer: int, hidden: int, values: str) -> str:
    def gates(name: str) -> list[Array]:
        """For each direction: inputs by gate and unit, the pinned units first."""
        both = (
            weights[f"lstms.{layer}.{direction}.{name}_l0"].reshape(4, hidden, -1)
            for direction in _DIRECTIONS
        )
        return [
            np.pad(each[_GATES], ((0, 0), (_PINS, 0), (0, 0))).reshape(4 * (hidden + _PINS), -1).T
            for each in both
        ]

    units = hidden + _PINS
    inward = np.stack([_skip_pins(each, 2 if layer else 1) for each in gates("weight_ih")])
    recurrent = np.stack([_skip_pins(each, 1) for each in gates("weight_hh")])
    bias = np.hstack((np.vstack(gates("bias_ih")), np.vstack(gates("bias_hh")))).reshape(2, 8, units)
    bias[:, :3, :_PINS] = [[-20], [20], [20]]  # shut the input, open the output, forget nothing
    state = np.zeros((2, 1, units), np.float32)
    state[:, 0, :_PINS] = -1, 1
    shape = graph("Concat", integers(2), graph("Shape", "lengths"), integers(units), axis=0)
    w, w_scale = graph.quantised(inward, f"lstms.{layer}.inward")
    r, r_scale = graph.quantised(recurrent, f"lstms.{layer}.recurrent")
    zero = graph.constant(np.zeros((2, 4 * units), np.int8))
    start = (graph("Expand", state, shape), graph("Expand", state * 50, shape))
    b = graph.constant(bias.reshape(2, -1), f"lstms.{layer}.bias")
    arguments = (values, w, r, b, "lengths", *start, "", w_scale, zero, r_scale, zero)
    states = graph(
        "DynamicQuantizeLSTM",
        *arguments,
        domain="com.microsoft",
        hidden_size=units,
        direction="bidirectional",
    )
    return graph("Reshape", graph("Transpose", states, perm=[0, 2, 1, 3]), integers(0, 0, -1))


def read_weights(path: Path, hidden: int) -> dict[str, torch.Tensor]:
    """The network's state, as exactly as eight bits hold it, without the CRF's."""
    stored = {
        each.name: numpy_helper.to_array(each)
        for each in onnx.load(path, load_external_data=False).graph.initializer
    }

    def matrix(name: str) -> Array:
        return stored[name] * stored[f"{name}.scale"][..., None, :]

    def gates(rows: Array) -> Array:
        return rows.T.reshape(4, hidden + _PINS, -1)[np.argsort(_GATES), _PINS:].reshape(4 * hidden, -1)

    weights = {name: stored[name] for name in (*_AS_THEY_ARE, "output.bias") if name in stored}
    weights |= {
        f"{name}.weight": (stored[f"{name}.weight"].astype(np.float32) - 128) * _STEP for name in _TABLES
    }
    weights["characters.weight"] = weights["characters.weight"][:, _PINS:]
    weights["output.weight"] = _without_pins(stored["output.weight"], 2).T
    if "convolution.weight" in stored:
        kernel = _without_pins(matrix("convolution.weight"), 3)[:, _PINS:]
        weights["convolution.weight"] = kernel.reshape(3, -1, kernel.shape[1]).transpose(2, 1, 0)
        weights["convolution.bias"] = stored["convolution.bias"][_PINS:]
    for layer in range(sum(name.endswith(".inward") for name in stored)):
        for index, direction in enumerate(_DIRECTIONS):
            prefix, source = f"lstms.{layer}.{direction}", f"lstms.{layer}"
            weights[f"{prefix}.weight_ih_l0"] = gates(
                _without_pins(matrix(f"{source}.inward")[index], 2 if layer else 1)
            )
            weights[f"{prefix}.weight_hh_l0"] = gates(_without_pins(matrix(f"{source}.recurrent")[index], 1))
            for name, bias in zip(
                ("bias_ih", "bias_hh"), np.split(stored[f"{source}.bias"][index], 2), strict=True
            ):
                weights[f"{prefix}.{name}_l0"] = gates(bias[None])[:, 0]
    return {name: torch.tensor(np.ascontiguousarray(array)) for name, array in weights.items()}
