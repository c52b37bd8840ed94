"""The mind's prompts, prepared questions and word lists."""

from pathlib import Path
from typing import Literal

from duckwalk.settings.wording import Wording

SEANCES = ("cobol", "fortran", "pascal", "basic", "algol")
"""The voices in seance.toml."""


def load_wording(
    name: Literal["missions", "notes", "prompts", "questions", "seance", "words"], config_folder: Path | None = None
) -> Wording:
    return Wording(Path(__file__).with_name(f"{name}.toml"), config_folder)
