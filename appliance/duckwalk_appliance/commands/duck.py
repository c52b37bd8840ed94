"""Run the duck.

On a Raspberry Pi it uses the pins and the sound card in the config. With --simulate it has a simulated body, which
obeys lines on standard input: press [TIMES], hold, down, up, walk, sit, say FILE, unplug, plug (the mic),
battery PERCENT, heat CELSIUS, feel.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from duckwalk.commands.options import add_events, add_profile

EXAMPLE = "duckwalk duck --profile zero2"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    add_events(parser)
    parser.add_argument("--simulate", action="store_true", help="use a simulated body")
    parser.add_argument("--hurry", action="store_true", help="with --simulate: speech passes faster than in life")
    parser.add_argument("--save", type=Path, metavar="DIR", help="with --simulate: keep what the duck says")


def run(arguments: Namespace) -> None:
    import gc
    import sys
    import threading

    from duckwalk.reports import reporter, until_stopped
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk.text import typed_lines
    from duckwalk_appliance.assembly import assemble, run_linked
    from duckwalk_appliance.upkeep.service import journal_reporter
    from duckwalk_firmware.body import real_body
    from duckwalk_models.engines.loading import Engines
    from duckwalk_models.engines.memory import give_back_memory, share_one_heap

    share_one_heap()
    folders = Folders.from_environment()
    config, report = load_config(folders), (not arguments.events and journal_reporter()) or reporter(arguments.events)
    if arguments.simulate:
        from duckwalk_firmware.simulation.puppet import Puppet

        puppet = Puppet(config.body, report, arguments.hurry, arguments.save)
    body = puppet.body if arguments.simulate else real_body(config.body)
    if body.accelerometer is None:
        print("No accelerometer was found, so the duck will not wait for you to walk.", file=sys.stderr)
    with assemble("duck", body, Engines.configured(folders, arguments.profile), config, report) as parts:
        if arguments.simulate:
            threading.Thread(target=puppet.obey, args=[typed_lines()], daemon=True).start()
        gc.freeze()  # so that collecting after each turn looks only at what is new
        give_back_memory()
        run_linked(parts, until_stopped())
