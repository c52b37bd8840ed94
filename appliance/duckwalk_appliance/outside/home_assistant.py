"""What the duck shows Home Assistant, and what it takes from it."""

from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.reports import Report
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.volume import Volume


class Dashboard:
    """One for each laptop's broker, made before the connection is opened."""

    def __init__(self, mqtt: MqttTransport, topics: Topics, duck: Duck, volume: Volume) -> None:
        pass

    def follow(self, news: Report) -> None:
        """Every report of the duck's, from any thread."""

    def tick(self, now_s: float) -> None:
        """On the duck's thread, several times a second."""
