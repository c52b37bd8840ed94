"""Talk a problem through on this computer's own mic and speakers.

It starts at once, from a fresh breadcrumb of the current repository. Enter is the button: it hushes the duck while
it speaks, and otherwise ends the walk and shows the brief. On a notice walk Enter starts and ends a note, and Ctrl-C
ends the walk.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_profile
from duckwalk_agent.commands.walk import add_notice

EXAMPLE = "duckwalk talk"


def configure(parser: ArgumentParser) -> None:
    add_notice(parser)
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_lab.talk import talk

    with this_laptop() as laptop:
        talk(laptop, arguments.profile, arguments.notice)
