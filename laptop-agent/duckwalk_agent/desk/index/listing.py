"""Which files of a project belong in the index. None is opened here, but for .gitignore."""

import os
import stat
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckwalk.errors import DuckWalkError
from duckwalk.text import decode
from duckwalk_agent.desk.gate import FOLDER
from duckwalk_agent.projects.git import git, git_names
from duckwalk_agent.projects.privacy import Privacy
from duckwalk_agent.projects.repository import project_here, project_root, read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_FILES = 200_000
_QUICK_LOOK = 5000
"""Files, where there is no git: the folder may be all of someone's home."""
_LISTING_BYTES = 400 * MAX_FILES
_NEVER = frozenset(
    f"{FOLDER} .git .hg .svn .jj node_modules site-packages __pycache__ .venv .tox .nox .mypy_cache .pytest_cache "
    ".ruff_cache .hypothesis .gradle .next .terraform".split()
)
"""Nobody's own work, even where nothing says to ignore it."""

_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Each .gitignore that applies, the deepest first, with its folder."""


def desk_root(folder: Path | None) -> Path:
    """The project that a folder is in. One that its repository ignores, such as an installed package, is its own."""
    if folder and not folder.is_dir():
        raise DuckWalkError(f"{folder} is not a folder. Give -C the folder of your project.")
    root = project_root(folder) if folder else project_here()
    folder = (folder or Path.cwd()).resolve()
    return folder if folder != root and git(root, "check-ignore", "--", os.fspath(folder)) else root


def list_files(root: Path, privacy: Privacy, named: set[str] | None = None) -> dict[str, os.stat_result]:
    """With `named`, a quick look for files of those names only."""
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", "-z")
    known_to_git = git_names(root, *listing, max_bytes=_LISTING_BYTES) if os.path.lexists(root / ".git") else []

    @cache
    def is_own(folder: str) -> bool:
        """Git lists whatever its index holds: a path that leads outside, or a file whose folder is now a link."""
        parent, _, name = folder.rpartition("/")
        is_inside = name != ".." and not (root / folder).is_symlink()
        return not folder or (name not in _NEVER and is_inside and is_own(parent))

    names: Iterable[str] = known_to_git or islice(_walk(root, privacy), None if named is None else _QUICK_LOOK)
    files = {}
    for count, name in enumerate(names if named is None else (one for one in names if one.rpartition("/")[2] in named)):
        if count == MAX_FILES:
            raise DuckWalkError(
                f"{root} has over {MAX_FILES:,} files. Ignore or exclude some, or choose another folder."
            )
        # A name that cannot be printed could not be shown as a place to look.
        is_wanted = name.isprintable() and not name.startswith("/") and privacy.may_read(root, name)
        if is_wanted and is_own(name.rpartition("/")[0]):
            try:
                details = os.lstat(f"{root}/{name}")
            except OSError:
                continue
            if stat.S_ISREG(details.st_mode):
                files[name] = details
    return files


def _walk(root: Path, privacy: Privacy) -> Iterator[str]:
    """Where there is no git to ask."""
    waiting: list[tuple[str, _Rules]] = [("", ())]
    while waiting:
        folder, rules = waiting.pop()
        try:
            with os.scandir(root / folder) as found:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in found}
        except OSError:
            continue
        if folder and "pyvenv.cfg" in entries:
            continue
        if ".gitignore" in entries:
            rules = ((folder, _read_rules(root / folder / ".gitignore")), *rules)
        for name, is_folder in entries.items():
            path = folder + name + "/" * is_folder
            if name in _NEVER or _is_ignored(path, rules):
                continue
            if not is_folder:
                yield path
            elif not privacy.excludes(root / path):
                waiting.append((path, rules))


def _read_rules(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in decode(read_text(path) or b"").split("\n"):
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:  # git, too, passes over a line that is no pattern
            continue
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
