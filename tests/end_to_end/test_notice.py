"""A whole notice walk, on a duck with its real ears, mind and voice."""

import re
import sqlite3
import time
from contextlib import closing

import numpy as np
import psutil

from duckwalk.settings.config import Config
from duckwalk.settings.folders import Folders
from duckwalk.sound import HEARING_HZ
from duckwalk_appliance.assembly import assemble
from duckwalk_appliance.walk import Event
from duckwalk_firmware.simulation.puppet import Puppet
from duckwalk_lab.rig import Rig
from duckwalk_models.engines.loading import Engines
from tests.support.journal import on_disk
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


def test_a_note_told_after_the_press_goes_home_and_the_journal_s_corrections_reach_the_duck(tmp_path, walker):
    def journal(*arguments):
        done = duckwalk("journal", *arguments, DUCKWALK_HOME=rig.laptop_home)
        assert done.returncode == 0, done.stderr

    def at_home(words):
        text = hold_and_say(rig, duck, walker(words))["text"]
        duck.wait_for("idle")
        return text

    with Rig(tmp_path, {"mind": {"profile": "zero2"}, "walk": {"notice": "auto"}}) as rig:
        duck, _ = rig.start_duck(), rig.start_agent()
        duck.wait_for("ready")
        duck.tell("press")
        duck.wait_for("noticing")
        answer_to(rig, duck, walker("There was a yellow ladder by the wall."))
        assert "dropped" in answer_to(rig, duck, walker("Sorry, delete that note."))
        assert hold_and_say(rig, duck, walker("Let's finish the walk."))["text"] == "Welcome back."
        duck.wait_for("delivered")
        until(lambda: b"ladder" not in on_disk(rig.duck_home))
        assert at_home(f"{NOTE} There was a blue bench by the gate.") == "I have your note."
        until(lambda: b"bench" in on_disk(rig.laptop_home))
        assert b"ladder" not in on_disk(rig.laptop_home)

        journal(2, "--entry", 1, "--fact", 2, "--correct", "a green barrow")
        journal(2, "--entry", 1, "--fact", 1, "--delete")
        until(lambda: not re.search(b"kite|bench", on_disk(rig.duck_home)))
        remembered = at_home("What do you remember?")
        assert ("green barrow by the gate" in remembered, "kite" in remembered) == (True, False)


def test_a_duck_that_has_fallen_behind_its_mic_still_hears_the_end_of_a_note(engines, walker):
    def run_until(*events):
        seen.clear()
        until(lambda: [parts.duck.tick() for _ in range(20)] and {*events} & {news.event for news in seen})

    seen, config = [], Config()
    body = Puppet(config.body, seen.append, True, None).body
    with assemble("duck", body, Engines.configured(Folders.from_environment(), "zero2"), config, seen.append) as parts:
        parts.duck.happen(Event.PRESSED)
        run_until("noticing")
        parts.duck.happen(Event.HELD)
        for block in np.array_split(walker(NOTE).at(HEARING_HZ), 80):
            body.microphone.hear(block)
        time.sleep(0.5)  # it is busy until well after the button has come up
        run_until("says")
        assert "church" in parts.journal.last_entry().said


def test_the_kind_of_walk_can_be_asked_for_at_the_desk_or_aloud(tmp_path, walker):
    with Rig(tmp_path, {"mind": {"profile": "zero2"}}) as rig:
        duck, _ = rig.start_duck(), rig.start_agent()
        duck.wait_for("ready")
        until(lambda: printed(duckwalk("status", "--json", DUCKWALK_HOME=rig.laptop_home))[0]["duck_online"])
        for kind in ("walk", "explore"):  # the first is left open
            assert "mission" in duckwalk("walk", "--notice", kind, cwd=tmp_path, DUCKWALK_HOME=rig.laptop_home).stdout
            duck.tell("press")
            assert duck.wait_for("mission", "closing").content["kind"] == kind
            duck.wait_for("noticing")
        duck.tell("press")
        duck.wait_for("idle")
        duck.tell("hold")
        duck.wait_for("attentive")
        rig.say(duck, walker("Let's go on a nature walk."))
        assert duck.wait_for("mission", "turn").content["kind"] == "nature"
