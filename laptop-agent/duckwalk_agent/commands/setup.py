"""Install the shell hook, the agent's service and the editor's extension, or take them out again.

It asks before each. --undo leaves your walks, config and models where they are.
"""

from argparse import ArgumentParser, Namespace

from duckwalk_agent.shell.hooks import SHELLS, shell_name

EXAMPLE = "duckwalk setup"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--shell", action="append", type=shell_name, choices=SHELLS, help="repeatable (default: $SHELL)"
    )
    parser.add_argument("--undo", action="store_true", help="remove all that it installed")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(arguments: Namespace) -> None:
    import os

    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk_agent.installation.extension import extension_steps, unextension_steps
    from duckwalk_agent.installation.service import service_steps, this_service, unservice_steps
    from duckwalk_agent.installation.shell_hook import hook_steps, unhook_steps

    folders = Folders.from_environment()
    service = this_service(folders)
    if arguments.undo:
        steps = [*unhook_steps(folders), *unservice_steps(service), *unextension_steps(folders)]
    else:
        load_config(folders)  # a service with a broken one would fail where nobody looks
        shells = {*(arguments.shell or [shell_name(os.environ.get("SHELL") or "bash")])} & {*SHELLS}
        if not shells:
            print("There is no hook for your shell. Name one with --shell, or run your tests with: duckwalk run -- CMD")
        steps = [step for shell in sorted(shells) for step in hook_steps(shell, folders)]
        steps += [*service_steps(service, folders), *extension_steps(folders)]
    done = 0
    for step in steps:
        if _agrees(step.question, arguments.yes):
            print(f"  {step.do() or 'Done.'}")
            done += 1
    if not steps:
        print("Nothing is installed." if arguments.undo else "Everything is in place. Look at it with: duckwalk status")
    elif not done:
        print("Nothing was changed. Answer y, or give --yes.")


def _agrees(question: str, always: bool) -> bool:
    if always:
        print(f"{question} yes")
        return True
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print()
        return False
