"""The folders for config, state and models. `DUCKWALK_HOME` moves the first two, `DUCKWALK_MODELS` the third."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Folders:
    config: Path
    state: Path
    models: Path

    @classmethod
    def from_environment(cls) -> "Folders":
        home = _folder("DUCKWALK_HOME")
        return cls(
            config=home or platformdirs.user_config_path("duckwalk"),
            state=home or platformdirs.user_state_path("duckwalk"),
            models=_folder("DUCKWALK_MODELS") or platformdirs.user_cache_path("duckwalk") / "models",
        )


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None
