"""What the duck does about itself, not the talk: cues, its battery, card, mic, heat and link, and turning off."""

from collections.abc import Callable
from functools import partial

from duckwalk.errors import DuckWalkError
from duckwalk.reports import Report, Reporter
from duckwalk.settings.wording import Wording
from duckwalk.text import counted
from duckwalk_appliance.speaking.volume import Volume
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.upkeep.battery import BatteryWatch
from duckwalk_appliance.upkeep.pace import Pace
from duckwalk_firmware import cues
from duckwalk_firmware.body import Body

_FEEL_S = 2
_CARD_WELL_S = 600
"""A card that has been well for so long is warned of again. One that is nearly full comes and goes with each write."""


class Housekeeping:
    """Each action of the table that is about the duck itself is the method of the same name."""

    def __init__(
        self,
        body: Body,
        journal: Journal,
        volume: Volume,
        lines: Wording,
        say: Callable[[str], None],
        report: Reporter,
    ) -> None:
        self.battery = BatteryWatch(body.gauge)
        self.pace = Pace()
        self._felt_s, self._card_failed_s, self._was_eager = 0.0, 0.0, True
        self._told_of_lost_mic = self._told_of_lost_speaker = False
        self.is_linked = self.is_off = self._has_warned_of_card = False
        self.put_off: Callable[[], None] = lambda: None
        """Tells the laptop that you said "later"."""
        self.has_a_laptop: Callable[[], bool] = lambda: True
        self._body, self._journal, self._volume, self._say, self._report = body, journal, volume, say, report
        self._line = partial(_line, lines)

    @property
    def needs_care(self) -> bool:
        card = self._journal.card
        card_news = bool(card.damage) or (card.is_failing and not self._has_warned_of_card)
        return self.battery.needs_warning or card_news or self._body.microphone.is_lost != self._told_of_lost_mic

    def tick(self, now_s: float) -> None:
        self.battery.tick(now_s)
        self._journal.card.tick(now_s)
        if self._journal.card.is_failing:
            self._card_failed_s = now_s
        self._has_warned_of_card &= now_s - self._card_failed_s < _CARD_WELL_S
        if now_s - self._felt_s >= _FEEL_S:
            self._felt_s = now_s
            self.pace.feel(self._body.temperature_c())
        if self.pace.is_eager != self._was_eager:
            self._was_eager = self.pace.is_eager
            cause = "hot" if self.pace.is_hot else "slow"
            self._report(
                Report("pace", "Back at full pace." if self._was_eager else f"Stepping down: the duck is {cause}.")
            )
        if (is_lost := self._body.speaker.is_lost) and not self._told_of_lost_speaker:
            self.trouble("The speaker is not there. Plug it in, or set `speaker` under [body].")
        self._told_of_lost_speaker = is_lost

    def trouble(self, line: str) -> None:
        self.cue(cues.TROUBLE)
        self._report(Report("trouble", line))

    def cue(self, cue: cues.Cue) -> None:
        self._body.pins.show(cue)
        if cue.notes_hz:
            self._body.speaker.chime(cue.sound(self._volume.gain))
        self._report(Report("cue", "", {"cue": cue.name}))

    def buzz(self) -> None:
        self.cue(cues.NUDGE)
        self._report(Report("buzzed", "Buzzed for a nudge."))

    def buzz_gently(self) -> None:
        self.cue(cues.GENTLE_NUDGE)
        self._report(Report("buzzed", "Buzzed gently, for a long sit."))

    def say_later(self) -> None:
        self.cue(cues.TOUCH)
        self.put_off()

    def tell_status(self) -> None:
        charge, waiting, has_a_laptop = self.battery.charge, self._journal.undelivered, self.has_a_laptop()
        parts = [
            charge and self._line("charging" if charge.charging else "battery", percent=str(charge.percent)),
            has_a_laptop and self._line("linked" if self.is_linked else "unlinked"),
            self._journal.card.is_failing and self._line("full_card"),
            waiting and self._line("undelivered" if has_a_laptop else "diary", walks=counted(waiting, "walk")),
        ]
        self._say(" ".join(part for part in parts if part) or self._line("never_left"))

    def warn(self) -> None:
        if self.battery.needs_warning:
            self.battery.warned()
            self.cue(cues.LOW_BATTERY)
            self._report(Report("low", "The battery is low."))
            self._say(self._line("low_battery"))
        elif damage := self._journal.card.damage:
            self._journal.card.damage = ""
            self.trouble(damage)
            self._say(self._line("damaged_card"))
        elif self._journal.card.is_failing and not self._has_warned_of_card:
            self._has_warned_of_card = True
            self.trouble("The card is full or read-only, so walks are kept in memory. Check it.")
            self._say(self._line("full_card"))
        else:
            self._told_of_lost_mic = self._body.microphone.is_lost
            if self._told_of_lost_mic:
                self.trouble("The microphone is not there. Plug it in, or set `microphone` under [body].")
            self._say(self._line("lost_mic" if self._told_of_lost_mic else "found_mic"))

    def offer_off(self) -> None:
        self._say(self._line("offer_off"))

    def say_goodbye(self) -> None:
        self._say(self._line("flat_battery" if self.battery.is_flat else "goodbye"))

    def power_off(self) -> None:
        try:
            self._body.power_off()
        except DuckWalkError as error:
            self.battery = BatteryWatch(None)  # or it would say goodbye for ever
            self.trouble(str(error))
        else:
            self.is_off = True
            self._report(Report("off", "Powering off."))


def _line(lines: Wording, name: str, **slots: str) -> str:
    return lines.line(f"lines.{name}", **slots)
