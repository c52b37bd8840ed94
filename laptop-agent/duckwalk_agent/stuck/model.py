"""The stuck score: the chance that what is failing will still be failing in ten minutes. It is a logistic model."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from duckwalk_agent.stuck.trouble import Features

DEFAULT_MODEL = Path(__file__).with_name("default-model.json")
BIAS = "bias"


class Model(Struct, frozen=True):
    weights: dict[str, float]
    version: Literal[1] = 1

    def score(self, features: Features) -> float:
        """A feature that is missing counts as nothing."""
        known = {name: value for name, value in features.items() if math.isfinite(value)} | {BIAS: 1}
        evidence = sum(weight * known.get(name, 0) for name, weight in self.weights.items())
        return 0.5 + math.tanh(evidence / 2) / 2


@cache
def default_model() -> Model:
    return msgspec.json.decode(DEFAULT_MODEL.read_bytes(), type=Model)
