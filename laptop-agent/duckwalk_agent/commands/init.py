"""Print the hook that tells the agent how each command went.

`duckwalk setup` installs it for you, in a way that starts no Python when a shell opens. By hand, put the example's
line in ~/.bashrc or ~/.zshrc, or `duckwalk init fish | source` in config.fish.
"""

from argparse import ArgumentParser, Namespace

from duckwalk_agent.shell.hooks import SHELLS, hook, shell_name

EXAMPLE = 'eval "$(duckwalk init bash)"'


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "shell", type=shell_name, choices=SHELLS, metavar="SHELL", help="bash (5.1 or later), zsh or fish"
    )


def run(arguments: Namespace) -> None:
    import os
    import sys

    from duckwalk.settings.folders import Folders

    sys.stdout.buffer.write(os.fsencode(hook(arguments.shell, Folders.from_environment().state)))
