"""Guesses what a photo shows, among ImageNet's thousand classes."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from duckwalk_models.engines.onnx_sessions import open_session

SIDE_PIXELS = 224
"""Of the square that the model was trained on."""
_MEAN, _SPREAD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


class ResNet:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path, as_written=True)
        classes = json.loads(path.with_suffix(".labels.json").read_bytes())
        self.labels: list[str] = [names.partition(",")[0] for names in classes]

    def chances(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """One for each label, from rows of red, green and blue."""
        batch = ((pixels.astype(np.float32) - _MEAN) / _SPREAD).transpose(2, 0, 1)[None]
        chances: NDArray[np.float32] = self._session.run(None, {"pixels": batch})[0][0]
        return chances
