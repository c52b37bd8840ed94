"""Real processes, really killed."""

import resource
import sys
from contextlib import closing

import pytest

from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.program import Program
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import Rig
from tests.support.world import duckwalk, mosquitto, printed, refusal

SETTINGS = {"mind": {"profile": "zero2"}, "walk": {"wait_for_walking": False}}
PROBLEM = "The morning report shows the wrong number."
PLAN = "I will print the total before the report runs."


@pytest.fixture
def rig(tmp_path):
    with Rig(tmp_path, SETTINGS) as running:
        yield running


def on_a_walk(rig):
    duck = rig.start_duck()
    duck.wait_for("ready")
    duck.tell("press")
    duck.wait_for("attentive")
    return duck


def exchange(rig, duck, sound):
    rig.say(duck, sound)
    turn = duck.wait_for("turn").content
    duck.wait_for("attentive")
    return turn


def the_only_walk(rig):
    assert "no walk '2'" in refusal(duckwalk("brief", "2", DUCKWALK_HOME=rig.laptop_home))
    return printed(duckwalk("brief", "--json", DUCKWALK_HOME=rig.laptop_home))[0]


def test_a_killed_duck_says_so_and_goes_on_from_the_last_turn(rig, walker):
    agent, duck = rig.start_agent(), on_a_walk(rig)
    first = exchange(rig, duck, walker(PROBLEM))
    duck.kill()

    duck = rig.start_duck()
    announcement = duck.wait_for("says").content["text"]
    assert "restart" in announcement
    assert announcement.endswith(first["reply"])
    duck.wait_for("attentive")
    rig.say(duck, walker(PLAN))
    heard = duck.wait_for("heard").content["text"]
    duck.kill()

    duck = rig.start_duck()
    assert duck.wait_for("turn").content["heard"] == heard
    duck.wait_for("attentive")
    duck.tell("press")
    agent.wait_for("brief")
    walk = the_only_walk(rig)
    assert [turn["heard"] for turn in walk["turns"]] == ["", first["heard"], heard]
    assert "total" in walk["next_step"]


def test_a_walk_arrives_once_though_the_agent_and_its_broker_are_killed(rig, walker):
    agent, duck = rig.start_agent(), on_a_walk(rig)
    agent.kill()
    exchange(rig, duck, walker(PLAN))
    duck.tell("press")
    duck.wait_for("filed")
    duck.kill()

    agent, duck = rig.start_agent(), rig.start_duck()
    agent.wait_for("received")
    agent.kill()

    rig.start_agent().wait_for("brief")
    if not any(report.event == "delivered" for report in duck.seen):
        duck.wait_for("delivered")
    assert the_only_walk(rig)["final"]


def test_a_nudge_and_a_walk_cross_a_mosquitto_that_is_killed_between_them(tmp_path, walker):
    port = free_port()
    with Rig(tmp_path, SETTINGS, broker_port=port) as rig:
        shop, agent, duck = Shop(tmp_path / "shop"), rig.start_agent(), rig.start_duck()
        with mosquitto(port):
            agent.wait_for("ready")
            for _ in range(7):
                rig.let_time_pass(4)
                shop.run_tests(rig.laptop_home)
            duck.wait_for("buzzed")
            duck.tell("feel")
            assert duck.wait_for("felt").content["pulses"] >= 1
        duck.tell("press")
        duck.wait_for("attentive")
        exchange(rig, duck, walker(PLAN))
        duck.tell("press")
        duck.wait_for("filed")
        with mosquitto(port):
            duck.wait_for("delivered")
        agent.wait_for("brief")
        assert "2 != 3" in the_only_walk(rig)["breadcrumb"]["error"]
        assert not any(word in rig.radio.carried for word in (b"total", b"count_pages", b"failure"))
        assert not any("total" in report.line for report in agent.seen + duck.seen)


def test_with_no_language_model_the_walk_goes_on_in_prepared_questions_and_the_walker_s_own_words(tmp_path, walker):
    (tmp_path / "broken.gguf").write_bytes(b"GGUF" + bytes(99))
    with Rig(tmp_path, SETTINGS | {"mind": {"profile": "zero2", "model": str(tmp_path / "broken.gguf")}}) as rig:
        agent, duck = rig.start_agent(), on_a_walk(rig)
        replies = [exchange(rig, duck, walker(line)) for line in (PROBLEM, PLAN)]
        duck.tell("press")
        brief = agent.wait_for("brief").content
    assert [(turn["source"], turn["reply"][-1], "cannot load" in turn["fallback"]) for turn in replies] == [
        ("prepared", "?", True)
    ] * 2
    assert brief["source"] == "plain"
    assert brief["next_step"].lower().strip(".") in replies[1]["heard"].lower()


def test_the_duck_waits_for_steps_keeps_the_words_said_as_the_button_goes_and_offers_to_wrap_up(tmp_path, walker):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}, "walk": {"wrap_up_min": 0.01}}) as rig:
        duck = rig.start_duck()
        duck.wait_for("ready")
        duck.tell("press")
        assert duck.look_for("thinking", "played", timeout_s=5) is None
        duck.tell("walk")
        assert "wrap up" in duck.wait_for("says").content["text"]
        duck.wait_for("attentive")
        rig.say(duck, walker(PLAN))
        duck.wait_for("said")
        duck.tell("press")
        assert "total" in duck.wait_for("filed").content["draft"]["next_step"]


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files with prlimit")
@pytest.mark.parametrize("is_mended", [False, True])
def test_on_a_full_card_the_duck_says_so_goes_on_and_loses_no_walk(rig, walker, is_mended):
    def start():
        duck = rig.enter_context(closing(Program(rig.duck_home, "duck", "--simulate", "--hurry")))
        duck.wait_for("ready")
        return duck

    def allow(size):
        resource.prlimit(duck.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    duck = start()
    duck.tell("press")
    duck.wait_for("attentive")
    allow(0)
    exchange(rig, duck, walker(PROBLEM))
    assert ["my card" in report.content["text"] for report in duck.seen if report.event == "says"] == [True]
    exchange(rig, duck, walker(PLAN))
    duck.tell("press")
    duck.wait_for("filed")
    if is_mended:
        allow(resource.RLIM_INFINITY)
        duck.close()
        start()
    walk = rig.start_agent().wait_for("brief").content
    assert (len(walk["turns"]), "total" in walk["next_step"]) == (3, True)
