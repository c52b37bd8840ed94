"""A whole notice walk, on a duck with its real ears, mind and voice."""

import sqlite3
from contextlib import closing

import psutil

from duckwalk_lab.rig import Rig
from tests.support.world import duckwalk, printed, until

NOTE = "I saw a red kite above the church."


def hold_and_say(rig, duck, sound, then="says"):
    duck.tell("down")
    duck.wait_for("noting")
    rig.say(duck, sound)
    duck.wait_for("said")
    duck.tell("up")
    return duck.wait_for(then).content


def answer_to(rig, duck, sound):
    text = hold_and_say(rig, duck, sound)["text"]
    duck.wait_for("noticing")
    return text


def language_models(duck):
    (worker,) = psutil.Process(duck.process.pid).children()
    return [one.path.rpartition("/")[2][:7] for one in worker.memory_maps() if one.path.endswith(".gguf")]


def test_a_note_outlives_a_restart_goes_home_and_leaves_only_its_facts(tmp_path, walker):
    def kept():
        with closing(sqlite3.connect(tmp_path / "duck" / "duck.db")) as store:
            return [facts for (facts,) in store.execute("SELECT facts FROM remembered")]

    with Rig(tmp_path, {"mind": {"profile": "zero2"}, "walk": {"notice": "auto", "name": "Grandad"}}) as rig:
        duck = rig.start_duck()
        duck.wait_for("ready")
        duck.tell("press")
        mission = duck.wait_for("mission").content["text"]
        assert duck.wait_for("says").content["text"].count(mission) == 2
        duck.wait_for("noticing")
        duck.tell("feel")
        assert not duck.wait_for("felt").content["mic"]
        hold_and_say(rig, duck, walker(NOTE), then="heard")
        duck.kill()

        duck, agent = rig.start_duck(), rig.start_agent()
        duck.wait_for("resumed")
        duck.wait_for("noticing")
        assert not psutil.LINUX or language_models(duck) == ["noticer"]
        entry = answer_to(rig, duck, walker("Could you read my note, please?"))
        assert entry.startswith("Grandad")
        assert "red kite" in entry
        duck.tell("press 2")
        assert duck.wait_for("says").content["text"] == mission
        duck.wait_for("noticing")

        assert "total" in hold_and_say(rig, duck, walker("I'm stuck, the total is wrong."), then="turn")["heard"]
        assert not psutil.LINUX or language_models(duck) == ["phraser"]
        agent.wait_for("brief")
        (walk,) = printed(duckwalk("brief", "--json", DUCKWALK_HOME=rig.laptop_home))
        assert (walk["notice"], walk["mission"], walk["text"], walk["turns"]) == ("walk", mission, entry, [])
        assert b"kite" in kept()[0]
        printed(duckwalk("forget", "1", "--json", DUCKWALK_HOME=rig.laptop_home))
        until(lambda: not kept())


def test_the_kind_of_walk_can_be_asked_for_at_the_desk_or_aloud(tmp_path, walker):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}}) as rig:
        duck, _ = rig.start_duck(), rig.start_agent()
        duck.wait_for("ready")
        until(lambda: printed(duckwalk("status", "--json", DUCKWALK_HOME=rig.laptop_home))[0]["duck_online"])
        assert "mission" in duckwalk("walk", "--notice", "explore", cwd=tmp_path, DUCKWALK_HOME=rig.laptop_home).stdout
        duck.tell("press")
        assert duck.wait_for("mission").content["kind"] == "explore"
        duck.wait_for("noticing")
        duck.tell("press")
        duck.wait_for("idle")
        duck.tell("hold")
        duck.wait_for("attentive")
        rig.say(duck, walker("Let's go on a nature walk."))
        assert duck.wait_for("mission", "turn").content["kind"] == "nature"
