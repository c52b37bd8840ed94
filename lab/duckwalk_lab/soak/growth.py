"""Whether memory, open files or threads grow from walk to walk."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from statistics import median

import psutil

from duckwalk_lab.drills.verdict import Verdict

_FEWEST_WALKS = 10
_ALLOWED = {"mib": 4, "files": 2, "threads": 2}
"""SQLite's page cache alone may take 2 MiB as the store grows. A connection comes and goes with each cut."""


class Growth:
    def __init__(self) -> None:
        self._samples: dict[tuple[str, str], list[float]] = defaultdict(list)

    def sample(self, name: str, family: Sequence[psutil.Process]) -> None:
        with suppress(psutil.NoSuchProcess):  # the next wait says why
            self._samples[name, "mib"].append(sum(map(_own_mib, family)))
            self._samples[name, "files"].append(sum(one.num_fds() for one in family))
            self._samples[name, "threads"].append(sum(one.num_threads() for one in family))

    def judge(self, verdict: Verdict) -> None:
        """The second quarter of the samples against the last. The first is for caches to fill."""
        for (name, what), samples in self._samples.items():
            if len(samples) >= _FEWEST_WALKS:
                quarter = len(samples) // 4
                early, late = median(samples[quarter : 2 * quarter]), median(samples[-quarter:])
                verdict.figures["walks_with_no_kill"] = len(samples)
                verdict.figures |= {f"{name}_{what}_early": round(early, 1), f"{name}_{what}_late": round(late, 1)}
                verdict.check(
                    f"the {name}'s {'memory is' if what == 'mib' else f'{what} are'} flat",
                    late - early <= _ALLOWED[what],
                )


def _own_mib(process: psutil.Process) -> float:
    """Without mapped files, where the system tells them apart: the models' pages come and go by design."""
    memory = process.memory_info()
    return float(memory.rss - getattr(memory, "shared", 0)) / 2**20
