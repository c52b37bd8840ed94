"""A client at the broker, as Home Assistant or Node-RED is; and Home Assistant's own Python, where it is installed."""

import json
import os
import threading
from pathlib import Path

import paho.mqtt.client as mqtt
import pytest

from tests.support.world import ROOT, until


def inside_home_assistant(script, *arguments):
    if not (folder := os.environ.get("DUCKWALK_HOME_ASSISTANT")):
        pytest.skip("set DUCKWALK_HOME_ASSISTANT to the folder that scripts/try-home-assistant has installed it in")
    return [Path(folder) / "python/bin/python", "-P", ROOT / "tests/home_assistant/inside" / script, *arguments]


class Onlooker:
    """Topics are given without `duckwalk/v1/<duck>/`."""

    def __init__(self, port, duck):
        self.heard = []
        self._under = f"duckwalk/v1/{duck}/"
        self._client = client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        listening = threading.Event()
        client.on_subscribe = lambda *_: listening.set()
        client.on_message = lambda _client, _data, message: self.heard.append(
            (message.topic.removeprefix(self._under), message.payload)
        )
        client.connect("127.0.0.1", port)
        client.subscribe("#")
        client.loop_start()
        assert listening.wait(30)

    def send(self, topic, payload, retain=False):
        whole = topic if topic.startswith("homeassistant/") else self._under + topic
        self._client.publish(whole, payload, retain=retain)

    def catch_up(self):
        """Whatever the broker had before this has been heard."""
        self.send("echo", mark := os.urandom(8))
        until(lambda: ("echo", mark) in self.heard)

    def all(self, topic):
        return [json.loads(payload) if payload[:1] == b"{" else payload for at, payload in self.heard if at == topic]

    def last(self, topic):
        return next(reversed(self.all(topic)), None)

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()
