"""The process that holds the models. It does one job at a time, and ends when the duck's end of the pipe closes."""

import ctypes
import gc
import signal
import sys
from copy import copy
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from duckwalk.cli import missing_extra
from duckwalk.errors import DuckWalkError
from duckwalk.messages import Entry, Turn
from duckwalk_appliance.child import pipe_to_parent
from duckwalk_appliance.engines import jobs
from duckwalk_appliance.engines.jobs import Answer, Failed, Interrupt, Job, Result, Spent
from duckwalk_appliance.listening.recognition import recognise
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_models.catalogue import CATALOGUE
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.memory import give_back_memory, share_one_heap
from duckwalk_models.engines.protocols import Hearing, Metered, Usage, Voice

if TYPE_CHECKING:
    from duckwalk_mind.noticing import Noticer

_PR_SET_PDEATHSIG = 1
_SLOWLY = 1.25
"""Times as long as at the usual pace."""
_STAGES = {
    jobs.Hear: "hearing",
    jobs.Say: "voice",
    jobs.Reply: "language",
    jobs.ReadAhead: "language",
    jobs.Draft: "language",
    jobs.Note: "noticing",
}


class _Interrupted(BaseException):
    """Not an Exception, which an engine might take for a failure of its own."""


class Worker:
    def __init__(self, engines: Engines, pipe: Connection) -> None:
        self._engines, self._pipe = engines, pipe
        self._lines = load_lines(engines.folders.config)
        self._mind = self._plain_mind = Mind(None, engines.folders.config, engines.config.seance)
        self._voice: Voice = engines.voice(checkpoint=self._checkpoint)
        self._hearing: Hearing | None = None
        self._noticer: Noticer | None = None
        self._stage = ""
        self._usage = Usage()
        self._models = {"hearing": engines.hearing_model.name, "voice": _label(engines.voice_name)}

    def do(self, job: Job) -> Result:
        self._take_turns(_STAGES.get(type(job), self._stage))
        usage, before = self._usage, copy(self._usage)
        result = self._do(job)
        if model := self._models.get(_STAGES.get(type(job), "")):
            self._pipe.send(Spent(model, usage.read - before.read, usage.written - before.written))
        return result

    def _do(self, job: Job) -> Result:
        match job:
            case jobs.LoadSenses():
                self._ears()
            case jobs.LoadLanguage() if self._mind is self._plain_mind:
                self._load_language()
            case jobs.Rest():
                # A frugal duck holds only mappings, and loading again would read them whole from its card.
                if not self._engines.profile.frugal:
                    self._mind, self._hearing, self._noticer = self._plain_mind, None, None
                give_back_memory()
            case jobs.Hear(samples, breadcrumb):
                return recognise(self._ears(), samples, read_clues(breadcrumb).spoken_names)
            case jobs.Reply(talk, tries):
                return self._mind.reply(talk.breadcrumb, talk.turns, tries)
            case jobs.ReadAhead(talk):
                self._mind.read_ahead(talk.breadcrumb, talk.turns)
            case jobs.StandIn(talk):
                question = self._mind.stand_in(talk.breadcrumb, talk.turns)
                return Turn("", question.text, question.move)
            case jobs.Draft(talk):
                return self._mind.brief(talk.breadcrumb, talk.turns)
            case jobs.Mission() | jobs.Note() | jobs.Recall():
                return self._notice(job)
            case jobs.Say(text, slowly):
                for part in self._voice.stream(pronounce(text, self._lines), _SLOWLY if slowly else 1):
                    self._pipe.send(part)
        return None

    def _notice(self, job: jobs.Mission | jobs.Note | jobs.Recall) -> Entry | str:
        from duckwalk_mind.noticing import Noticer, remembered  # a duck that only talks has no room to spare

        folder = self._engines.folders.config
        if isinstance(job, jobs.Recall):
            return remembered(job.facts, folder)
        if isinstance(job, jobs.Mission):
            return Noticer(None, folder).mission(job.kind, job.facts, job.last_missions, job.seed)
        noticer = self._tuned_noticer() if job.with_model else Noticer(None, folder)
        return noticer.entry(job.mission, job.said, job.walker)

    def _tuned_noticer(self) -> "Noticer":
        from duckwalk_mind.noticing import load_noticer

        if not self._noticer:
            if self._engines.profile.frugal:  # the next question is put to a new worker
                self._mind = self._plain_mind
                gc.collect()
            self._take_turns("loading")
            self._noticer = load_noticer(self._engines, self._checkpoint)
            self._take_turns("none")
        return self._noticer

    def _load_language(self) -> None:
        self._take_turns("loading")  # a model is read whole as it is opened
        model = self._engines.language(self._checkpoint)
        self._mind = Mind(model, self._engines.folders.config, self._engines.config.seance)
        self._usage = model.usage if isinstance(model, Metered) else Usage()
        self._models["language"] = _label(self._engines.language_name)
        self._take_turns("none")

    def _ears(self) -> Hearing:
        self._hearing = self._hearing or self._engines.hearing(self._checkpoint)
        return self._hearing

    def _take_turns(self, stage: str) -> None:
        if stage != self._stage and self._engines.profile.frugal:
            give_back_memory()
        self._stage = stage

    def _checkpoint(self) -> None:
        """Nothing but an interrupt is sent while a job is in hand."""
        if self._pipe.poll():
            raise _Interrupted


def _label(model: str) -> str:
    """A path or a server's address is the user's own business."""
    return model.lower() if model.lower() in CATALOGUE else "own"


def serve(pipe: Connection) -> None:
    engines: Engines = pipe.recv()
    worker: Worker | None = None
    while True:
        if isinstance(job := pipe.recv(), Interrupt):
            continue
        answer: Answer
        try:
            worker = worker or Worker(engines, pipe)
            answer = worker.do(job)
        except _Interrupted:
            answer = Interrupt()
        except DuckWalkError as error:
            answer = Failed(str(error))
        except ModuleNotFoundError as error:
            answer = Failed(missing_extra(error))
        except Exception as error:  # noqa: BLE001 - its message, or a traceback, might quote the walker
            answer = Failed(f"The engines raised {type(error).__name__}.")
        pipe.send(answer)


if __name__ == "__main__":
    if sys.platform == "linux":  # a worker that hangs in native code would never see its pipe close
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    with pipe_to_parent() as duck:
        share_one_heap()
        serve(duck)
