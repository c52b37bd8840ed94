"""Show when "hey duck" would wake the duck in sound files, as if they came from its mic."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_profile

EXAMPLE = "duckwalk try wake hey-duck.wav"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3, at any rate")
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.json_lines import print_json
    from duckwalk.settings.folders import Folders
    from duckwalk_firmware.sound.files import stream_file
    from duckwalk_models.engines.loading import Engines
    from duckwalk_models.engines.wake import WakeWord, runtime_for

    for name in arguments.files:
        next(stream_file(Path(name)))  # a bad file is reported before any slow work
    runtime = runtime_for(Engines.configured(Folders.from_environment(), arguments.profile).profile.name)
    wake_word = WakeWord(runtime)
    for name in arguments.files:
        wakes = wake_word.wakes_in(stream_file(Path(name)))
        print_json({"file": name, "wakes": wakes, "peak": round(wake_word.peak, 4), "runtime": runtime})
