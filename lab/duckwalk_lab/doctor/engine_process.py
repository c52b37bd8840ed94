"""Runs the engines in a process of their own, so that one which crashes or hangs is a finding like any other."""

import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from subprocess import Popen, TimeoutExpired
from typing import TypeVar, cast

from duckwalk.errors import DuckWalkError
from duckwalk.sound import Samples, Sound
from duckwalk_appliance.child import pipe_to_parent, start_child
from duckwalk_lab.doctor.findings import explained
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import EngineFailure, TunedModel

Answer = TypeVar("Answer")

LIMIT_S = 120
"""A Zero 2 may take half a minute to read a model from its card, and as long again to use it."""
_TOKENS = 4
_SIGNS = {
    signal.SIGILL: "It was built for another processor. Install it again on this one.",
    signal.SIGKILL: "It probably ran out of memory. Stop other programs, or set a smaller `profile` under [mind].",
}
_hearing, _voice = cache(Engines.hearing), cache(Engines.voice)


def transcribe(engines: Engines, samples: Samples) -> str:
    return _hearing(engines).transcribe(samples)


def speak(engines: Engines, text: str) -> Sound:
    return _voice(engines).speak(text)


def think(engines: Engines, text: str) -> str:
    model = engines.language()
    if isinstance(model, TunedModel):
        return model.complete(text, _TOKENS, stop="?").text
    return model.chat([("user", text)], _TOKENS)


class EngineProcess:
    def __init__(self, engines: Engines, limit_s: float = LIMIT_S) -> None:
        self._engines, self._limit_s = engines, limit_s
        self._lock = threading.Lock()  # a check that ran out of time may still be here
        self._child: tuple[Popen[bytes], Connection] | None = None
        self._last_job: object = None

    def run(self, job: Callable[..., Answer], given: object) -> Answer:
        """`job(engines, given)`. Whatever goes wrong is a DuckWalkError."""
        with self._lock:
            if self._engines.profile.frugal and job is not self._last_job:
                self.close()  # the board has room for one engine beside us
            self._last_job = job
            process, pipe = self._child = self._child or start_child(__name__)
            try:
                pipe.send((job, self._engines, given))
                if not pipe.poll(self._limit_s):
                    self.close()
                    raise DuckWalkError(
                        f"It gave no answer in {self._limit_s:g} s. Look for a busy program with `top`."
                    )
                answer = pipe.recv()
            except (EOFError, OSError):
                with suppress(TimeoutExpired):
                    process.wait(1)
                self.close()
                code = -process.returncode
                remedy = _SIGNS[signal.Signals(code)] if code in _SIGNS else "Install DuckWalk again."
                raise DuckWalkError(f"It crashed, with exit code {-code}. {remedy}") from None
        if isinstance(answer, DuckWalkError):
            raise answer
        return cast(Answer, answer)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child[0].kill()
            child[0].wait()


def _answer(job: Callable[..., object], engines: Engines, given: object) -> object:
    try:
        return job(engines, given)
    except DuckWalkError as error:
        return error
    except EngineFailure as error:
        return DuckWalkError(f"It failed: {str(error).rstrip('.')}. Check the settings under [mind].")
    except Exception as error:  # noqa: BLE001 (a library may raise anything as it loads)
        return DuckWalkError(explained(error))


if __name__ == "__main__":
    with pipe_to_parent() as doctor:
        while True:
            doctor.send(_answer(*doctor.recv()))
