"""What is in the cache, for `models list` and `models verify`."""

from dataclasses import dataclass, replace
from pathlib import Path

from duckwalk_models.cache import ModelCache, Status
from duckwalk_models.catalogue import CATALOGUE, QUANTIZATIONS, model_label
from duckwalk_models.profiles import PROFILES


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    status: Status
    path: str
    download_mb: int
    size_mb: int
    profiles: tuple[str, ...]


def take_inventory(folder: Path, thorough: bool) -> list[Entry]:
    """The whole catalogue, and any other quantization of it that has been made."""
    models = list(CATALOGUE.values())
    variants = [replace(model, quantization=form) for model in models if model.quantization for form in QUANTIZATIONS]
    models += [model for model in variants if model not in models and (folder / model.files[0]).exists()]
    entries = []
    for model in models:
        name, files = model_label(model), [folder / file for file in model.files]
        entries.append(
            Entry(
                name=name,
                kind=model.kind,
                status=ModelCache(folder).status(model, thorough),
                path=str(files[0]),
                download_mb=round(sum(file.size_bytes for file in model.downloads) / 1e6),
                size_mb=round(sum(file.stat().st_size for file in files if file.exists()) / 1e6),
                profiles=tuple(
                    p.name for p in PROFILES.values() if name in (p.hearing, p.language, p.voice, p.noticing)
                ),
            )
        )
    return entries
