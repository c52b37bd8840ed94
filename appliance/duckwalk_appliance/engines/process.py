"""The engine worker as the duck sees it: a child process that is killed if a job takes too long."""

import signal
import subprocess
import threading
from collections.abc import Callable

from duckwalk.sound import Sound
from duckwalk_appliance.child import start_child
from duckwalk_appliance.engines.jobs import Answer, Failed, Interrupt, Job, Result, Spent
from duckwalk_models.engines.loading import Engines

_GLANCE_S = 0.02


class Process:
    def __init__(self, engines: Engines) -> None:
        self.spent: Spent | None = None
        """By the last job, if it used a model."""
        # Native code may print what it was reading.
        self._child, self._pipe = start_child("duckwalk_appliance.engines.worker", stderr=subprocess.DEVNULL)
        self._pipe.send(engines)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    def do(
        self,
        job: Job,
        deadline_s: float,
        part: Callable[[Sound], None] = lambda _: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> Result | Interrupt:
        self.spent = None
        watchdog = threading.Timer(deadline_s, self._child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            self._pipe.send(job)
            return self._await(part, should_stop)
        except (EOFError, OSError):
            if (status := self._child.wait()) == -signal.SIGILL:
                return Failed("An engine was built for another processor. Install it with scripts/setup.")
            return Failed(f"The engines hung or were stopped (status {status}). If it recurs, check the free memory.")
        finally:
            watchdog.cancel()

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def _await(self, part: Callable[[Sound], None], should_stop: Callable[[], bool]) -> Result | Interrupt:
        has_interrupted = False
        while True:
            if not has_interrupted and (has_interrupted := should_stop()):
                self._pipe.send(Interrupt())
            if self._pipe.poll(_GLANCE_S):
                answer: Answer = self._pipe.recv()
                if isinstance(answer, Sound):
                    part(answer)
                elif isinstance(answer, Spent):
                    self.spent = answer
                else:
                    return answer
