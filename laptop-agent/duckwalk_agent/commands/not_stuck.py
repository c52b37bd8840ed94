"""Say that you are not stuck. This trouble gets no more nudges, and the score learns from it."""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk not-stuck"


def configure(parser: ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: Namespace) -> None:
    import time

    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.nudging.snoozing import not_stuck

    with this_laptop() as laptop:
        was_trouble = not_stuck(laptop, time.time())
    print("Noted. No more nudges about this trouble." if was_trouble else "Noted. Nothing was failing anyway.")
