"""Show what the duck would hear in sound files, as if they came from its mic."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_profile

EXAMPLE = "duckwalk try hear walk.wav --profile zero2"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3, at any rate")
    parser.add_argument(
        "--name", action="append", default=[], help="an identifier to listen for, as a breadcrumb gives; repeatable"
    )
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_appliance.listening.recognition import recognise
    from duckwalk_appliance.listening.turns import hear_turns
    from duckwalk_firmware.sound.files import stream_file
    from duckwalk_models.engines.loading import Engines

    for name in arguments.files:
        next(stream_file(Path(name)))  # a bad file is reported before any slow work
    hearing = Engines.configured(Folders.from_environment(), arguments.profile).hearing()
    for name in arguments.files:
        turns = hear_turns(stream_file(Path(name)), lambda samples: recognise(hearing, samples, arguments.name))
        print_json({"file": name, "turns": list(turns)})
