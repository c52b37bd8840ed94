"""Take one whole walk on this machine, with a simulated body.

A real agent and a real duck run as two processes, in a scratch folder. Missing models are fetched first.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_json, add_profile

EXAMPLE = 'duckwalk demo --say "It only fails on Mondays." --say "I will print the dates."'


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--say", action="append", dest="lines", metavar="TEXT", help="a line of the walker's; repeatable"
    )
    parser.add_argument(
        "--audio", action="append", dest="lines", type=Path, metavar="FILE", help="a line as a sound file"
    )
    add_profile(parser)
    parser.add_argument("--save", type=Path, metavar="DIR", help="keep the sound here")
    parser.add_argument("--mute", action="store_true", help="play no sound, and finish sooner (--json does too)")
    add_json(parser)


def run(arguments: Namespace) -> None:
    import signal
    import tempfile
    from contextlib import closing

    from msgspec.structs import asdict

    from duckwalk.json_lines import print_json
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk_firmware.sound.card import find_speaker
    from duckwalk_lab.demo.shop import WALKER_LINES
    from duckwalk_lab.demo.soundtrack import WALKER_VOICE, Soundtrack, check_lines, voice_lines
    from duckwalk_lab.demo.walkthrough import Walkthrough
    from duckwalk_lab.rig import Rig
    from duckwalk_lab.story import Story
    from duckwalk_models.catalogue import find_model
    from duckwalk_models.engines.loading import Engines
    from duckwalk_models.preparation import fetch

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that both programs are stopped too
    folders = Folders.from_environment()
    config, engines = load_config(folders), Engines.configured(folders, arguments.profile)
    lines = check_lines(arguments.lines or WALKER_LINES)
    speaker = None if arguments.json or arguments.mute else find_speaker(config.body.speaker)
    story = Story(silent=arguments.json)
    with (
        closing(Soundtrack(speaker, arguments.save)) as soundtrack,
        tempfile.TemporaryDirectory(prefix="duckwalk-") as scratch,
    ):
        fetch(engines.cache, [*engines.models, find_model(WALKER_VOICE)])
        story.chapter(
            f"DuckWalk, with the {engines.profile.name} profile{'' if speaker else ' and no sound'}. Waking the duck."
        )
        mind = asdict(config.mind) | {"profile": engines.profile.name}
        # With no sound nobody is kept waiting, so a busy computer still shows the model's own questions.
        walk = {} if speaker else {"answer_within_s": 60}
        with Rig(Path(scratch), {"mind": mind, "walk": walk}) as rig:
            for own in folders.config.glob("*"):  # the user's wording, and a model kept beside it
                if own.suffix in (".toml", ".gguf") and own.name != "config.toml":
                    (rig.duck_home / own.name).symlink_to(own)
                    (rig.laptop_home / own.name).symlink_to(own)
            walkthrough = Walkthrough(rig, story, soundtrack)
            result = walkthrough.play(voice_lines(lines, engines))
    if arguments.json:
        print_json({"profile": engines.profile.name} | result)
