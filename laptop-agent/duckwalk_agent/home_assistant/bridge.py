"""Announces the device, publishes the laptop's states and events, and takes its controls."""

from collections.abc import Callable

from duckwalk.link.link import Link
from duckwalk.link.mqtt import MqttTransport
from duckwalk.reports import Report
from duckwalk_agent.laptop import Laptop


class Bridge:
    """Made before the connection is opened."""

    def __init__(self, mqtt: MqttTransport, link: Link, laptop: Laptop, wake: Callable[[], object]) -> None:
        pass

    def follow(self, news: Report) -> None:
        """Every report of the agent's, from any thread."""

    def tick(self, now: float) -> None:
        """On the agent's thread, after each of its steps."""
