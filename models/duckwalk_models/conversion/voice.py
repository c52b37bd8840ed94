"""Rebuilds a Piper voice (VITS, medium) as a small graph of stages over memory-mapped, mostly 8-bit weights.

The publisher's graph is a trace of PyTorch, and most of its 6,400 nodes work out shapes and mask a batch. For one
sentence at a time none of that is needed, so only the weights are taken, and the network is written out afresh.

Every stage maps a `signal` [1, channels, steps] to a `result`, and the input `stage` picks the one to run. Stage 0
reads a whole sentence. The others are convolutions that see only a few steps to each side, so they can run in pieces.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from duckwalk.errors import DuckWalkError
from duckwalk_models.conversion.onnx_graphs import MAPPED_BYTES, WeightFile
from duckwalk_models.engines.voice.piper import STAGES_KEY

_CHANNELS, _HEADS, _WINDOW = 192, 2, 4
_BINS, _BOUND, _LEAST = 10, 5.0, 1e-3
"""The duration spline: its bins, where it gives way to the identity, and its least bin size and slope."""


def convert_voice(source: Path, graph_target: Path, weights_target: Path) -> None:
    net = _Network(onnx.load(source).graph)
    stages: list[tuple[Callable[[_Network, str], str], int]] = [(_read_phonemes, 1)]
    stages += [(partial(_coupling, name=f"flow.flows.{index}"), 1) for index in (6, 4, 2, 0)]
    stages += [(partial(_decoder_level, level=level), growth) for level, growth in enumerate((8, 8, 4, 1))]
    try:
        built = [net.stage(build) for build, _ in stages]
    except KeyError as error:
        raise DuckWalkError(
            f"{source} lacks {error}. Give a Piper voice of medium quality, with one speaker."
        ) from None
    graph = built[-1][0]
    for index in reversed(range(len(built) - 1)):
        graph = net.either(index, built[index][0], graph)
    graph.input.append(helper.make_tensor_value_info("stage", TensorProto.INT64, []))
    graph.input.append(helper.make_tensor_value_info("signal", TensorProto.FLOAT, [1, None, None]))
    with weights_target.open("wb") as file:
        weights = WeightFile(file, weights_target)
        graph.initializer.extend(weights.store(name, values) for name, values in net.tensors.items())
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    layout = [(reach, growth) for (_, reach), (_, growth) in zip(built, stages, strict=True)]
    helper.set_model_props(model, {STAGES_KEY: json.dumps(layout[1:])})
    graph_target.write_bytes(model.SerializeToString(deterministic=True))


class _Network:
    """Collects nodes and their constants. `net("Add", x, 1.0)` adds a node, and returns the name of its output."""

    def __init__(self, stock: onnx.GraphProto) -> None:
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in stock.initializer}
        self.tensors: dict[str, NDArray[Any]] = {}
        # The export left some weights nameless, but each node bears its module's path.
        self.stock = {node.name.strip("/").replace("/", "."): node for node in stock.node}
        self._constants: dict[tuple[str, tuple[int, ...], bytes], str] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._reach: dict[str, int] = {}
        self._count = 0

    def __call__(self, operator: str, *inputs: Any, reach: int = 0, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._count += 1
        output = f"v{self._count}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        self._reach[output] = reach + max((self._reach.get(name, 0) for name in names), default=0)
        return output

    def stage(self, build: Callable[["_Network", str], str]) -> tuple[onnx.GraphProto, int]:
        """Its graph, and how many steps to each side can bear on one step of its result."""
        result = build(self, "signal")
        return self._graph(result), self._reach[result]

    def either(self, index: int, chosen: onnx.GraphProto, rest: onnx.GraphProto) -> onnx.GraphProto:
        return self._graph(self("If", self("Equal", "stage", index), then_branch=chosen, else_branch=rest))

    def conv(self, x: str, name: str, operator: str = "Conv", **changes: Any) -> str:
        node = self.stock[f"{name}.{operator}"]
        attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute} | changes
        weight, *bias = (self.weights[tensor] for tensor in node.input[1:])
        reach = -(-attributes["pads"][0] // attributes["strides"][0])
        return self(operator, x, self._shrunk(name, weight), *bias, reach=reach, **attributes)

    def norm(self, x: str, name: str) -> str:
        x = self("LayerNormalization", self.turn(x), self.weights[f"{name}.gamma"], self.weights[f"{name}.beta"])
        return self.turn(x)

    def turn(self, x: str) -> str:
        return self("Transpose", x, perm=[0, 2, 1])

    def rows(self, x: str, start: int, stop: int) -> str:
        return self("Slice", x, [start], [stop], [1])

    def _shrunk(self, name: str, weight: NDArray[Any]) -> Any:
        """Widened only while its layer runs. The decoder and the durations are small, and suffer from 8 bits."""
        if weight.nbytes < MAPPED_BYTES * 2:
            return weight
        if name.startswith(("dec.", "dp.")):
            return self("Cast", weight.astype(np.float16), to=TensorProto.FLOAT)
        scale = np.maximum(np.abs(weight).max(axis=(1, 2)), 1e-12) / 127
        return self("DequantizeLinear", np.rint(weight / scale[:, None, None]).astype(np.int8), scale, axis=0)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = self._constants.setdefault((array.dtype.str, array.shape, array.tobytes()), f"c{len(self._constants)}")
        self.tensors[name] = array
        return name

    def _graph(self, result: str) -> onnx.GraphProto:
        nodes, self._nodes = self._nodes, []
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, [1, None, None])
        return helper.make_graph(nodes, result, [], [output])


def _read_phonemes(net: _Network, signal: str) -> str:
    """From a row of phoneme ids and two of noise, to each phoneme's means, log deviations and log duration."""
    ids = net("Cast", net("Gather", signal, 0, axis=1), to=TensorProto.INT64)
    table = net.weights[net.stock["enc_p.emb.Gather"].input[0]]
    x = net.turn(net("Gather", table * _CHANNELS**0.5, ids))
    places = net("Cast", net("Range", 0, net("Size", ids), 1), to=TensorProto.INT32)
    own = net("Expand", net("Unsqueeze", places, [1]), [_HEADS, 1, 1])
    offsets = net("Sub", net("Add", places, np.int32(_WINDOW + 1)), own)
    offsets = net("Clip", offsets, np.int32(0), np.int32(2 * _WINDOW + 2))
    neighbours = net("Add", own, np.arange(2 * _WINDOW + 1, dtype=np.int32))
    for layer in range(6):
        attended = _attention(net, x, f"enc_p.encoder.attn_layers.{layer}", offsets, neighbours)
        x = net.norm(net("Add", x, attended), f"enc_p.encoder.norm_layers_1.{layer}")
        y = net("Relu", net.conv(x, f"enc_p.encoder.ffn_layers.{layer}.conv_1", pads=[1, 1]))
        y = net.conv(y, f"enc_p.encoder.ffn_layers.{layer}.conv_2", pads=[1, 1])
        x = net.norm(net("Add", x, y), f"enc_p.encoder.norm_layers_2.{layer}")
    return net("Concat", net.conv(x, "enc_p.proj"), _log_durations(net, x, signal), axis=1)


def _attention(net: _Network, x: str, name: str, offsets: str, neighbours: str) -> str:
    """Phonemes within `_WINDOW` of each other add a learnt key and value for their offset."""
    width = _CHANNELS // _HEADS
    query, key, value = (net("Reshape", net.conv(x, f"{name}.conv_{part}"), [_HEADS, width, -1]) for part in "qkv")
    query = net("Mul", net.turn(query), width**-0.5)
    by_offset = net("MatMul", query, np.pad(net.weights[f"{name}.emb_rel_k"][0].T, ((0, 0), (1, 1))))
    scores = net("Add", net("MatMul", query, key), net("GatherElements", by_offset, offsets, axis=2))
    shares = net("Softmax", scores)
    near = net("GatherElements", net("Pad", shares, [0, 0, _WINDOW] * 2), neighbours, axis=2)
    mixed = net("Add", net("MatMul", shares, net.turn(value)), net("MatMul", near, net.weights[f"{name}.emb_rel_v"]))
    return net.conv(net("Reshape", net.turn(mixed), [1, _CHANNELS, -1]), f"{name}.conv_o")


def _log_durations(net: _Network, x: str, signal: str) -> str:
    context = net.conv(_separable(net, net.conv(x, "dp.pre"), "dp.convs"), "dp.proj")
    moved, kept = net.rows(signal, 1, 2), net.rows(signal, 2, 3)
    for name in ("dp.flows.7", "dp.flows.5", "dp.flows.3"):
        hidden = _separable(net, net("Add", net.conv(kept, f"{name}.pre"), context), f"{name}.convs")
        moved, kept = kept, _inverse_spline(net, moved, net.conv(hidden, f"{name}.proj"))
    shift = net.weights["dp.flows.0.m"][0]
    negated_log_scale = net.weights[net.stock["dp.flows.0.Exp"].input[0]][0]
    return net("Mul", net("Sub", kept, shift), net("Exp", negated_log_scale))


def _separable(net: _Network, x: str, name: str) -> str:
    for layer in range(3):
        y = net("Gelu", net.norm(net.conv(x, f"{name}.convs_sep.{layer}"), f"{name}.norms_1.{layer}"))
        y = net("Gelu", net.norm(net.conv(y, f"{name}.convs_1x1.{layer}"), f"{name}.norms_2.{layer}"))
        x = net("Add", x, y)
    return x


def _inverse_spline(net: _Network, y: str, shape: str) -> str:
    """Undoes a rational-quadratic spline. The rows of `shape` are its bins' widths, heights and inner slopes."""
    add, sub, mul = partial(net, "Add"), partial(net, "Sub"), partial(net, "Mul")

    def knots(start: int) -> str:
        shares = net("Softmax", mul(net.rows(shape, start, start + _BINS), _CHANNELS**-0.5), axis=1)
        sizes = add(mul(shares, 2 * _BOUND * (1 - _LEAST * _BINS)), 2 * _BOUND * _LEAST)
        return sub(net("Pad", net("CumSum", sizes, 1), [0, 1, 0, 0, 0, 0]), _BOUND)

    xs, ys = knots(0), knots(_BINS)
    slopes = net("Pad", add(net("Softplus", net.rows(shape, 2 * _BINS, 3 * _BINS)), _LEAST), [0, 1, 0] * 2, 1.0)
    inside = net("Clip", y, -_BOUND, _BOUND)
    passed = net("Cast", net("GreaterOrEqual", inside, net.rows(ys, 1, _BINS)), to=TensorProto.INT64)
    left = net("ReduceSum", passed, [1])
    x0, y0, slope0 = (net("GatherElements", table, left, axis=1) for table in (xs, ys, slopes))
    right = add(left, 1)
    x1, y1, slope1 = (net("GatherElements", table, right, axis=1) for table in (xs, ys, slopes))
    width, height, rise = sub(x1, x0), sub(y1, y0), sub(inside, y0)
    slope = net("Div", height, width)
    bend = mul(rise, sub(add(slope0, slope1), mul(slope, 2.0)))
    # The root of a * t**2 + b * t = c.
    a, b, c = add(bend, mul(height, sub(slope, slope0))), sub(mul(height, slope0), bend), mul(slope, rise)
    root = net("Div", mul(c, 2.0), add(b, net("Sqrt", net("Relu", add(mul(b, b), mul(mul(a, c), 4.0))))))
    return add(add(mul(root, width), x0), sub(y, inside))


def _coupling(net: _Network, signal: str, name: str) -> str:
    """One step of the flow, backwards: half of the channels say how far to shift the other half."""
    flipped = net("Gather", signal, np.arange(_CHANNELS)[::-1], axis=1)
    kept, moved = net.rows(flipped, 0, _CHANNELS // 2), net.rows(flipped, _CHANNELS // 2, _CHANNELS)
    x, skips = net.conv(kept, f"{name}.pre"), []
    for layer in range(4):
        y = net.conv(x, f"{name}.enc.in_layers.{layer}")
        y = net("Mul", net("Tanh", net.rows(y, 0, _CHANNELS)), net("Sigmoid", net.rows(y, _CHANNELS, 2 * _CHANNELS)))
        y = net.conv(y, f"{name}.enc.res_skip_layers.{layer}")
        if layer < 3:
            x, y = net("Add", x, net.rows(y, 0, _CHANNELS)), net.rows(y, _CHANNELS, 2 * _CHANNELS)
        skips.append(y)
    return net("Concat", kept, net("Sub", moved, net.conv(net("Sum", *skips), f"{name}.post")), axis=1)


def _decoder_level(net: _Network, x: str, level: int) -> str:
    """What HiFi-GAN does at one rate, and the step up to the next."""
    if level == 0:
        x = net.conv(x, "dec.conv_pre")
    else:
        active, total = net("LeakyRelu", x, alpha=0.1), ""
        for block in range(3 * level - 3, 3 * level):
            y = net("Add", net.conv(active, f"dec.resblocks.{block}.convs.0"), x)
            y = net("Add", net.conv(net("LeakyRelu", y, alpha=0.1), f"dec.resblocks.{block}.convs.1"), y)
            total = net("Add", total, y) if total else y
        x = net("Mul", total, 1 / 3)
    if level < 3:
        return net.conv(net("LeakyRelu", x, alpha=0.1), f"dec.ups.{level}", "ConvTranspose")
    return net("Tanh", net.conv(net("LeakyRelu", x, alpha=0.01), "dec.conv_post"))
