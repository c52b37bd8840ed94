"""What the duck shows Home Assistant, and what it takes from it.

A command reaches the motor or the volume. None becomes an event of the walk, which alone can open the mic.
"""

import time

from duckwalk.link.home_assistant import (
    JUST_NOW_S,
    OFF,
    PRESS,
    SHOWING,
    VOLUMES,
    Activity,
    Control,
    DuckState,
    Panel,
    command_topic,
    one_of,
    state_topic,
    within,
)
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.reports import Report
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.speaking.volume import Volume
from duckwalk_appliance.walk import AT_REST, ON_NOTICE, TALKING, Phase
from duckwalk_firmware import cues

BUZZES, BUZZ_EVERY_S = 3, 60
"""A buzz is half a second of motor, so a flood runs it for under 1% of the time."""
_ACTIVITIES: dict[Phase, Activity] = {
    Phase.NUDGING: "nudging",
    Phase.WAITING: "waiting",
    **dict.fromkeys((*TALKING, *ON_NOTICE), "walking"),  # who speaks when is nobody's business
    **dict.fromkeys((Phase.CLOSING, Phase.DRAFTING, Phase.BRIEFING), "finishing"),
}


class Dashboard:
    """One for each laptop's broker, made before the connection is opened."""

    def __init__(self, mqtt: MqttTransport, topics: Topics, duck: Duck, volume: Volume) -> None:
        self._mqtt, self._topics, self._duck, self._volume = mqtt, topics, duck, volume
        self._panel = panel = Panel(mqtt, topics)
        self._is_wanted, self._was_waiting = True, False
        if mqtt.is_external:
            mqtt.subscribe(topics.under(SHOWING), self._hear_setting)
            buzz = Control(one_of(PRESS), self._buzz, BUZZES, BUZZ_EVERY_S, waits=False)
            panel.take(command_topic(topics, "duck", "buzz"), buzz)
            panel.take(command_topic(topics, "duck", "volume"), Control(within(VOLUMES), self._set_volume))

    def follow(self, news: Report) -> None:
        """Every report of the duck's, from any thread. Those that matter here come from its own."""
        match news.event:
            case "button":
                self._panel.tell("button", news.content["gesture"])
            case "began":
                self._panel.tell("walk_started", "started")
            case "filed":
                minutes = round((time.monotonic() - self._duck.state.began_s) / 60)
                self._panel.tell("walk_ended", "finished", JUST_NOW_S, minutes=minutes)

    def tick(self, now_s: float) -> None:
        """On the duck's thread, several times a second."""
        if not self._mqtt.is_external:
            return
        phase = self._duck.state.phase
        if self._was_waiting and phase in AT_REST:
            self._panel.tell("walk_ended", "called_off", JUST_NOW_S, minutes=0)
        self._was_waiting = phase == Phase.WAITING
        if not self._is_wanted:
            self._panel.drop_events()
        if self._panel.tick(now_s):
            self._panel.show(state_topic(self._topics, "duck"), self._state(phase) if self._is_wanted else None)

    def _state(self, phase: Phase) -> DuckState:
        charge = self._duck.housekeeping.battery.charge
        percent, is_charging = (charge.percent, charge.charging) if charge else (None, None)
        return DuckState(_ACTIVITIES.get(phase, "idle"), percent, is_charging, self._volume.level)

    def _hear_setting(self, _topic: str, payload: bytes, _is_retained: bool) -> None:
        self._is_wanted = payload != OFF.encode()

    def _buzz(self, _pressed: int) -> None:
        """Only at rest: a duck that is waiting for steps must not be shaken into listening."""
        if self._is_wanted and self._duck.state.phase in AT_REST:
            self._duck.housekeeping.cue(cues.NUDGE)

    def _set_volume(self, level: int) -> None:
        if self._is_wanted:
            self._volume.set(level)
