"""Every place that the program can write, held against what its installed code really does."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from duckwalk.settings.folders import Folders
from duckwalk.settings.toml_files import Table, read_toml
from duckwalk.settings.wording import fill
from duckwalk_agent.desk.verification.witness import temporary_folder
from duckwalk_agent.desk.verification.write_sites import Site
from duckwalk_agent.installation.service import this_service
from duckwalk_agent.installation.shell_hook import start_up_file
from duckwalk_agent.shell.hooks import SHELLS


@dataclass(frozen=True)
class Writable:
    paths: list[str]
    what: str
    when: str
    code: list[str]
    """Each call that writes there, as `module:line`."""


@dataclass(frozen=True)
class Audit:
    places: list[Writable]
    programs: list[str]
    unlisted: list[Site]
    """Calls that write or start a program, in a module that is not declared to."""


def audit(root: Path, folders: Folders, sites: Iterable[Site]) -> Audit:
    declared, sites = read_toml(Path(__file__).with_name("places.toml")), list(sites)
    known = {"root": root, **vars(folders), "service": this_service(folders).path, "temporary": temporary_folder()}
    slots = {name: os.fspath(path) for name, path in known.items()}
    slots["shells"] = "\n".join(os.fspath(start_up_file(shell)) for shell in SHELLS)
    places = [
        Writable(
            list(dict.fromkeys(line for path in place["paths"] for line in fill(path, slots).split("\n"))),
            place["what"],
            place["when"],
            [f"{site.module}:{site.line}" for site in sites if site.kind == "writes" and _is_in(site, place)],
        )
        for place in declared["places"]
    ]
    lists = {"writes": declared["places"], "starts": declared["programs"]}
    unlisted = [site for site in sites if not any(_is_in(site, entry) for entry in lists[site.kind])]
    return Audit(places, [program["what"] for program in declared["programs"]], unlisted)


def _is_in(site: Site, entry: Table) -> bool:
    return any(fnmatchcase(site.module, module) for module in entry["modules"])
