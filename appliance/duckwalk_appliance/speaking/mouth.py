"""The duck's speaking: text to sound in the worker, and on to the speaker a part at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field

from duckwalk.sound import Sound
from duckwalk_appliance.engines.jobs import Failed, Result, Say
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.speaking.volume import Volume
from duckwalk_appliance.upkeep.pace import Rate
from duckwalk_firmware.sound.speaker import Speaker

_KEPT_LINES = 4
"""So that a repeated question, or a prepared one that is asked after all, is not voiced again."""
_S_A_CHARACTER = 0.06
_KEEPS_UP = 0.9
"""Seconds of work for each of speech. Each part is a little longer than the last, so 1 would not do."""


@dataclass(eq=False)
class Utterance:
    text: str
    parts: list[Sound] = field(default_factory=list)
    is_whole: bool = False
    head_start_s: float = 0
    """How much has to be made before it begins, so that playing does not catch up with making."""
    ticket: Ticket | None = None

    @property
    def made_s(self) -> float:
        return sum(part.duration_s for part in self.parts)

    @property
    def can_begin(self) -> bool:
        return self.is_whole or self.made_s > self.head_start_s

    def drop(self) -> None:
        if self.ticket and not self.is_whole:
            self.ticket.cancelled = True


class Mouth:
    def __init__(
        self,
        speaker: Speaker,
        volume: Volume,
        engines: Supervisor,
        inbox: Inbox,
        rate: Rate,
        failed: Callable[[Result], None],
    ) -> None:
        self._speaker, self._volume, self._engines, self._inbox, self._failed = speaker, volume, engines, inbox, failed
        self._kept: list[Utterance] = []
        self._playing: Utterance | None = None
        self._finished: Callable[[], None] = lambda: None
        self._parts_played = 0
        self._rate = rate

    @property
    def saying(self) -> str:
        return self._playing.text if self._playing else ""

    def voice(self, text: str, urgency: Urgency = Urgency.SPEAKING, slowly: bool = False) -> Utterance:
        """Begins to make the sound, without playing it. There is none for an empty text, or if the voice fails."""
        if kept := next((one for one in self._kept if one.text == text), None):
            return kept
        head_start_s = len(text) * _S_A_CHARACTER * (1 - _KEEPS_UP / max(_KEEPS_UP, self._rate.value))
        utterance = Utterance(text, is_whole=not text, head_start_s=head_start_s)

        def made(number: int, part: Sound) -> None:
            utterance.parts[number:] = [part]
            self._pass_on(utterance)

        def ended(result: Result) -> None:
            utterance.is_whole = True
            if isinstance(result, Failed):
                self._failed(result)
            else:
                self._kept = [*self._kept, utterance][-_KEPT_LINES:]
                self._rate.add(utterance.made_s, ticket.took_s)
            self._pass_on(utterance)

        if text:
            ticket = Ticket(Say(text, slowly), urgency, self._inbox.later(ended), self._inbox.later(made))
            utterance.ticket = self._engines.submit(ticket)
        return utterance

    def play(self, utterance: Utterance, done: Callable[[], None]) -> None:
        def finished() -> None:
            if self._finished is posted and self._playing:
                self._playing = None
                done()

        self.hush()
        self._playing, self._finished = utterance, (posted := self._inbox.later(finished))
        self._parts_played = 0
        self._pass_on(utterance)

    def hush(self) -> None:
        """What was playing is not reported done."""
        if self._playing:
            self._playing.drop()
        self._playing = None
        self._speaker.hush()

    def _pass_on(self, utterance: Utterance) -> None:
        if utterance is self._playing and (self._parts_played or utterance.can_begin):
            for part in utterance.parts[self._parts_played :]:
                self._speaker.add(self._volume.applied(part))
                self._parts_played += 1
            if utterance.is_whole:
                self._speaker.finish(self._finished)
