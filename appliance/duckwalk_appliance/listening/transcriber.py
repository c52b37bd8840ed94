"""Takes phrases through recognition, in order, and begins on one in the breath that may turn out to be its end."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from duckwalk.messages import Breadcrumb
from duckwalk.settings.wording import Wording
from duckwalk.sound import HEARING_HZ
from duckwalk_appliance.engines.jobs import Hear, Result
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.listening.echo import is_echo
from duckwalk_appliance.listening.phrases import Phrase
from duckwalk_appliance.upkeep.pace import Pace

_PREVIEW_EVERY_S = 2.5
"""Of speech. Each preview recognises the phrase again from its start."""


@dataclass
class _Recognition:
    start_s: float
    end_s: float
    ticket: Ticket
    result: Result = None
    is_late: bool = False


class Transcriber:
    def __init__(
        self, engines: Supervisor, inbox: Inbox, pace: Pace, lines: Wording, heard: Callable[[Result, bool], None]
    ) -> None:
        """`heard` is also told whether the words are late: their turn has been answered without them."""
        self.breadcrumb: Breadcrumb | None = None
        self.spoken_over = ""
        """What the duck was saying as this phrase began."""
        self.found_words = False
        """In the latest phrase, even if only the wake word."""
        self.preview = ""
        """The beginning of a long phrase, for the model to read while the rest is said. It is never journalled."""
        self._engines, self._inbox, self._pace, self._heard = engines, inbox, pace, heard
        self._wake_word = lines.pattern("heard.wake_word", r"^\W*(?:%s)\b\W*")
        self._up_to_wake_word = lines.pattern("heard.misheard_wake_word", r"^.{0,30}?\b(?:%s)\b\W*")
        self._was_woken = False
        self._waiting: deque[_Recognition] = deque()
        self._guess: _Recognition | None = None
        self._previewing: _Recognition | None = None
        self._previewed_s = 0.0

    @property
    def is_behind(self) -> bool:
        return bool(self._waiting)

    @property
    def owes_a_turn(self) -> bool:
        return any(not recognition.is_late for recognition in self._waiting)

    @property
    def early(self) -> str | None:
        """The words of the phrase that may be about to end, once they are known."""
        return self._guess.result if self._guess and isinstance(self._guess.result, str) else None

    def expect_wake_word(self) -> None:
        self._was_woken = True

    def fall_behind(self) -> None:
        for recognition in self._waiting:
            recognition.is_late = True

    def guess(self, so_far: Callable[[], Phrase] | None) -> None:
        """With None, the walker has gone on, and the guess is dropped or becomes a preview."""
        if so_far and not self._guess:
            self._stop_previewing()
            self._guess = self._recognise(so_far())
        elif (guess := self._guess) and not so_far:
            self._guess = None
            if guess.end_s - max(guess.start_s, self._previewed_s) >= _PREVIEW_EVERY_S:
                self._previewing, self._previewed_s = guess, guess.end_s
                self._deliver()
            else:
                guess.ticket.cancelled = True

    def take(self, phrases: list[Phrase]) -> None:
        for phrase in phrases:
            if self._guess and self._guess.end_s == phrase.end_s:
                self._waiting.append(self._guess)
                self._guess = None
            else:
                self.guess(None)
                self._stop_previewing()
                self._waiting.append(self._recognise(phrase))
            self._was_woken, self.spoken_over, self._previewed_s = False, "", 0
        self._deliver()

    def _stop_previewing(self) -> None:
        """What may be the turn's end must not wait behind one."""
        if self._previewing:
            self._previewing.ticket.cancelled = True
        self._previewing = None

    def _recognise(self, phrase: Phrase) -> _Recognition:
        wake_word, spoken_over = self._up_to_wake_word if self._was_woken else self._wake_word, self.spoken_over

        def recognised(result: Result) -> None:
            self._pace.hearing.add(len(phrase.samples) / HEARING_HZ, ticket.took_s)
            if isinstance(result, str):
                self.found_words = bool(result) and not (spoken_over and is_echo(result, spoken_over))
                result = wake_word.sub("", result, count=1) if self.found_words else ""
            recognition.result = result
            self._deliver()

        ticket = Ticket(Hear(phrase.samples, self.breadcrumb), Urgency.HEARING, self._inbox.later(recognised))
        recognition = _Recognition(phrase.start_s, phrase.end_s, self._engines.submit(ticket))
        return recognition

    def _deliver(self) -> None:
        if self._previewing and isinstance(self._previewing.result, str):
            self.preview, self._previewing = self._previewing.result, None
        while self._waiting and self._waiting[0].result is not None:
            first = self._waiting.popleft()
            self.preview = ""
            self._heard(first.result, first.is_late)
