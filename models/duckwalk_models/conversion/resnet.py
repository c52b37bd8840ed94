"""Writes a ResNet of bottleneck blocks out as an ONNX graph, with 8-bit weights and its normalisations folded in."""

import json
from pathlib import Path

import numpy as np

from duckwalk_models.conversion.onnx_graphs import Graph, WeightFile, to_bytes
from duckwalk_models.conversion.tensors import Tensor, read_tensors

_EPSILON = 1e-5
"""PyTorch's, in a batch normalisation."""


def convert_resnet(sources: Path, targets: list[Path]) -> None:
    graph_path, weights_path, labels_path = targets
    config = json.loads((sources / "config.json").read_bytes())
    with weights_path.open("wb") as file:
        graph = Graph(WeightFile(file, weights_path))
        network = _Network(graph, dict(read_tensors(sources / "model.safetensors")))
        graph.save(graph_path, {"chances": network.chances(graph.input("pixels", [1, 3, "y", "x"]), config["depths"])})
    names = config["id2label"]
    labels_path.write_text(json.dumps([names[str(index)] for index in range(len(names))]))


class _Network:
    def __init__(self, graph: Graph, tensors: dict[str, Tensor]) -> None:
        self._op, self._tensors = graph.op, tensors

    def chances(self, pixels: str, depths: list[int]) -> str:
        op = self._op
        seen = op("Relu", self._convolved(pixels, "resnet.embedder.embedder", stride=2))
        seen = op("MaxPool", seen, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage, depth in enumerate(depths):
            for block in range(depth):
                stride = 2 if stage and not block else 1
                seen = self._block(seen, f"resnet.encoder.stages.{stage}.layers.{block}", stride)
        pooled = op("Flatten", op("GlobalAveragePool", seen))
        weights, bias = self._tensors["classifier.1.weight"], self._tensors["classifier.1.bias"]
        return op("Softmax", op("Gemm", pooled, self._narrow(weights), bias, transB=1))

    def _block(self, seen: str, name: str, stride: int) -> str:
        inner = self._op("Relu", self._convolved(seen, f"{name}.layer.0"))
        inner = self._op("Relu", self._convolved(inner, f"{name}.layer.1", stride))
        if f"{name}.shortcut.convolution.weight" in self._tensors:
            seen = self._convolved(seen, f"{name}.shortcut", stride)
        return self._op("Relu", self._op("Add", seen, self._convolved(inner, f"{name}.layer.2")))

    def _convolved(self, seen: str, name: str, stride: int = 1) -> str:
        kernel = self._tensors[f"{name}.convolution.weight"]
        gain, bias, mean, variance = (
            self._tensors[f"{name}.normalization.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + _EPSILON)
        folded = self._narrow(kernel * scale[:, None, None, None])
        pads = [kernel.shape[-1] // 2] * 4
        return self._op("Conv", seen, folded, bias - mean * scale, strides=[stride, stride], pads=pads)

    def _narrow(self, weights: Tensor) -> str:
        return self._op("DequantizeLinear", *to_bytes(weights, axis=0), axis=0)
