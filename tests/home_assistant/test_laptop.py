"""The laptop's side, at a real broker."""

import time
from contextlib import closing, contextmanager
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import json

from duckwalk.link.keys import load_keys, new_keys, save_keys
from duckwalk.link.link import Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.messages import Brief, Instant, Walk
from duckwalk.reports import Report
from duckwalk_agent.home_assistant.bridge import Bridge
from duckwalk_agent.home_assistant.discovery import describe
from duckwalk_agent.home_assistant.walks import shared, walked_on
from duckwalk_agent.laptop import this_laptop
from duckwalk_agent.walks.dating import set_duck_clock
from duckwalk_agent.walks.store import keep_walk
from duckwalk_lab.program import Program
from tests.support.desk import get_stuck, open_store
from tests.support.world import ROOT, duckwalk, printed, until

SECRET = "Ask {{ states }} why the marmot is off by one."


def walk(name, boot="known", minutes=10):
    return Walk(name, None, (), Brief(f"Try first: {SECRET}", SECRET), 60 * minutes, Instant(boot, 0))


@contextmanager
def bridged(broker, last_topic="laptop/brief", **settings):
    """The bridge once it has published on `last_topic`, and a way to run it until something is so."""
    broker.configure(**settings)
    with this_laptop() as laptop:
        keys = load_keys(laptop.folders.config)
        mqtt = MqttTransport(laptop.config.link, topics := Topics(keys.duck, "laptop"), keys)
        with closing(Link(Mailbox(laptop.store, "laptop"), keys, topics, mqtt)) as link:
            bridge, heard = Bridge(mqtt, link, laptop), len(broker.live.heard)
            link.open(lambda: None)

            def run_until(condition):
                until(lambda: bridge.tick(time.time()) or condition())

            run_until(lambda: last_topic in dict(broker.live.heard[heard:]))
            yield bridge, run_until


def devices(broker):
    return [topic for topic in broker.retained() if topic.endswith("/config")]


def test_a_nudge_is_told_once_without_its_reason_and_the_controls_reach_the_policy(broker, home, tmp_path):
    def shows(**fields):
        until(lambda: fields.items() <= (broker.live.last("laptop/state") or {}).items())

    broker.live.send("laptop/set/do_not_disturb", "ON", retain=True)
    with closing(Program(home, "agent")) as agent:
        shows(stuck=False, do_not_disturb=False)
        get_stuck(home, tmp_path)
        reason = agent.wait_for("nudged").line
        shows(stuck=True, minutes_since_break=24)
        broker.live.send("laptop/set/snooze", "45")
        broker.live.send("laptop/set/do_not_disturb", "ON")
        shows(snooze_minutes=45, do_not_disturb=True)
        assert not (home / "prompt-nudge").exists()
        agent.kill()
    until(lambda: broker.live.last("laptop/presence") == b"offline")
    assert [event["event_type"] for event in broker.live.all("laptop/event/nudge")] == ["stuck"]
    assert not any(reason[:12].encode() in payload for _, payload in broker.live.heard)
    assert "laptop/event/nudge" not in broker.retained()

    broker.restart()
    with closing(Program(home, "agent")):
        shows(do_not_disturb=True)
        (device,) = devices(broker)
        broker.live.send("homeassistant/status", "online")
        until(lambda: len(broker.live.all(device)) == 2)
        assert "do not disturb" in printed(duckwalk("status", "--json"))[0]["nudges"]
        assert "Do not disturb is off" in duckwalk("snooze", "off").stdout
        shows(snooze_minutes=0, do_not_disturb=False)
    assert all(state["stuck"] for state in broker.live.all("laptop/state"))
    assert all(score["score"] > 0.65 for score in broker.live.all("score"))
    assert not broker.live.all("laptop/event/nudge")


def test_of_a_backlog_only_a_walk_that_has_just_ended_is_news(broker, home):
    now, live = time.time(), broker.live
    with bridged(broker) as (bridge, run_until), open_store(home) as store:

        def come_home(*walks):
            for one, ended_at in walks:
                keep_walk(store, one, now, ended_at)
            for one, _ in walks:
                bridge.follow(Report("brief", "", {"id": one.id}))
                bridge.tick(now)

        set_duck_clock(store, Instant("known", 0), now)
        come_home((walk("last-week"), now - 7 * 86400))
        come_home((walk("undated", boot="unknown"), now))
        come_home((walk("overtaken"), now), (walk("fresh", minutes=5), now))
        run_until(lambda: live.last("laptop/state")["walks_today"] == 3)
        assert live.last("laptop/state")["minutes_today"] == 25
        assert [event["walk"] for event in live.all("laptop/event/brief_ready")] == [4]
        bridge.tick(now + 25 * 3600)
        until(lambda: live.last("laptop/state")["walks_today"] == 0)
    assert not any(b"marmot" in payload for _, payload in live.heard)


def test_the_brief_is_shared_until_it_is_forgotten_or_you_opt_out(broker, home):
    with open_store(home) as store:
        keep_walk(store, walk("first"), time.time())
        with bridged(broker, share_brief=True) as (_, run_until):
            assert broker.retained()["laptop/brief"]["headline"] == SECRET
            assert "marmot" not in str(broker.retained()[devices(broker)[0]]), "it would be run as a template"
            assert duckwalk("forget", "1").returncode == 0
            run_until(lambda: not broker.live.last("laptop/brief")["text"])
            assert "marmot" not in str(broker.retained())
            keep_walk(store, walk("second"), time.time())
            run_until(lambda: broker.live.last("laptop/brief")["text"])
    with bridged(broker):
        assert "marmot" not in str(broker.retained())


def test_no_old_device_is_left_behind(broker, home):
    with bridged(broker):
        (first,) = devices(broker)
    with bridged(broker, discovery_prefix="attic/"):
        assert devices(broker) == [first.replace("homeassistant", "attic")]
    save_keys(home, [keys := new_keys()])
    broker.live = broker.look()
    with bridged(broker):
        assert devices(broker) == [f"homeassistant/device/duckwalk_{keys.duck}/config"]
    with bridged(broker, enabled=False):
        left = {topic: payload for topic, payload in broker.retained().items() if not topic.endswith("presence")}
        assert left == {"laptop/home_assistant": b"OFF"}


def test_the_agents_own_broker_is_told_nothing(broker):
    with bridged(broker, "laptop/presence", is_the_agents_own=True) as (_, run_until):
        settled_s = time.monotonic() + 1
        run_until(lambda: time.monotonic() > settled_s)
        assert list(broker.retained()) == ["laptop/presence"]


@pytest.fixture
def in_berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_today_runs_from_local_midnight_on_a_day_of_25_hours_too(home, in_berlin):
    with open_store(home) as store:
        for ended in ("24T23:59", "25T00:01", "25T23:59", "26T00:01"):
            keep_walk(store, walk(ended), 0, datetime.fromisoformat(f"2026-10-{ended}").timestamp())
        day = walked_on(store, date(2026, 10, 25))
    assert (day.began, day.walks, day.minutes) == ("2026-10-25T00:00:00+02:00", 2, 20)


@given(st.text(max_size=20), st.none() | st.text(max_size=20), st.sampled_from([1, 50, 5000]))
def test_any_brief_fits_a_state_and_its_attributes(text, next_step, times):
    brief = shared(Brief(text * times, next_step and next_step * times))
    assert len(brief.headline or "") <= 255
    assert len(json.encode(brief.text)) <= 16_100


def test_the_docs_list_every_topic():
    components = describe(Topics("any", "laptop"), shares_brief=True)["components"].values()
    topics = {value.split("/", 3)[3] for one in components for key, value in one.items() if key.endswith("topic")}
    assert not [topic for topic in topics if f"`{topic}`" not in (ROOT / "docs" / "home-assistant.md").read_text()]
