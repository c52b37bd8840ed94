"""The image model's guesses at a photo. It says nothing unless it is sure, and of the same thing in three views."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from duckwalk_models.cache import ModelCache
from duckwalk_models.catalogue import CATALOGUE
from duckwalk_models.engines.vision import SIDE_PIXELS, ResNet
from duckwalk_models.preparation import fetch

MODEL = CATALOGUE["resnet-50"]
DOWNLOAD = f"a {sum(file.size_bytes for file in MODEL.downloads) / 1e6:.0f} MB image model from huggingface.co"
_SURE = 0.8
"""The mean over the views. Of 28 pictures from scikit-image and scikit-learn, the surest wrong guess reached 0.76."""
_FAMILIES = {
    "bird": [*range(7, 25), *range(80, 101), *range(127, 147)],
    "dog": [*range(151, 269)],
    "cat": [*range(281, 286)],
    "insect": [*range(300, 327)],
    "fungus": [947, *range(991, 998)],
}
"""By ImageNet's numbers. It may be sure of a bird, and not of which."""


def has_model(models_folder: Path) -> bool:
    return ModelCache(models_folder).status(MODEL) == "ready"


def guess(models_folder: Path, jpeg: bytes) -> tuple[str, ...]:
    """It fetches the model if need be, so the user must have been told."""
    fetch(cache := ModelCache(models_folder), [MODEL])
    model, image = ResNet(cache.path(MODEL)), Image.open(io.BytesIO(jpeg)).convert("RGB")
    square, larger = (SIDE_PIXELS,) * 2, (SIDE_PIXELS * 9 // 7,) * 2
    whole = ImageOps.mirror(image.resize(larger))
    views = [whole, *(ImageOps.fit(image, square, bleed=margin) for margin in (0.0625, 0.18))]
    chances = np.mean([model.chances(np.asarray(view)) for view in views], axis=0)
    families = [name for name, members in _FAMILIES.items() if chances[members].sum() >= _SURE]
    return (*families, *(model.labels[index] for index in np.flatnonzero(chances >= _SURE)))
