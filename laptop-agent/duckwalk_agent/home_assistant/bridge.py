"""Announces the device, publishes the laptop's states and events, and takes its controls.

A command reaches the nudge policy and nothing else, so it can put nudges off and cannot send one.
"""

import math
import time
from datetime import date

from msgspec import Struct

from duckwalk.link.home_assistant import (
    OFF,
    ON,
    SHOWING,
    Control,
    LaptopState,
    Panel,
    SharedBrief,
    command_topic,
    one_of,
    state_topic,
    within,
)
from duckwalk.link.link import Link
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.reports import Report
from duckwalk_agent.home_assistant.discovery import SNOOZES_MIN, brief_topic, describe, discovery_topic
from duckwalk_agent.home_assistant.walks import Day, fingerprint, has_just_ended, latest_walk, shared, walked_on
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.nudging.policy import PolicyState
from duckwalk_agent.nudging.snoozing import set_do_not_disturb, snooze
from duckwalk_agent.storage.memory import recall, remember

_BIRTH = "homeassistant/status"
"""Home Assistant's default, whatever the discovery prefix."""


class Announced(Struct, frozen=True):
    """The device that is at the broker, to be removed when it is turned off, moved, or another duck's."""

    prefix: str = ""
    duck: str = ""


class Bridge:
    """Made before the connection is opened."""

    def __init__(self, mqtt: MqttTransport, link: Link, laptop: Laptop) -> None:
        topics = link.topics
        self._mqtt, self._topics, self._laptop, self._store = mqtt, topics, laptop, laptop.store
        self._config = config = laptop.config.home_assistant
        self._panel = panel = Panel(mqtt, topics)
        self._is_on = mqtt.is_external and config.enabled
        self._device = describe(topics, config.share_brief) if self._is_on else None
        self._is_stuck, self._sitting_min = False, 0
        self._day, self._brief = Day("", 0, 0), SharedBrief()
        self._read_for: object = None
        if self._is_on:
            snoozing = Control(within(SNOOZES_MIN), lambda minutes: snooze(laptop, time.time(), minutes))
            switch = Control(one_of(OFF, ON), lambda is_on: set_do_not_disturb(laptop, time.time(), bool(is_on)))
            panel.take(command_topic(topics, "laptop", "snooze"), snoozing)
            panel.take(command_topic(topics, "laptop", "do_not_disturb"), switch)
            for birth in {_BIRTH, f"{config.prefix}/status"}:
                panel.take(birth, Control(one_of("online"), lambda _online: panel.show_all_again()))

    def follow(self, news: Report) -> None:
        """Every report of the agent's, from any thread. Those that matter here come from its own."""
        match news.event if self._is_on else "":
            case "judged":
                self._is_stuck, self._sitting_min = news.content["stuck"], news.content["sitting_min"]
            case "nudged":
                self._panel.tell(
                    "nudge", "long_sit" if news.content["gentle"] else "stuck", score=news.content["score"]
                )
            case "brief":
                self._read_for, latest = None, latest_walk(self._store)
                if latest and latest.walk.id == news.content["id"] and has_just_ended(self._store, latest, time.time()):
                    self._panel.tell("brief_ready", "ready", walk=latest.number)

    def tick(self, now: float) -> None:
        """On the agent's thread, after each of its steps."""
        if not (self._mqtt.is_external and self._panel.tick(time.monotonic())):
            return
        panel, topics = self._panel, self._topics
        self._remove_old_device()
        panel.show(topics.under(SHOWING), ON if self._is_on else OFF)
        if self._is_on:
            self._read_walks(date.fromtimestamp(now))
            panel.show(discovery_topic(self._config.prefix, topics.duck), self._device)
        panel.show(state_topic(topics, "laptop"), self._state(now) if self._is_on else None)
        panel.show(brief_topic(topics), self._brief if self._is_on and self._config.share_brief else None)

    def _remove_old_device(self) -> None:
        old = recall(self._store, Announced)
        new = Announced(self._config.prefix, self._topics.duck) if self._is_on else Announced()
        if old.duck and old != new:
            topics = Topics(old.duck, "laptop")
            states = [
                state_topic(topics, "laptop"),
                state_topic(topics, "duck"),
                brief_topic(topics),
                topics.under(SHOWING),
            ]
            for topic in [discovery_topic(old.prefix, old.duck), *states * (old.duck != new.duck)]:
                self._mqtt.publish(topic, b"", retain=True)
        remember(self._store, new)

    def _read_walks(self, today: date) -> None:
        """`duckwalk forget` is another process, so the table itself is watched."""
        if (walks := (today, fingerprint(self._store))) != self._read_for:
            latest = latest_walk(self._store)
            self._day, self._brief = walked_on(self._store, today), shared(latest.brief) if latest else SharedBrief()
            self._read_for = walks

    def _state(self, now: float) -> LaptopState:
        policy = recall(self._store, PolicyState)
        return LaptopState(
            stuck=self._is_stuck,
            minutes_since_break=self._sitting_min,
            walks_today=self._day.walks,
            minutes_today=self._day.minutes,
            today_began=self._day.began,
            snooze_minutes=math.ceil(policy.snooze_left_s(now) / 60),
            do_not_disturb=policy.do_not_disturb,
        )
