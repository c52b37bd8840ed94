"""Works out from a file's contents what a save changed, and whether it took an earlier change back."""

from array import array
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from duckwalk_agent.signals.kinds import Edit

_FILES = 50
_VERSIONS = 30


@dataclass
class _History:
    """Only hashes are kept, never the code."""

    lines: Sequence[int]
    versions: deque[int] = field(default_factory=lambda: deque(maxlen=_VERSIONS))
    changes: deque[tuple[int, int]] = field(default_factory=lambda: deque(maxlen=_VERSIONS))


class Saves:
    def __init__(self, original: Callable[[str], bytes]) -> None:
        """`original` gives a file as it was before its first save was seen."""
        self._original = original
        self._files: OrderedDict[str, _History] = OrderedDict()

    def know(self, name: str, content: bytes) -> None:
        """Takes the content as given, and not as an edit."""
        self._files[name] = _History(_hashed(content))
        self._files.move_to_end(name)
        if len(self._files) > _FILES:
            self._files.popitem(last=False)

    def knows(self, name: str) -> bool:
        return name in self._files

    def saved(self, t: float, name: str, content: bytes) -> Edit | None:
        if name not in self._files:
            self.know(name, self._original(name))
        self._files.move_to_end(name)
        history, new = self._files[name], _hashed(content)
        if new == (old := history.lines):
            return None
        added, removed = Counter(new) - Counter(old), Counter(old) - Counter(new)
        change = hash(frozenset(added.items())), hash(frozenset(removed.items()))
        undone = hash(tuple(new)) in history.versions or (bool(added or removed) and change[::-1] in history.changes)
        history.versions.append(hash(tuple(old)))
        history.changes.append(change)
        history.lines = new
        first = next((index for index, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
        return Edit(t, name, added.total(), removed.total(), max(1, min(first + 1, len(new))), undone)


def _hashed(content: bytes) -> Sequence[int]:
    return array("q", map(hash, content.splitlines()))
