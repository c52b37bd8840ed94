"""Show the diary entry and the facts that a spoken note would become.

Reads lines of {"mission", "said": "what the walker said"} on standard input. A line may also give a "name".
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_profile

EXAMPLE = """echo '{"mission": "Find something red.", "said": "Um, a red door on the corner."}' | duckwalk try note"""
MAX_NOTE_CHARACTERS = 20_000
"""Twenty minutes of talk, where the duck listens for one."""
_SHAPE = '{"mission": "Find something red.", "said": "what the walker said"}'


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from msgspec import Struct

    from duckwalk.errors import DuckWalkError
    from duckwalk.json_lines import answer_each
    from duckwalk.messages import Entry
    from duckwalk.settings.folders import Folders
    from duckwalk_mind.noticing import load_noticer
    from duckwalk_models.engines.loading import Engines

    class Line(Struct):
        said: str
        mission: str | None = None
        name: str | None = None

    noticer = load_noticer(Engines.configured(Folders.from_environment(), arguments.profile))

    def answer(line: Line) -> Entry:
        mission, name = line.mission or "", line.name or ""
        if len(line.said) + len(mission) + len(name) > MAX_NOTE_CHARACTERS:
            raise DuckWalkError(f"The note is over {MAX_NOTE_CHARACTERS:,} characters. Split it into several lines.")
        return noticer.entry(mission, line.said, name)

    answer_each(Line, answer, _SHAPE)
