"""Show that the duck has changed nothing in this project but TASKS.md, its history and .duckwalk/.

It goes by a record of what the duck's own process did, so your edits are never laid at its door. Exit 1 if the duck
tried to write elsewhere, or its installed code has a way of writing that --audit does not list.
"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from duckwalk.commands.options import add_json
from duckwalk_agent.commands.desk_options import add_folder

if TYPE_CHECKING:
    from duckwalk_agent.desk.verification.audit import Audit
    from duckwalk_agent.desk.verification.verdict import Verdict

EXAMPLE = "duckwalk verify --audit"
_SHOWN_FILES = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--audit", action="store_true", help="list every place that the program can write")
    add_folder(parser)
    add_json(parser)


def run(arguments: Namespace) -> int:
    from dataclasses import asdict

    from duckwalk.json_lines import print_json
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk.text import printable
    from duckwalk_agent.desk.gate import Gate
    from duckwalk_agent.desk.index import desk_root
    from duckwalk_agent.desk.verification.audit import audit
    from duckwalk_agent.desk.verification.verdict import judge
    from duckwalk_agent.desk.verification.write_sites import installed_sites
    from duckwalk_agent.projects.privacy import Privacy

    root, folders = desk_root(arguments.folder), Folders.from_environment()
    verdict = judge(Gate(root), Privacy(load_config(folders).agent.exclude))
    code = audit(root, folders, installed_sites())
    unlisted = (f"{site.module}:{site.line} uses {site.call}, and is not in the audit" for site in code.unlisted)
    violations = [*verdict.violations, *unlisted]
    if arguments.json:
        listing = {"places": code.places, "may_start": code.programs} if arguments.audit else {}
        print_json({"root": str(root), "ok": not violations, **asdict(verdict), "violations": violations, **listing})
    else:
        lines = _audit_lines(code) if arguments.audit else _verdict_lines(verdict)
        ending = [f"FAILED: {one}" for one in violations] or [f"OK: the duck has changed nothing else in {root}."]
        print(printable("\n".join([*lines, *ending])))
    return int(bool(violations))


def _verdict_lines(verdict: "Verdict") -> list[str]:
    from datetime import datetime

    from duckwalk.text import counted

    if verdict.since is None:
        return ["There is no record of the duck having written here."]
    since = f"{datetime.fromtimestamp(verdict.since):%a %d %b %H:%M}"
    lines = [f"In {counted(verdict.runs, 'run')} since {since}, the duck wrote: {', '.join(verdict.wrote)}"]
    if changed := verdict.changed_by_others:
        lines += [f"{counted(len(changed), 'file')} changed since it last looked, by you or another program:"]
        lines += [f"  {name}" for name in changed[:_SHOWN_FILES]] + ["  …"] * (len(changed) > _SHOWN_FILES)
    return lines


def _audit_lines(code: "Audit") -> list[str]:
    lines = ["DuckWalk can write:"]
    for place in code.places:
        lines += [*(f"  {path}" for path in place.paths), f"      {place.what} ({place.when})"]
    return [*lines, "It can start:", *(f"  {program}" for program in code.programs)]
