"""Have no nudges for a while, or until you say so."""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk snooze 2h"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "time",
        nargs="*",
        metavar="TIME",
        help="45, 45m, 1h30 or 2d (default: 1h); `forever` is do not disturb; `off` ends both",
    )


def run(arguments: Namespace) -> None:
    import time
    from datetime import datetime

    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.nudging.policy import PolicyState
    from duckwalk_agent.nudging.snoozing import minutes, set_do_not_disturb, snooze
    from duckwalk_agent.storage.memory import recall

    written, now = " ".join(arguments.time) or "1h", time.time()
    with this_laptop() as laptop:
        if written.strip().lower() == "forever":
            set_do_not_disturb(laptop, now, True)
            print("Do not disturb is on. Lift it with: duckwalk snooze off")
            return
        snooze(laptop, now, length_min := minutes(written))
        until = datetime.fromtimestamp(now + 60 * length_min).strftime(
            "%H:%M" if length_min < 1440 else "%a %d %b %H:%M"
        )
        print(f"No nudges until {until}." if length_min else "The snooze is over.")
        is_silenced = recall(laptop.store, PolicyState).do_not_disturb
        if is_silenced and length_min:
            print("Nor after that, since do not disturb is on.")
        elif is_silenced:
            set_do_not_disturb(laptop, now, False)
            print("Do not disturb is off.")
