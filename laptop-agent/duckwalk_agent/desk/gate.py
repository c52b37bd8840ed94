"""The one way to write inside a repository. It allows TASKS.md, the history file and what is under .duckwalk/.

No file is written in place. A new one is made under .duckwalk/ and renamed over the old name, through descriptors of
folders that were opened without following links. So a link that appears at any moment is at worst replaced itself.
"""

import errno
import fcntl
import os
import re
import secrets
import sqlite3
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.storage.database import Migrations, Unwritable, migrate
from duckwalk.text import encoding_of

TASKS = "TASKS.md"
HISTORY = "DUCK_HISTORY.md"
FOLDER = ".duckwalk"
MAX_TEXT_BYTES = 8_000_000

passing: ContextVar[str] = ContextVar("passing", default="")
"""The name that the gate is writing at this moment, by which the witness tells its writes from any other."""

_IGNORE_ALL = b"*\n"
_AS_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_EDIT_TRIES = 5
_BUSY_S = 30
_STORE_FILES = ("", "-journal", "-wal", "-shm")
_APPLICATION_ID = slice(68, 72)
"""Where SQLite's header keeps a number of the application's choosing."""


class Refused(DuckWalkError):
    """The name is not the duck's to write, or what stands there is not a plain file."""


def is_allowed(name: str) -> bool:
    top, *rest = name.split("/")
    is_plain = all(part not in ("", ".", "..") and part.isprintable() for part in rest)
    return top == FOLDER and is_plain if rest else top in (TASKS, HISTORY)


class Gate:
    def __init__(self, root: Path) -> None:
        """Touches nothing. Names are relative to the root, as in `TASKS.md` or `.duckwalk/cases/1.md`."""
        self.root = root.resolve()

    def replace(self, name: str, text: str) -> None:
        self.edit(name, lambda _: text)

    def edit(self, name: str, change: Callable[[str], str]) -> None:
        """Replaces the text ("" if there is no file) with `change(text)`, keeping its encoding, line ends and rights.

        Two ducks take turns. If an editor saves the file meanwhile, `change` is called again with what it saved.
        """
        outside = copy_context()  # whatever `change` itself writes has not passed the gate
        with self._writing(name) as (own, folder, leaf):
            for _ in range(_EDIT_TRIES):
                saved = self._saved(folder, leaf, name)
                text, encode = _decoded(saved or b"", name)
                if (content := encode(outside.run(change, text))) == saved:
                    return
                with _draft(own, content, _mode(folder, leaf, name)) as draft:
                    if self._saved(folder, leaf, name) == saved:
                        os.replace(draft, leaf, src_dir_fd=own, dst_dir_fd=folder)
                        return
        raise Refused(f"{self.root / name} keeps changing. Close what is writing to it, and try again.")

    def open_store(self, name: str, parts: Mapping[str, Migrations], *, is_cache: bool = False) -> sqlite3.Connection:
        """The SQLite file `.duckwalk/<name>`, made if need be, with each part's tables up to date.

        A cache is started afresh if it is damaged or was made elsewhere, so one that came with a checkout is not read.
        """
        name = f"{FOLDER}/{name}"
        with self._writing(name) as (_, folder, leaf):
            if is_cache and _was_made_here(folder, leaf):
                with suppress(sqlite3.DatabaseError):
                    return self._ready_store(folder, leaf, name, parts, "OFF")
            if is_cache:
                _remove_store(folder, leaf)
            try:
                return self._ready_store(folder, leaf, name, parts, "OFF" if is_cache else "FULL")
            except sqlite3.DatabaseError as error:
                raise DuckWalkError(f"{self.root / name} is damaged: {error}. Move it aside.") from None

    def read_store(self, name: str, *, is_cache: bool = False) -> sqlite3.Connection | None:
        """The same file, read-only, or None if there is none to trust. Writes nothing."""
        name = f"{FOLDER}/{name}"
        with suppress(FileNotFoundError), self._folder_of(name, create=False) as (folder, leaf):
            if (not is_cache or _was_made_here(folder, leaf)) and self._has_store(folder, leaf, name):
                return self._connect(folder, leaf, name, "ro")
        return None

    def remove_store(self, name: str) -> None:
        with self._writing(f"{FOLDER}/{name}") as (_, folder, leaf):
            _remove_store(folder, leaf)

    @contextmanager
    def _writing(self, name: str) -> Iterator[tuple[int, int, str]]:
        """Descriptors of .duckwalk/, locked, and of the name's own folder; and the name's last part."""
        _check(name)
        token = passing.set(name)
        try:
            with self._folder_of(f"{FOLDER}/.gitignore", create=True) as (own, ignore):
                fcntl.flock(own, fcntl.LOCK_EX)
                if stat.S_IMODE(os.fstat(own).st_mode) != 0o700:
                    os.fchmod(own, 0o700)
                if self._saved(own, ignore, f"{FOLDER}/{ignore}") != _IGNORE_ALL:
                    with _draft(own, _IGNORE_ALL, 0o600) as draft:
                        os.replace(draft, ignore, src_dir_fd=own, dst_dir_fd=own)
                with self._folder_of(name, create=True) as (folder, leaf):
                    yield own, folder, leaf
        except OSError as error:
            raise Unwritable(
                f"Cannot write {self.root / name}: {error.strerror}. Check the folder's rights and the free space."
            ) from None
        finally:
            passing.reset(token)

    @contextmanager
    def _folder_of(self, name: str, create: bool) -> Iterator[tuple[int, str]]:
        _check(name)
        *parts, leaf = name.split("/")
        with ExitStack() as opened:
            opened.callback(os.close, folder := os.open(self.root, _AS_FOLDER))
            for depth, part in enumerate(parts, start=1):
                if create and not _status(folder, part):
                    with suppress(FileExistsError):
                        os.mkdir(part, 0o700, dir_fd=folder)
                try:
                    opened.callback(os.close, folder := os.open(part, _AS_FOLDER, dir_fd=folder))
                except OSError as error:
                    if error.errno not in (errno.ELOOP, errno.ENOTDIR):
                        raise
                    path = self.root.joinpath(*parts[:depth])
                    raise Refused(f"{path} is a link or a file, and should be a folder. Remove it.") from None
            yield folder, leaf

    def _saved(self, folder: int, leaf: str, name: str) -> bytes | None:
        if not self._is_there(_status(folder, leaf), name):
            return None
        with os.fdopen(os.open(leaf, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            self._is_there(os.fstat(file.fileno()), name)  # it may have been swapped since
            content = file.read(MAX_TEXT_BYTES + 1)
        if len(content) > MAX_TEXT_BYTES:
            raise Refused(f"{self.root / name} is over {MAX_TEXT_BYTES // 10**6} MB. Move some of it elsewhere.")
        return content

    def _is_there(self, details: os.stat_result | None, name: str) -> bool:
        """Refuses anything but a plain file with one name."""
        if details and (details.st_nlink > 1 or not stat.S_ISREG(details.st_mode)):
            what = {stat.S_IFLNK: "a symbolic link", stat.S_IFREG: "a hard link"}.get(stat.S_IFMT(details.st_mode))
            raise Refused(
                f"{self.root / name} is {what or 'not a plain file'}, so the duck leaves it alone. "
                "Remove it, or put a plain file in its place."
            )
        return details is not None

    def _has_store(self, folder: int, leaf: str, name: str) -> bool:
        found = [self._is_there(_status(folder, leaf + ending), name + ending) for ending in _STORE_FILES]
        return found[0]

    def _ready_store(
        self, folder: int, leaf: str, name: str, parts: Mapping[str, Migrations], syncing: str
    ) -> sqlite3.Connection:
        """It keeps SQLite's rollback journal, since merely reading a store that has a write-ahead log makes files."""
        if is_new := not self._has_store(folder, leaf, name):
            os.close(os.open(leaf, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder))
        with ExitStack() as on_failure:
            on_failure.callback((store := self._connect(folder, leaf, name, "rw")).close)
            store.executescript(f"PRAGMA synchronous={syncing}; PRAGMA secure_delete=ON;")
            if is_new:
                store.execute(f"PRAGMA application_id={_birthmark(folder, leaf)}")
            migrate(store, parts, self.root / name)
            on_failure.pop_all()
        return store

    def _connect(self, folder: int, leaf: str, name: str, mode: str) -> sqlite3.Connection:
        """SQLite opens by path. It creates nothing in these modes, so where it has ended up is checked afterwards."""
        path = self.root / name
        try:
            store = sqlite3.connect(f"{path.as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=_BUSY_S)
            store.text_factory = os.fsdecode
            store.execute("PRAGMA trusted_schema=OFF")
            (_, _, opened) = store.execute("PRAGMA database_list").fetchone()
            store.text_factory = str
        except sqlite3.OperationalError as error:
            raise Unwritable(f"Cannot open {path}: {error}. Check its rights, or move it aside.") from None
        details = _status(folder, leaf)
        if not (self._is_there(details, name) and details and os.path.samestat(details, os.lstat(opened))):
            store.close()
            raise Refused(f"{path} was swapped while it was being opened. Try again.")
        return store


def _check(name: str) -> None:
    if not is_allowed(name):
        raise Refused(f"The duck may write only {TASKS}, {HISTORY} and {FOLDER}/, and not {name!r}.")


def _status(folder: int, leaf: str) -> os.stat_result | None:
    try:
        return os.stat(leaf, dir_fd=folder, follow_symlinks=False)
    except FileNotFoundError:
        return None


def _mode(folder: int, leaf: str, name: str) -> int:
    if details := _status(folder, leaf):
        if not os.access(leaf, os.W_OK, dir_fd=folder):
            raise PermissionError(errno.EACCES, "it is read-only")
        return details.st_mode & 0o777
    return 0o644 if name == TASKS else 0o600


@contextmanager
def _draft(own: int, content: bytes, mode: int) -> Iterator[str]:
    draft = f"draft-{secrets.token_hex(8)}"
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=own), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=own)


def _decoded(saved: bytes, name: str) -> tuple[str, Callable[[str], bytes]]:
    """The text, and the way back, by which every byte that a change leaves alone stays as it was."""
    encoding = encoding_of(saved).removesuffix("-sig")
    if encoding != "utf-8":
        encoding += "-le" if saved.startswith(b"\xff") else "-be"
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    try:
        text = saved.decode(encoding, errors)
    except UnicodeDecodeError:
        raise Refused(f"{name} is not whole {encoding} text. Save it again as UTF-8.") from None
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    endings = set(re.findall(r"\r\n|\r|\n", text))
    ending = endings.pop() if len(endings) == 1 else "\n"
    plain = text.removeprefix(mark).replace(ending, "\n")
    return plain, lambda changed: (mark + changed.replace("\n", ending)).encode(encoding, errors)


def _birthmark(folder: int, leaf: str) -> int:
    """A number that whoever packed a checkout could not have known."""
    return hash((os.fstat(folder).st_ino, os.stat(leaf, dir_fd=folder).st_ino)) % (2**31 - 1) + 1


def _was_made_here(folder: int, leaf: str) -> bool:
    try:
        with os.fdopen(os.open(leaf, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder), "rb") as file:
            return int.from_bytes(file.read(_APPLICATION_ID.stop)[_APPLICATION_ID]) == _birthmark(folder, leaf)
    except OSError:
        return False


def _remove_store(folder: int, leaf: str) -> None:
    for ending in _STORE_FILES:
        with suppress(FileNotFoundError):
            os.unlink(leaf + ending, dir_fd=folder)
