"""The input of `try reply` and `try brief`."""

from collections.abc import Callable

from msgspec import Struct

from duckwalk.errors import DuckWalkError
from duckwalk.json_lines import answer_each
from duckwalk.messages import Breadcrumb, Turn
from duckwalk.settings.folders import Folders
from duckwalk_mind.mind import Mind
from duckwalk_models.engines.loading import Engines

MAX_SAID_CHARACTERS = 400_000
"""Seven hours of talk."""
_SHAPE = '{"breadcrumb": {"error": "...", "diff": "..."} or null, "said": ["you", "duck", "you"]}'


class _Place(Struct):
    error: str | None = None
    diff: str | None = None


class _Line(Struct):
    said: list[str]
    breadcrumb: _Place | None = None


def answer_conversations(profile: str | None, answer: Callable[[Mind, Breadcrumb | None, list[Turn]], object]) -> None:
    """The last turn that `answer` gets has no reply: it heard nothing if the duck spoke last."""
    folders = Folders.from_environment()
    mind = Mind(Engines.configured(folders, profile).language(), folders.config)

    def answer_line(line: _Line) -> object:
        if sum(len(text) + 1 for text in line.said) > MAX_SAID_CHARACTERS:
            raise DuckWalkError(f"`said` is over {MAX_SAID_CHARACTERS:,} characters. Leave out the oldest turns.")
        given = line.breadcrumb
        place = Breadcrumb(error=given.error or "", diff=given.diff or "") if given else None
        said = [*line.said, "", ""]
        return answer(mind, place, [Turn(said[index], said[index + 1]) for index in range(0, len(line.said) + 1, 2)])

    answer_each(_Line, answer_line, _SHAPE)
