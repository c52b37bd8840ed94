"""Samples the memory of a process and its children."""

import threading
from contextlib import suppress

import psutil

_INTERVAL_S = 0.1


class MemoryWatch:
    """PSS where the system has it, so that shared pages count once. Elsewhere RSS, which reads higher."""

    def __init__(self, pid: int) -> None:
        self.peak_mib = 0
        self._process = psutil.Process(pid)
        self._stopped = threading.Event()
        threading.Thread(target=self._sample, daemon=True).start()

    def close(self) -> None:
        self._stopped.set()

    def _sample(self) -> None:
        while not self._stopped.wait(_INTERVAL_S):
            with suppress(psutil.Error):
                family = [self._process, *self._process.children(recursive=True)]
                total = sum(one.memory_full_info().pss if psutil.LINUX else one.memory_info().rss for one in family)
                self.peak_mib = max(self.peak_mib, round(total / 2**20))
