"""The embedded MQTT broker, for when none is configured. docs/network.md says why it is our own."""

from duckwalk_agent.broker.serving import embedded_broker

__all__ = ["embedded_broker"]
