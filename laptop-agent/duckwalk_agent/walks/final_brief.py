"""Writes the final brief in a process of its own, so that the agent holds no model and survives a crash in one."""

import sys

import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Brief, Walk
from duckwalk_agent.programs import ask_module

_TIMEOUT_S = 300


def final_brief(walk: Walk, profile: str | None = None) -> tuple[Brief, str]:
    """The brief, and what went wrong if it had to be written without the model."""
    if walk.notice:  # its entries are already written
        return walk.draft, ""
    written = ask_module("duckwalk_agent.walks.final_brief", (walk, profile), tuple[Brief, str], _TIMEOUT_S)
    return written or (walk.draft, "The language model crashed or hung. Check it with: duckwalk models verify")


def _write(walk: Walk, profile: str | None) -> tuple[Brief, str]:
    from duckwalk.settings.folders import Folders
    from duckwalk_mind.mind import Mind
    from duckwalk_models.engines.loading import Engines

    folders = Folders.from_environment()
    try:
        mind = Mind(Engines.configured(folders, profile).language(), folders.config)
    except DuckWalkError as error:
        return walk.draft if walk.draft.text else Mind(None).brief(walk.breadcrumb, walk.turns), str(error)
    return mind.brief(walk.breadcrumb, walk.turns, read_again=True), ""


if __name__ == "__main__":
    written = _write(*msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Walk, str | None]))
    sys.stdout.buffer.write(msgspec.json.encode(written))
