"""The duck's speaking: text to sound in the worker, then sound to the speaker."""

from collections.abc import Callable

from duckwalk.sound import Sound
from duckwalk_appliance.engines.jobs import Result, Say
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.volume import Volume
from duckwalk_firmware.body import Speaker


class Mouth:
    def __init__(
        self, speaker: Speaker, volume: Volume, engines: Supervisor, inbox: Inbox, failed: Callable[[Result], None]
    ) -> None:
        self._speaker = speaker
        self._volume = volume
        self._engines = engines
        self._inbox = inbox
        self._failed = failed
        self._ticket: Ticket | None = None

    def voice(self, text: str, ready: Callable[[Sound | None], None]) -> None:
        """Makes the sound without playing it. There is none for an empty text, or if the voice has failed."""
        self.hush()
        if not text:
            self._inbox.later(ready)(None)
            return

        def made(result: Result) -> None:
            if not ticket.cancelled:
                if not isinstance(result, Sound):
                    self._failed(result)
                ready(result if isinstance(result, Sound) else None)

        ticket = self._ticket = self._engines.submit(Say(text), self._inbox.later(made))

    def play(self, sound: Sound | None, done: Callable[[], None]) -> None:
        ticket = self._ticket
        if sound is None or ticket is None:
            self._inbox.later(done)()
        else:
            self._speaker.play(
                self._volume.applied(sound), self._inbox.later(lambda: None if ticket.cancelled else done())
            )

    def say(self, text: str, done: Callable[[], None] = lambda: None) -> None:
        self.voice(text, lambda sound: self.play(sound, done))

    def hush(self) -> None:
        """Nothing that was asked for before this is played or reported done."""
        if self._ticket:
            self._ticket.cancelled = True
        self._speaker.hush()
