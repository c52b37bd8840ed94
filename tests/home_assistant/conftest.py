from contextlib import ExitStack, closing

import pytest

from duckwalk.link.keys import load_keys
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import write_config
from tests.support.home_assistant import Onlooker
from tests.support.world import mosquitto


class Broker(ExitStack):
    """A Mosquitto that the config names, and that keeps nothing across a restart."""

    def __init__(self, home):
        super().__init__()
        self._home, self._port = home, free_port()
        self.configure()
        self.restart()

    def configure(self, is_the_agents_own=False, **home_assistant):
        link = {"port": self._port} if is_the_agents_own else {"broker": f"127.0.0.1:{self._port}"}
        write_config(self._home, {"link": link, "agent": {"activitywatch_port": 0}, "home_assistant": home_assistant})

    def restart(self):
        self.close()
        self.enter_context(mosquitto(self._port))
        self.live = self.look()

    def look(self):
        return self.enter_context(closing(Onlooker(self._port, load_keys(self._home).duck)))

    def retained(self):
        self.live.catch_up()
        (newcomer := self.look()).catch_up()
        return {topic: newcomer.last(topic) for topic, _ in newcomer.heard if topic != "echo"}


@pytest.fixture
def broker(home):
    with Broker(home) as running:
        yield running
