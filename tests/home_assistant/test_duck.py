"""A whole duck at a real broker, with no laptop. It is stepped by hand, so that minutes can pass at once."""

import time
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.settings.config import load_config
from duckwalk_appliance.assembly import assemble
from duckwalk_appliance.walk import Event, Phase
from duckwalk_firmware.gestures import Gesture
from duckwalk_firmware.simulation.puppet import Puppet
from tests.support.world import until

WORDS = ["PRESS", "ON", "OFF", "online", "4", '{"event_type": "held"}', '{"type": "nudge"}', *Event, *Phase]
PARTS = ["duck", "laptop", "set", "event", "state", "buzz", "volume", "button", "walk_started", "walk", "listen", "mic"]
KNOWN = ["duck/set/buzz", "duck/set/volume", "duck/event/button", "laptop/home_assistant", "laptop/presence", "to-duck"]
TOPICS = (
    st.sampled_from(KNOWN)
    | st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("/".join)
    | st.text(st.characters(categories=["L", "N"], include_characters="/ "), max_size=20)
)


class Stepped:
    def __init__(self, broker, puppet, parts, reports):
        self.broker, self.puppet, self.parts, self.reports, self.ahead_s = broker, puppet, parts, reports, 0

    def step(self):
        self.parts.duck.inbox.later(lambda: None)()
        self.parts.duck.tick()
        list(self.parts.laptops.poll(time.monotonic() + self.ahead_s))

    def until(self, condition):
        until(lambda: self.step() or condition())

    def send(self, *messages):
        """Returns once the duck has taken them in."""
        dropped = self.parts.laptops.links[0].dropped
        before = dropped["newer"]
        mark = '{"version": 99, "sender": "a", "key_id": "a", "sequence": 0, "sealed": ""}'
        for message in [*messages, ("to-duck", mark)]:
            self.broker.live.send(*message)
        self.until(lambda: dropped["newer"] > before)
        self.step()

    def shows(self, **fields):
        self.until(lambda: fields.items() <= (self.broker.live.last("duck/state") or {}).items())

    @property
    def buzzes(self):
        return sum(report.content.get("cue") == "nudge" for report in self.reports)


@pytest.fixture
def duck(broker, home, engines):
    folders, reports = replace(engines.folders, config=home, state=home), []
    config = load_config(folders)
    puppet = Puppet(config.body, reports.append, True, None)
    broker.live.send("duck/set/buzz", "PRESS", retain=True)
    broker.live.send("duck/set/volume", "1", retain=True)
    with (
        assemble("duck", puppet.body, replace(engines, folders=folders), config, reports.append) as parts,
        closing(parts.laptops),
    ):
        parts.laptops.open()
        (stepped := Stepped(broker, puppet, parts, reports)).shows(state="idle")
        yield stepped


def test_nothing_from_the_broker_opens_the_mic_starts_a_walk_or_wears_the_duck_out(duck, broker):
    assert (duck.buzzes, broker.live.last("duck/state")["volume"]) == (0, 5), "it obeyed a retained command"
    writes = (store := duck.parts.journal.card.store).total_changes
    for number in range(40):
        duck.send(("duck/set/buzz", "PRESS"), ("duck/set/volume", 1 + number % 7))
    assert (duck.buzzes, store.total_changes - writes) == (3, 10)
    duck.ahead_s += 30
    duck.shows(volume=1 + 39 % 7)

    @settings(max_examples=60)
    @given(st.lists(st.tuples(TOPICS, st.sampled_from(WORDS) | st.binary(max_size=40), st.booleans()), max_size=20))
    def flood(messages):
        duck.ahead_s += 600
        duck.send(*messages)
        assert duck.parts.duck.state.phase == Phase.IDLE
        assert not duck.puppet.body.microphone.hear
        assert not duck.parts.journal.is_open

    flood()
    assert duck.buzzes > 3, "the flood never reached the duck"


def test_it_tells_of_its_button_and_its_walks_once_and_only_while_the_laptop_wants_it_to(duck, broker):
    def told(name):
        return [event["event_type"] for event in broker.live.all(f"duck/event/{name}")]

    duck.shows(battery=100, charging=False)
    duck.puppet.obey(["press"])
    duck.shows(state="waiting")
    duck.send(("duck/set/buzz", "PRESS"))
    duck.parts.duck.happen(Event(Gesture.PRESSED))
    duck.until(lambda: told("walk_ended"))
    assert [told("button"), told("walk_started"), told("walk_ended")] == [["pressed"], ["started"], ["called_off"]]
    assert duck.buzzes == 0
    assert not [topic for topic in broker.retained() if "event" in topic]
    assert {topic.partition("/")[0] for topic, _ in broker.live.heard} <= {"duck", "to-duck", "to-laptop", "echo"}

    broker.close()
    duck.until(lambda: not duck.parts.laptops.links[0].transport.connected)
    duck.parts.duck.happen(Event.HELD)
    duck.parts.duck.happen(Event.PRESSED)
    duck.until(lambda: duck.parts.journal.undelivered)
    duck.ahead_s += 600
    broker.restart()
    duck.shows(volume=5)
    assert [told("walk_started"), told("walk_ended")] == [[], ["finished"]]

    duck.send(("laptop/home_assistant", "OFF"), ("duck/set/volume", "2"))
    duck.until(lambda: broker.live.last("duck/state") == b"")
    duck.send(("laptop/home_assistant", "ON"))
    duck.shows(volume=5)
