"""Reads a safetensors file a tensor at a time. The safetensors package cannot give numpy SmolLM2's bfloat16."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

Tensor = NDArray[np.float32]


def read_tensors(path: Path) -> Iterator[tuple[str, Tensor]]:
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        header.pop("__metadata__", None)
        start = file.tell()
        for name, entry in tqdm(header.items(), desc="converting", unit=" tensors", disable=None):
            if entry["dtype"] == "I64":  # a counter that training left
                continue
            first, last = entry["data_offsets"]
            file.seek(start + first)
            stored = np.frombuffer(file.read(last - first), {"F32": "<f4", "BF16": "<u2"}[entry["dtype"]])
            if entry["dtype"] == "BF16":
                stored = (stored.astype(np.uint32) << 16).view(np.float32)
            yield name, stored.reshape(entry["shape"])
