"""What either end shows at your own broker, in the clear, and the few commands that it takes from there.

Anybody at the broker can send a command, so each is small, has a rate, and can do only the one thing that it is for.
docs/home-assistant.md lists every topic.
"""

import math
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Struct

from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import End, Topics

ON, OFF, PRESS = "ON", "OFF", "PRESS"
SHOWING = "laptop/home_assistant"
"""Retained, `ON` or `OFF`: so the laptop's one setting holds for its duck too."""
VOLUMES = range(1, 8)
JUST_NOW_S = 30 * 60
"""A walk that ended out of range is news for this long."""
MAX_COMMAND_BYTES = 16
_EVENT_LIFE_S = 5
_SETTLE_S = 0.5
"""After joining, for what the broker has retained to arrive before anything is said."""

Activity = Literal["idle", "nudging", "waiting", "walking", "finishing"]
EVENTS: dict[str, tuple[End, tuple[str, ...]]] = {
    "nudge": ("laptop", ("stuck", "long_sit")),
    "walk_started": ("duck", ("started",)),
    "walk_ended": ("duck", ("finished", "called_off")),
    "brief_ready": ("laptop", ("ready",)),
    "button": ("duck", ("pressed", "held", "pressed_twice", "pressed_thrice")),
}
"""Who tells of each event, and its types."""


class DuckState(Struct, frozen=True):
    state: Activity
    battery: int | None
    charging: bool | None
    volume: int
    version: int = 1


class LaptopState(Struct, frozen=True):
    stuck: bool
    minutes_since_break: int
    walks_today: int
    minutes_today: int
    today_began: str
    snooze_minutes: int
    do_not_disturb: bool
    version: int = 1


class SharedBrief(Struct, frozen=True):
    """The only content that is ever in the clear, and only with `share_brief`."""

    headline: str | None = None
    text: str = ""
    version: int = 1


@dataclass
class Control:
    """It obeys `burst` commands at once, and then one in each `every_s`. Of those that come faster, the last counts."""

    read: Callable[[str], int | None]
    """None for what is no command."""
    obey: Callable[[int], object]
    burst: int = 10
    every_s: float = 30
    """Most commands write to a disk, and the duck's is an SD card."""
    waits: bool = True
    """For its turn. A setting is still wanted later, and a buzz is not."""

    def __post_init__(self) -> None:
        self._wanted: list[int] = []
        self._credit, self._counted_s = float(self.burst), -math.inf

    def hear(self, _topic: str, payload: bytes, is_retained: bool) -> None:
        """On the network's thread. A retained command is an old one, and would be obeyed at every reconnection."""
        if is_retained or len(payload) > MAX_COMMAND_BYTES:
            return
        if (value := self.read(payload.decode(errors="replace").strip().upper())) is not None:
            self._wanted[:] = [value]

    def tick(self, now_s: float) -> None:
        self._credit = min(self.burst, self._credit + (now_s - self._counted_s) / self.every_s)
        self._counted_s = now_s
        if self._wanted and self._credit >= 1:
            self._credit -= 1
            self.obey(self._wanted.pop())
        elif self._credit < 1 and not self.waits:
            self._wanted.clear()


def one_of(*words: str) -> Callable[[str], int | None]:
    """Reads a word as its place among these."""
    return {word.upper(): place for place, word in enumerate(words)}.get


def within(allowed: range) -> Callable[[str], int | None]:
    def read(text: str) -> int | None:
        is_number = re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)
        return number if is_number and (number := round(float(text))) in allowed else None

    return read


class Panel:
    """One end's states, events and controls. Made before the connection is opened, and used on the end's own thread.

    States are retained, and events never: so whoever joins late learns how things are, and nothing happens twice.
    """

    def __init__(self, mqtt: MqttTransport, topics: Topics) -> None:
        self._mqtt, self._topics = mqtt, topics
        self._controls: list[Control] = []
        self._shown: dict[str, bytes] = {}
        self._events: dict[str, tuple[bytes, float]] = {}
        self._has_joined = threading.Event()
        self._now_s, self._settled_s = 0.0, math.inf
        mqtt.when_joined.append(self._has_joined.set)

    def take(self, topic: str, control: Control) -> None:
        self._controls.append(control)
        self._mqtt.subscribe(topic, control.hear)

    def tick(self, now_s: float) -> bool:
        """Obeys what has come and sends the events. Whether there is a broker to `show` things at."""
        self._now_s = now_s
        for control in self._controls:
            control.tick(now_s)
        if not self._mqtt.connected:
            self._settled_s = math.inf
        elif self._has_joined.is_set():
            self._has_joined.clear()
            self._settled_s = now_s + _SETTLE_S
            self.show_all_again()  # the broker may have lost it
        if now_s < self._settled_s:
            return False
        while self._events:
            payload, stale_s = self._events.pop(name := next(iter(self._events)))
            if now_s <= stale_s:
                self._mqtt.publish(event_topic(self._topics, name), payload)
        return True

    def show(self, topic: str, state: object) -> None:
        """Publishes it if it has changed. None takes it off the broker."""
        payload = b"" if state is None else state.encode() if isinstance(state, str) else msgspec.json.encode(state)
        if payload != self._shown.get(topic):
            self._shown[topic] = payload
            self._mqtt.publish(topic, payload, retain=True)

    def show_all_again(self) -> None:
        self._shown.clear()

    def tell(self, name: str, event_type: str, life_s: float = _EVENT_LIFE_S, **numbers: float) -> None:
        """At most once. While there is no broker, the last of each name waits for `life_s`, in memory alone."""
        if event_type in EVENTS[name][1]:
            payload = msgspec.json.encode({"event_type": event_type, **numbers, "version": 1})
            self._events[name] = payload, self._now_s + life_s

    def drop_events(self) -> None:
        self._events.clear()


def state_topic(topics: Topics, end: End) -> str:
    return topics.under(f"{end}/state")


def event_topic(topics: Topics, name: str) -> str:
    return topics.under(f"{EVENTS[name][0]}/event/{name}")


def command_topic(topics: Topics, end: End, name: str) -> str:
    return topics.under(f"{end}/set/{name}")
