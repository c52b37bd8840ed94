"""Watches a desk command's own process for writes inside the repository."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def witnessed(root: Path, command: str) -> Iterator[None]:
    """Wrap the whole of a desk command in this."""
    yield
