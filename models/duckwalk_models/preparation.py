"""Makes a model ready: download, convert, quantize. The only code that reaches the internet starts here."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from filelock import FileLock

from duckwalk_models.cache import ModelCache, adapter_path
from duckwalk_models.catalogue import Model, model_label
from duckwalk_models.download import download


def fetch(cache: ModelCache, models: Iterable[Model], thorough: bool = False, keep_downloads: bool = False) -> None:
    for model in models:
        if cache.status(model, thorough) == "ready":
            continue
        cache.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(cache.folder / "fetch.lock"):
            if cache.status(model, thorough) != "ready":
                _prepare(cache, model, keep_downloads)


def download_sources(cache: ModelCache, model: Model) -> Path:
    """The folder that holds the publisher's files."""
    folder = cache.folder / "downloads" / model.downloads[0].repository.replace("/", "--")
    for file in model.downloads:
        download(file, folder / file.name)
    return folder


def _prepare(cache: ModelCache, model: Model, keep_downloads: bool) -> None:
    size_mb = sum(file.size_bytes for file in model.downloads) / 1e6
    print(f"Fetching {model_label(model)} ({size_mb:.0f} MB)", file=sys.stderr)
    sources = download_sources(cache, model)
    drafts = [cache.folder / f"{name}.part" for name in model.files]
    _convert(model, sources, drafts)
    for draft, name in zip(drafts, model.files, strict=True):
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(cache.folder / name)
    cache.write_receipt(model)
    if not keep_downloads:
        for source in model.downloads:
            (sources / source.name).unlink()


def _convert(model: Model, sources: Path, targets: list[Path]) -> None:
    from duckwalk_models.conversion.moonshine import convert_moonshine
    from duckwalk_models.conversion.resnet import convert_resnet
    from duckwalk_models.conversion.smollm import convert_smollm
    from duckwalk_models.conversion.voice import convert_voice
    from duckwalk_models.conversion.whisper import convert_whisper

    match model.kind:
        case "hearing" if model.is_moonshine:
            convert_moonshine(sources, targets)
        case "hearing":
            convert_whisper(sources, targets[0], model.quantization)
        case "language":
            convert_smollm(
                sources, targets[0], model.quantization, adapter_path(model.adapter) if model.adapter else None
            )
        case "vision":
            convert_resnet(sources, targets)
        case "voice" if model.is_streamed:
            convert_voice(sources / model.downloads[0].name, targets[0], targets[2])
            shutil.copyfile(sources / model.downloads[1].name, targets[1])
        case "voice":
            for file, target in zip(model.downloads, targets, strict=True):
                shutil.copyfile(sources / file.name, target)
