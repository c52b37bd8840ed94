"""Pairing mode, the laptop's errands and the file from the card: one at a time, and never on a walk."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.pairing.card_file import FILE_NAME, read_card_file
from duckwalk.pairing.errands import JoinWifi, Outcome, PairHeadset, Request, Unpair, UseBroker
from duckwalk.reports import Report, Reporter
from duckwalk.settings.wording import Wording
from duckwalk.text import counted, one_line
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.pairing.child import Child
from duckwalk_appliance.pairing.keyring import Keyring
from duckwalk_appliance.pairing.notes import Admit, CodeMatched, Job, Note, Pair, Prompt
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.walk import AT_REST, Event
from duckwalk_firmware import cues
from duckwalk_firmware.body import Body

_HEADSET = "headset"
"""ALSA's name, from the installer, for whichever one is connected. A file of this name says that one was paired."""


class Setup:
    """Each action of the table that is about pairing is the method of the same name."""

    def __init__(
        self, duck: Duck, body: Body, journal: Journal, keyring: Keyring, folder: Path, lines: Wording, report: Reporter
    ) -> None:
        self._duck, self._body, self._journal, self._keyring = duck, body, journal, keyring
        self._folder, self._lines, self._report = folder, lines, report
        self._child: Child | None = None
        self._prompt = ""
        self._has_card_file = (folder / FILE_NAME).exists()
        if (folder / _HEADSET).exists():
            body.prefer_sound_device(_HEADSET)

    def tick(self, now_s: float) -> None:
        if self._has_card_file and self._is_free:
            self._has_card_file = False
            self._take_card_file()
        if self._duck.state.phase in AT_REST:
            self._keyring.tick(now_s)

    def close(self) -> None:
        if self._child:
            self._child.stop()
        self._child, self._prompt = None, ""

    def run_errand(self, laptop: str, errand: Request) -> None:
        def answer(outcome: Outcome) -> None:
            posting = partial(self._journal.mailbox.post, replace(outcome, id=errand.id), recipient=laptop)
            self._journal.card.write(posting)
            self._tell(outcome)

        try:
            match errand:
                case _ if not self._is_free:
                    answer(self._outcome(False, "pairing.busy"))
                case JoinWifi():
                    self._start(errand, answer)
                case PairHeadset():
                    self._start(errand, lambda outcome: answer(self._with_headset(outcome)))
                case UseBroker():
                    self._keyring.use_broker(laptop, errand.broker)
                    answer(self._outcome(True, "pairing.new_broker"))
                case Unpair():
                    answer(self._part_from(laptop, errand.discard_walks))
        except DuckWalkError as error:
            answer(Outcome("", False, str(error)))

    def offer_pairing(self) -> None:
        def ended(outcome: Outcome) -> None:
            self._duck.happen(Event.PAIRING_ENDED)
            self._tell(outcome)

        if self._child:
            self._duck.inbox.later(ended)(self._outcome(False, "pairing.busy"))
        else:
            self._ask(self._lines.line("pairing.offer"))
            self._start(Pair(self._keyring.known), ended)

    def repeat_prompt(self) -> None:
        self._duck.say(self._prompt)

    def ask_to_accept(self) -> None:
        self._ask(self._lines.line("pairing.accept"))

    def accept(self) -> None:
        self._prompt = ""
        if self._child:
            self._child.answer(True)

    def stop_pairing(self) -> None:
        self.close()
        self._duck.say(self._lines.line("pairing.stopped"))

    @property
    def _is_free(self) -> bool:
        return self._duck.state.phase in AT_REST and not self._child

    def _start(self, job: Job, done: Callable[[Outcome], None]) -> None:
        def noted(note: Note | None) -> None:
            match note:
                case Prompt(text):
                    self._ask(text)
                case CodeMatched():
                    self._duck.happen(Event.CODE_MATCHED)
                case Admit():
                    child.answer(self._admit(note))
                case _:
                    self.close()
                    done(note or self._outcome(False, "pairing.crashed"))

        try:
            self._child = child = Child(job, self._folder, self._duck.inbox, noted)
        except OSError as error:
            self._report(Report("trouble", f"Cannot start a process: {error.strerror}. Check the free memory."))
            self._duck.inbox.later(done)(self._outcome(False, "pairing.crashed"))

    def _admit(self, note: Admit) -> str:
        try:
            self._keyring.admit(note.keys, note.is_only)
        except DuckWalkError as refusal:
            return str(refusal)
        return ""

    def _part_from(self, laptop: str, discard_walks: bool) -> Outcome:
        walks = counted(waiting := self._keyring.walks_for(laptop), "walk")
        if waiting and not discard_walks:
            return self._outcome(False, "lines.undelivered", walks=walks)
        self._keyring.part_from(laptop)
        return self._outcome(True, "pairing.parted_with_walks" if waiting else "pairing.parted", walks=walks)

    def _with_headset(self, outcome: Outcome) -> Outcome:
        if outcome.ok:
            self._body.prefer_sound_device(_HEADSET)
            with suppress(OSError):  # the card's own warning covers that
                (self._folder / _HEADSET).touch()
        return outcome

    def _take_card_file(self) -> None:
        """Our copy stays until all is done, so a power cut in the middle loses nothing."""

        def done(outcome: Outcome) -> None:
            with suppress(OSError):
                path.unlink()
            self._tell(replace(outcome, line=f"{paired} {outcome.line}".strip()))

        path, paired = self._folder / FILE_NAME, ""
        try:
            if (file := read_card_file(path)).keys:
                self._keyring.admit(file.keys, file.is_only)
                paired = self._lines.line("pairing.paired")
        except DuckWalkError as error:
            self._report(Report("trouble", str(error)))
            done(self._outcome(False, "pairing.bad_file"))
            return
        if file.network:
            self._start(JoinWifi("", file.network), done)
        else:
            done(Outcome("", True, ""))

    def _ask(self, prompt: str) -> None:
        self._prompt = prompt
        self.repeat_prompt()

    def _tell(self, outcome: Outcome) -> None:
        """The line may name a neighbour's headset."""
        self._report(Report("outcome", one_line(outcome.line), {"ok": outcome.ok}))
        if self._duck.state.phase in AT_REST:
            self._duck.housekeeping.cue(cues.SAVED if outcome.ok else cues.TROUBLE)
            self._duck.say(outcome.line)

    def _outcome(self, ok: bool, key: str, **slots: str) -> Outcome:
        return Outcome("", ok, self._lines.line(key, **slots))
