"""Which server a model's name stands for: an address, or `provider:model` from providers.toml."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.settings.toml_files import read_toml


class _Provider(Struct, frozen=True, forbid_unknown_fields=True):
    url: str
    key: str = ""


@dataclass(frozen=True)
class Served:
    url: str
    model: str
    key_variable: str = ""

    def key(self) -> str:
        if not self.key_variable:
            return ""
        if not re.fullmatch(r"[!-~]+", key := os.environ.get(self.key_variable, "").strip()):
            raise DuckWalkError(f"{self.key_variable} holds no key. Export the provider's key under that name.")
        return key


def served(name: str, config_folder: Path) -> Served | None:
    """An address may name its model after a `#`. It never gets a key: only a provider's own address does."""
    if name.lower().startswith(("http://", "https://")):
        url, _, model = name.partition("#")
        return Served(url, model)
    prefix, colon, model = name.partition(":")
    provider = _providers(config_folder).get(prefix.lower().replace("-", "_")) if colon else None
    return Served(provider.url.strip(), model, provider.key.strip()) if provider else None


def _providers(config_folder: Path) -> dict[str, _Provider]:
    own = config_folder / "providers.toml"
    try:
        providers = msgspec.convert(
            read_toml(Path(__file__).with_name(own.name)) | read_toml(own), dict[str, _Provider]
        )
    except msgspec.ValidationError:
        raise DuckWalkError(f"Each [section] of {own} takes a `url`, and perhaps a `key`. Correct it.") from None
    if not all(re.fullmatch(r"[A-Z_][A-Z\d_]*|", provider.key.strip()) for provider in providers.values()):
        raise DuckWalkError(
            f"`key` in {own} is the name of an environment variable, such as MY_KEY. Put the key there."
        )
    return providers
