"""Take a walk now: send the duck a fresh breadcrumb and buzz it. With no duck in reach, talk on this computer."""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk walk"


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: Namespace) -> None:
    import os
    import sys

    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.projects.repository import project_here
    from duckwalk_agent.walks.setting_off import call_duck

    with this_laptop() as laptop:
        if call_duck(laptop, project_here()):
            print("The duck has your place, and is buzzing. Press its button and go.")
            return
    print("No duck is in reach, so talk it through here.", flush=True)
    os.execv(sys.executable, [sys.executable, "-P", "-m", "duckwalk", "talk"])
