"""Count the steps in recordings of an accelerometer, and show when walking was noticed.

Each file is CSV, plain or gzipped, with the header t_s,x,y,z: seconds, and m/s² with gravity.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk try steps walk.csv"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")


def run(arguments: Namespace) -> None:
    from pathlib import Path

    from duckwalk.json_lines import print_json
    from duckwalk_firmware.simulation.recordings import read_recording, replay

    for name in arguments.files:
        gait = replay(read_recording(Path(name)))
        counts = {"steps": round(gait.steps), "walking_s": round(gait.walking_s, 1)}
        print_json({"file": name, **counts, "first_walking_s": gait.first_walking_s})
