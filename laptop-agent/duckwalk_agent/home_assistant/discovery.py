"""The one retained message that describes the device to Home Assistant."""

from importlib.metadata import version
from typing import get_args

from duckwalk.link.home_assistant import EVENTS, VOLUMES, Activity, command_topic, event_topic, state_topic
from duckwalk.link.topics import End, Topics
from duckwalk_agent.nudging.snoozing import MAX_DAYS

SNOOZES_MIN = range(MAX_DAYS * 1440 + 1)
Component = dict[str, object]

_MINUTES: Component = {"device_class": "duration", "unit_of_measurement": "min", "suggested_display_precision": 0}
_MEASURED: Component = {"state_class": "measurement"}
# Not `total_increasing`, which would take a forgotten walk for a new day.
_DAILY: Component = {"state_class": "total", "last_reset_value_template": "{{ value_json.today_began }}"}
_BRIEF_TEXT = "{{ {'text': value_json.text if value_json is defined else ''} | tojson }}"
_EVENT_LOOKS: dict[str, Component] = {
    "nudge": {"icon": "mdi:vibrate"},
    "walk_started": {"icon": "mdi:door-open"},
    "walk_ended": {"icon": "mdi:home-import-outline"},
    "brief_ready": {"icon": "mdi:text-box-check-outline"},
    "button": {"device_class": "button"},
}


def discovery_topic(prefix: str, duck: str) -> str:
    return f"{prefix}/device/duckwalk_{duck}/config"


def brief_topic(topics: Topics) -> str:
    return topics.under("laptop/brief")


def describe(topics: Topics, shares_brief: bool) -> dict[str, object]:
    release = version("duckwalk")
    components: dict[str, Component] = {}
    ends: dict[End, dict[str, Component]] = {"laptop": _laptop(topics), "duck": _duck(topics)}
    for end, entities in ends.items():
        presence = topics.under(f"{end}/presence")
        for key, entity in (entities | _events(topics, end)).items():
            name = key.replace("_", " ").capitalize()
            identity = {"name": name, "unique_id": f"duckwalk_{topics.duck}_{key}", "availability_topic": presence}
            components[key] = identity | entity
    if not shares_brief:
        components["brief"] = {"platform": "sensor"}  # a platform alone removes the entity; leaving it out does not
    return {
        "device": {
            "identifiers": [f"duckwalk_{topics.duck}"],
            "name": "DuckWalk",
            "model": "DuckWalk",
            "serial_number": topics.duck,
            "sw_version": release,
        },
        "origin": {"name": "DuckWalk", "sw_version": release},
        "components": components | _triggers(topics),
    }


def _laptop(topics: Topics) -> dict[str, Component]:
    state, snooze = state_topic(topics, "laptop"), command_topic(topics, "laptop", "snooze")
    return {
        "stuck_score": _reads("sensor", topics.score, "score", icon="mdi:gauge", suggested_display_precision=2)
        | _MEASURED,
        "stuck": _reads("binary_sensor", state, "stuck", icon="mdi:head-question-outline"),
        "minutes_since_a_break": _reads("sensor", state, "minutes_since_break") | _MINUTES | _MEASURED,
        "walks_today": _reads("sensor", state, "walks_today", icon="mdi:walk") | _DAILY,
        "minutes_walked_today": _reads("sensor", state, "minutes_today") | _MINUTES | _DAILY,
        "brief": _reads("sensor", brief_topic(topics), "headline", icon="mdi:text-box-outline")
        | {"json_attributes_topic": brief_topic(topics), "json_attributes_template": _BRIEF_TEXT},
        "snooze": _reads("number", state, "snooze_minutes", icon="mdi:sleep", unit_of_measurement="min", mode="box")
        | _sets(snooze, SNOOZES_MIN),
        "snooze_for_an_hour": {
            "platform": "button",
            "command_topic": snooze,
            "payload_press": "60",
            "icon": "mdi:sleep",
        },
        "do_not_disturb": _reads("switch", state, "do_not_disturb", icon="mdi:bell-off-outline")
        | {"command_topic": command_topic(topics, "laptop", "do_not_disturb")},
    }


def _duck(topics: Topics) -> dict[str, Component]:
    state = state_topic(topics, "duck")
    return {
        "state": _reads("sensor", state, "state", device_class="enum", options=get_args(Activity), icon="mdi:duck"),
        "battery": _reads("sensor", state, "battery", device_class="battery", unit_of_measurement="%") | _MEASURED,
        "charging": _reads("binary_sensor", state, "charging", device_class="battery_charging"),
        "buzz": {"platform": "button", "command_topic": command_topic(topics, "duck", "buzz"), "icon": "mdi:vibrate"},
        "volume": _reads("number", state, "volume", icon="mdi:volume-high")
        | _sets(command_topic(topics, "duck", "volume"), VOLUMES),
    }


def _events(topics: Topics, end: End) -> dict[str, Component]:
    return {
        name: {"platform": "event", "state_topic": event_topic(topics, name), "event_types": types} | _EVENT_LOOKS[name]
        for name, (teller, types) in EVENTS.items()
        if teller == end
    }


def _triggers(topics: Topics) -> dict[str, Component]:
    """An event entity changes state when it becomes available again. A device trigger has no state to change."""
    return {
        f"on_{name}_{event_type}": {
            "platform": "device_automation",
            "automation_type": "trigger",
            "type": event_type,
            "subtype": name,
            "topic": event_topic(topics, name),
            "value_template": "{{ value_json.event_type }}",
            "payload": event_type,
        }
        for name, (_teller, types) in EVENTS.items()
        for event_type in types
    }


def _reads(platform: str, topic: str, field: str, **looks: object) -> Component:
    """What is taken off the broker arrives as an empty payload, which is no JSON."""
    template = f"{{{{ value_json.{field} if value_json is defined else None }}}}"
    truth = {"binary_sensor": "payload", "switch": "state"}.get(platform)
    booleans = {f"{truth}_on": "True", f"{truth}_off": "False"} if truth else {}
    return {"platform": platform, "state_topic": topic, "value_template": template, **booleans, **looks}


def _sets(topic: str, allowed: range) -> Component:
    return {"command_topic": topic, "min": allowed[0], "max": allowed[-1]}
