"""The duck's listening on a walk: the mic, the phrases in it, and their way through recognition."""

from collections.abc import Callable

from duckwalk.messages import Breadcrumb
from duckwalk.sound import Samples
from duckwalk_appliance.engines.jobs import Hear, Result
from duckwalk_appliance.engines.supervisor import Supervisor
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.listening.phrases import Phrase, PhraseFinder
from duckwalk_appliance.listening.turns import turn_is_over
from duckwalk_firmware.body import Body


class Ear:
    def __init__(self, body: Body, engines: Supervisor, inbox: Inbox, heard: Callable[[Result], None]) -> None:
        self._body = body
        self._engines = engines
        self._inbox = inbox
        self._heard = heard
        self._finder = PhraseFinder()
        self._breadcrumb: Breadcrumb | None = None
        self._deaf = True
        self._pending = 0

    @property
    def busy(self) -> bool:
        """Someone is talking, or what they said is not yet in words."""
        return self._finder.speaking or self._pending > 0

    def turn_is_over(self, words: str) -> bool:
        return not self.busy and turn_is_over(words, self._finder)

    def open(self, breadcrumb: Breadcrumb | None) -> None:
        self._body.microphone.open(self._inbox.later(self._take))
        self._body.pins.show_mic(True)
        self.listen(breadcrumb)

    def listen(self, breadcrumb: Breadcrumb | None) -> None:
        if self._deaf:
            self._finder.reset()
        self._breadcrumb, self._deaf = breadcrumb, False

    def cover(self) -> None:
        """Stops listening, and keeps what was being said."""
        self._deaf = True
        self._recognise(self._finder.flush())

    def close(self) -> None:
        self._body.microphone.close()
        self._body.pins.show_mic(False)
        self.cover()

    def _take(self, samples: Samples) -> None:
        if not self._deaf:
            self._recognise(self._finder.feed(samples))

    def _recognise(self, phrases: list[Phrase]) -> None:
        for phrase in phrases:
            self._pending += 1
            self._engines.submit(Hear(phrase.samples, self._breadcrumb), self._inbox.later(self._recognised))

    def _recognised(self, result: Result) -> None:
        self._pending -= 1
        self._heard(result)
