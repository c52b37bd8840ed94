"""One story with a real Home Assistant, in order. It is not in the suite: scripts/try-home-assistant runs it."""

import json
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from duckwalk_agent.signals.kinds import Run
from duckwalk_agent.signals.store import record
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import Rig
from tests.support.desk import get_stuck, open_store
from tests.support.home_assistant import inside_home_assistant
from tests.support.world import ROOT, duckwalk, mosquitto, printed, until

EVENTS = {
    "nudge": "stuck",
    "walk_started": "started",
    "walk_ended": "finished",
    "brief_ready": "ready",
    "button": "held",
}
STUCK, SNOOZE, LAMP = "binary_sensor.duckwalk_stuck", "number.duckwalk_snooze", "light.desk"
BLUE = [240, 100]
_PAST_EVERY_WAIT_S = 5


class HomeAssistant:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        shutil.copytree(ROOT / "home-assistant/blueprints", folder / "blueprints/automation")
        self.automate([])

    def automate(self, automations):
        lamp = {"name": "Desk", "schema": "json", "command_topic": "lamp", "supported_color_modes": ["hs"]}
        settings = {
            "homeassistant": {"time_zone": "UTC"},
            "http": {"server_host": "127.0.0.1"},
            "mqtt": {"light": lamp},
            "scene": [],
            "automation": automations,
        }
        (self.folder / "configuration.yaml").write_text(json.dumps(settings))

    def start(self):
        with self.log.open("a") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
            self.process = subprocess.Popen(inside_home_assistant("running.py", self.folder), **pipes)
        return self.ask("version")

    def stop(self):
        self.process.communicate()

    def ask(self, *question):
        print(json.dumps(question), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.log.read_text()
        return json.loads(line)

    def call(self, service, entity, **fields):
        self.ask("call", service, {"entity_id": entity, **fields})

    def state(self, entity):
        return self.ask("states").get(entity, {}).get("state")

    def attribute(self, entity, name):
        return self.ask("states")[entity]["attributes"].get(name)

    def wait_for(self, entity, state):
        until(lambda: self.state(entity) == state, timeout_s=30)

    def meet(self, from_s, to_min):
        now = datetime.now(UTC)
        times = {"start_date_time": now + timedelta(seconds=from_s), "end_date_time": now + timedelta(minutes=to_min)}
        self.call("calendar.create_event", "calendar.work", summary="Review", **{k: str(v) for k, v in times.items()})

    def fired(self):
        """The automations on our events that have run since it started, and whatever it has told the lamp or us."""
        names = (call.get("name") or f"{call['domain']}.{call['service']}" for call in self.ask("calls"))
        return sorted(name for name in names if name.startswith(("on ", "light.", "number.")))


class Story:
    def __init__(self, rig, port, home_assistant):
        self.rig, self.port, self.home_assistant = rig, port, home_assistant
        self.broker = rig.enter_context(mosquitto(port))
        self.agent, self.duck = rig.start_agent(), rig.start_duck()

    def status(self):
        return printed(duckwalk("status", "--json", DUCKWALK_HOME=self.rig.laptop_home))[0]

    def set(self, setting):
        with (self.rig.laptop_home / "config.toml").open("a") as config:
            print(f"home_assistant.{setting}", file=config)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    port, home_assistant = free_port(), HomeAssistant(tmp_path_factory.mktemp("home-assistant"))
    with Rig(tmp_path_factory.mktemp("rig"), {"mind": {"profile": "zero2"}}, port) as rig:
        running = Story(rig, port, home_assistant)
        print(f"Home Assistant {home_assistant.start()}")
        rig.callback(home_assistant.stop)
        yield running


@pytest.fixture
def ha(story):
    return story.home_assistant


def wait_until_all_is_there(ha):
    def is_there():
        states = [state["state"] for name, state in ha.ask("states").items() if "duckwalk_" in name]
        return len(states) >= 18 and "unavailable" not in states

    until(is_there)


def test_the_device_appears_and_every_entity_has_a_state(story, ha):
    no_tls = {"set_client_cert": False, "set_ca_cert": "off"}
    assert (
        ha.ask("add", "mqtt", {"broker": "127.0.0.1", "port": story.port, "other_settings": no_tls}) == "create_entry"
    )
    wait_until_all_is_there(ha)
    (entities,) = ha.ask("devices").values()
    stateful = [entity for entity in entities if not entity.startswith(("event.", "button."))]
    until(lambda: "unknown" not in map(ha.state, stateful))
    print({entity: ha.state(entity) for entity in entities})


def test_each_control_works(story, ha):
    story.duck.wait_for("ready")
    ha.call("button.press", "button.duckwalk_buzz")
    until(lambda: story.duck.wait_for("cue").content["cue"] == "nudge")
    ha.call("number.set_value", "number.duckwalk_volume", value=2)
    ha.wait_for("number.duckwalk_volume", "2")
    ha.call("button.press", "button.duckwalk_snooze_for_an_hour")
    ha.wait_for(SNOOZE, "60")
    assert story.status()["nudges"].startswith("snoozed")
    ha.call("number.set_value", SNOOZE, value=0)
    ha.call("switch.turn_on", "switch.duckwalk_do_not_disturb")
    ha.wait_for("switch.duckwalk_do_not_disturb", "on")
    assert story.status()["do_not_disturb"]
    ha.call("switch.turn_off", "switch.duckwalk_do_not_disturb")
    ha.wait_for("switch.duckwalk_do_not_disturb", "off")
    ha.wait_for(SNOOZE, "0")


def test_both_blueprints_load(ha):
    assert ha.ask("add", "local_calendar", {"calendar_name": "Work"}) == "create_entry"
    (device,) = ha.ask("devices")
    inputs = {
        "amber_when_stuck": {"stuck": STUCK, "lamp": LAMP},
        "no_nudges_in_meetings": {"calendar": "calendar.work", "snooze": SNOOZE},
    }
    automations = [{"alias": name, "use_blueprint": {"path": f"{name}.yaml", "input": inputs[name]}} for name in inputs]
    for name, kind in EVENTS.items():
        by_device = {"trigger": "device", "domain": "mqtt", "device_id": device, "type": kind, "subtype": name}
        by_entity = {"trigger": "event.received", "target": {"entity_id": f"event.duckwalk_{name}"}}
        triggers = [by_device, by_entity | {"options": {"event_type": kind}}]
        automations += [{"alias": f"on {name}", "triggers": [trigger], "actions": []} for trigger in triggers]
    ha.automate(automations)
    ha.ask("call", "automation.reload", {})
    assert [state["state"] for name, state in ha.ask("states").items() if "automation." in name] == ["on"] * 12


def test_the_lamp_turns_amber_and_goes_back_and_each_event_of_a_walk_fires_once(story, ha, walker):
    ha.call("light.turn_on", LAMP, hs_color=BLUE, brightness=40)
    get_stuck(story.rig.laptop_home, story.rig.folder)
    until(lambda: ha.attribute(LAMP, "hs_color") == [38, 100])
    story.duck.wait_for("buzzed")
    story.duck.tell("hold")
    ha.wait_for("sensor.duckwalk_state", "walking")
    story.duck.wait_for("attentive")
    story.rig.say(story.duck, walker("I will print the total before the report runs."))
    story.duck.wait_for("turn")
    story.duck.wait_for("attentive")
    story.duck.tell("press")
    ha.wait_for("sensor.duckwalk_walks_today", "1")
    until(lambda: (ha.attribute(LAMP, "hs_color"), ha.attribute(LAMP, "brightness")) == (BLUE, 40))
    until(lambda: ha.fired().count("on brief_ready") == 2)
    assert [name for name in ha.fired() if name.startswith("on ")] == sorted(2 * [f"on {name}" for name in EVENTS])


def test_the_brief_is_there_only_after_the_opt_in_and_until_it_is_forgotten(story, ha):
    assert "total before" not in json.dumps(ha.ask("states"))
    story.set("share_brief = true")
    until(lambda: "total" in (ha.state("sensor.duckwalk_brief") or ""))
    until(lambda: "total" in ha.attribute("sensor.duckwalk_brief", "text"))
    assert duckwalk("forget", "1", DUCKWALK_HOME=story.rig.laptop_home).returncode == 0
    until(lambda: "total before" not in json.dumps(ha.ask("states")))
    config = story.rig.laptop_home / "config.toml"
    config.write_text(config.read_text().replace("share_brief = true", "share_brief = false"))
    ha.wait_for("sensor.duckwalk_brief", None)


def test_overlapping_events_snooze_until_the_last_ends_and_a_whole_day_does_not(ha):
    today = datetime.now(UTC).date()
    days = {"start_date": str(today), "end_date": str(today + timedelta(2))}
    ha.call("calendar.create_event", "calendar.work", summary="At the office", **days)
    time.sleep(1)
    assert ha.state(SNOOZE) == "0"
    ha.meet(-60, 20)
    ha.wait_for(SNOOZE, "21")
    ha.meet(3, 50)
    ha.meet(4, 10)
    for switch in ("off", "on"):  # so that it looks ahead again
        ha.call(f"automation.turn_{switch}", "automation.no_nudges_in_meetings")
    ha.wait_for(SNOOZE, "51")
    time.sleep(2)
    assert ha.state(SNOOZE) == "51"
    ha.meet(-30, 80)
    ha.call("number.set_value", SNOOZE, value=1)  # as when it is about to run out
    ha.wait_for(SNOOZE, "81")


def test_nothing_fires_again_when_anything_restarts(story, ha):
    with open_store(story.rig.laptop_home) as store:
        store.execute("DELETE FROM signals")
    get_stuck(story.rig.laptop_home, story.rig.folder)
    until(lambda: ha.attribute(LAMP, "hs_color") == [38, 100])
    ha.stop()
    ha.start()
    wait_until_all_is_there(ha)
    story.broker.kill()
    ha.wait_for(STUCK, "unavailable")
    story.rig.enter_context(mosquitto(story.port))
    wait_until_all_is_there(ha)
    story.agent.kill()
    ha.wait_for(STUCK, "unavailable")
    story.duck.tell("battery 80")
    ha.wait_for("sensor.duckwalk_battery", "80")
    story.agent = story.rig.start_agent()
    story.duck.kill()
    ha.wait_for("sensor.duckwalk_state", "unavailable")
    story.duck = story.rig.start_duck()
    wait_until_all_is_there(ha)
    time.sleep(_PAST_EVERY_WAIT_S)
    assert (ha.fired(), ha.state(STUCK), ha.state("number.duckwalk_volume")) == ([], "on", "2")


def test_a_lamp_whose_scene_was_lost_in_the_restart_does_not_stay_amber(story, ha):
    with open_store(story.rig.laptop_home) as store:
        record(store, story.rig.folder, Run(time.time(), True, "pytest", job="pytest"))
    ha.wait_for(LAMP, "off")


def test_a_laptop_that_wakes_in_a_meeting_is_snoozed_and_the_button_works_while_it_sleeps(story, ha):
    story.agent.kill()
    ha.wait_for(SNOOZE, "unavailable")
    story.duck.tell("hold")
    until(lambda: ha.fired().count("on button") == 2)
    ha.meet(-60, 120)
    story.agent = story.rig.start_agent()
    ha.wait_for(SNOOZE, "121")


def test_turning_it_off_removes_the_device(story, ha):
    story.set("enabled = false")
    until(lambda: not ha.ask("devices"))


def test_home_assistant_had_nothing_to_say_against_us(ha):
    print(log := ha.log.read_text())
    assert not [line for line in log.splitlines() if "duckwalk" in line.lower() or "template" in line.lower()]
