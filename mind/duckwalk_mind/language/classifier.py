"""A linear classifier over named features. It needs only numpy, and well under a millisecond."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duckwalk_mind import weights as shipped

WEIGHTS = Path(shipped.__file__).parent


@cache
def learnt_words(name: str) -> frozenset[str]:
    return frozenset((WEIGHTS / f"{name}.txt").read_text(encoding="utf-8").split())


def feature_keys(features: Iterable[str]) -> NDArray[np.uint32]:
    return np.unique(np.array([zlib.crc32(feature.encode()) for feature in features], dtype=np.uint32))


def grams(tokens: list[str], longest: int = 2) -> list[str]:
    padded = ["^", *tokens, "$"]
    sizes = range(1, longest + 1)
    return [" ".join(padded[start : start + size]) for size in sizes for start in range(len(padded) - size + 1)]


@dataclass(frozen=True)
class Classifier:
    labels: NDArray[np.str_]
    keys: NDArray[np.uint32]
    """The known features' checksums, sorted."""
    weights: NDArray[np.float16]
    """A row for each key, and a last one for the bias."""

    @classmethod
    @cache
    def load(cls, name: str, folder: Path = WEIGHTS) -> "Classifier":
        with np.load(folder / f"{name}.npz") as arrays:
            return cls(arrays["labels"], arrays["keys"], arrays["weights"])

    def save(self, name: str, folder: Path) -> None:
        np.savez_compressed(folder / f"{name}.npz", version=1, labels=self.labels, keys=self.keys, weights=self.weights)

    def odds(self, features: Iterable[str]) -> dict[str, float]:
        keys = feature_keys(features)
        rows = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        scores = self.weights[[*rows[self.keys[rows] == keys], -1]].sum(axis=0, dtype=np.float32)
        shares = np.exp(scores - scores.max())
        return dict(zip(self.labels.tolist(), (shares / shares.sum()).tolist(), strict=True))

    def best(self, features: Iterable[str]) -> str:
        odds = self.odds(features)
        return max(odds, key=odds.__getitem__)
