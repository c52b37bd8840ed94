"""The process that holds the models. It does one job at a time, and ends when the duck's end of the pipe closes."""

import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from duckwalk.cli import missing_extra
from duckwalk.errors import DuckWalkError
from duckwalk.redaction import redact
from duckwalk_appliance.engines.jobs import Draft, Failed, Hear, Job, LoadLanguage, LoadSenses, Reply, Result, Say
from duckwalk_appliance.pronunciation import load_lines, pronounce
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.memory import give_back_memory


class Worker:
    def __init__(self, engines: Engines) -> None:
        self._engines = engines

    def do(self, job: Job) -> Result:
        config_folder = self._engines.folders.config
        match job:
            case LoadSenses():
                self._lines = load_lines(config_folder)
                self._mind = Mind(None, config_folder)
                self._voice = self._engines.voice()
                self._hearing = self._engines.hearing()
            case LoadLanguage():
                self._mind = Mind(self._engines.language(), config_folder)
            case Hear(samples, breadcrumb):
                return redact(self._hearing.transcribe(samples, read_clues(breadcrumb).hint))
            case Reply(breadcrumb, turns):
                return self._mind.reply(breadcrumb, turns)
            case Draft(breadcrumb, turns):
                return self._mind.brief(breadcrumb, turns)
            case Say(text):
                return self._voice.speak(pronounce(text, self._lines))
        return None


def serve(pipe: Connection) -> None:
    engines: Engines = pipe.recv()
    worker = Worker(engines)
    while True:
        job = pipe.recv()
        try:
            result = worker.do(job)
        except DuckWalkError as error:
            result = Failed(str(error))
        except ModuleNotFoundError as error:
            result = Failed(missing_extra(error))
        except Exception as error:  # noqa: BLE001 - its message, or a traceback, might quote the walker
            result = Failed(f"The engines raised {type(error).__name__}.")
        pipe.send(result)
        if engines.profile.frugal:
            give_back_memory()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the duck, which may still want a brief
    with suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
