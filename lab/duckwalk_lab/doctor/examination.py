"""Runs the checks in turn, so that none can stop or hold up the others."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import TypeVar

from duckwalk.errors import DuckWalkError
from duckwalk_lab.doctor.findings import Finding, Verdict, explained, failures, from_line
from duckwalk_lab.doctor.visit import Check, Visit

Result = TypeVar("Result")

LIMIT_S = 300
"""For a driver that never returns. Each wait of our own has a shorter limit, and a better message."""


def examine(visit: Visit, checks: Mapping[str, Check], limit_s: float = LIMIT_S) -> Iterator[tuple[str, Finding]]:
    for name, check in checks.items():
        try:
            finding = within(limit_s, partial(check, visit))
        except DuckWalkError as error:
            finding = from_line(Verdict.FAILED, str(error))
        except Exception as error:  # noqa: BLE001 (the other checks must still run)
            finding = Finding(Verdict.FAILED, "The check could not run.", explained(error))
        yield name, finding


def sum_up(visit: Visit, findings: Mapping[str, Finding]) -> None:
    *others, last = failures(findings) or [""]
    names = f"{', '.join(others)} and {last}" if others else last
    with suppress(DuckWalkError, OSError):  # it has been printed, whatever became of the speaker
        within(LIMIT_S, lambda: visit.builder.tell("unwell" if names else "well", parts=names))


def within(limit_s: float, work: Callable[[], Result]) -> Result:
    """On a thread that is left behind if it hangs. An executor's would be waited for at exit."""
    outcome: Future[Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # noqa: BLE001 (it is raised again, below)
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    if not wait([outcome], limit_s).done:
        raise DuckWalkError(f"It hung for {limit_s:g} s. Check its wires, and restart the machine.")
    return outcome.result()
