"""The file format of our LoRA adapters.

An .npz holds `version`, and for each tuned weight its two factors, `<weight>.down` and `<weight>.up`, with the
LoRA scale already applied. Each is int8 with a float32 step for each rank, which halves what ships and adds an
error far below the quantizing that follows.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from duckwalk_models.conversion.tensors import Tensor

Factors = tuple[Tensor, Tensor]
"""(down, up): the weight changes by `up @ down`."""


def save_adapter(path: Path, factors: Mapping[str, Factors]) -> None:
    arrays: dict[str, Any] = {"version": np.array(1)}
    for weight, (down, up) in factors.items():
        for name, factor in ((f"{weight}.down", down), (f"{weight}.up", up.T)):
            step = np.maximum(np.abs(factor).max(axis=1, keepdims=True), 1e-12) / 127
            arrays[name], arrays[f"{name}.step"] = np.round(factor / step).astype(np.int8), step.astype(np.float32)
    np.savez_compressed(path, **arrays)


def load_adapter(path: Path) -> dict[str, Factors]:
    with np.load(path) as arrays:
        weights = [name.removesuffix(".down") for name in arrays if name.endswith(".down")]
        return {
            weight: (
                arrays[f"{weight}.down"] * arrays[f"{weight}.down.step"],
                (arrays[f"{weight}.up"] * arrays[f"{weight}.up.step"]).T,
            )
            for weight in weights
        }
