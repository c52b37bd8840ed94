"""Take a walk now: send the duck a fresh breadcrumb and buzz it. With no duck in reach, talk on this computer."""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk walk"


def configure(parser: ArgumentParser) -> None:
    add_notice(parser)


def add_notice(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--notice",
        nargs="?",
        const="walk",
        default="",
        type=str.lower,
        choices=("walk", "nature", "explore"),
        metavar="KIND",
        help="take a notice walk, with one small thing to notice: walk (the default), nature or explore",
    )


def run(arguments: Namespace) -> None:
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.projects.repository import project_here
    from duckwalk_agent.walks.setting_off import set_off

    with this_laptop() as laptop:
        set_off(laptop, project_here(), notice=arguments.notice)
