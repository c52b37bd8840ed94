"""Opens a file that may be gzipped, and writes one that no power cut can leave half done."""

import gzip
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from duckwalk.errors import DuckWalkError


@contextmanager
def open_unzipped(path: Path | str) -> Iterator[BufferedIOBase]:
    with Path(path).open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise DuckWalkError(f"{path} is a damaged gzip file. Fetch it again.") from None


def write_whole(path: Path, content: bytes, replace: bool = True) -> None:
    """Readable by its owner alone. Unless `replace`, a file that is there raises FileExistsError."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        (os.replace if replace else os.link)(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
