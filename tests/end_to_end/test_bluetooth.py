"""A real agent and a real duck that share no network."""

from msgspec.structs import replace

from duckwalk.link.keys import load_keys, save_keys
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import Rig, write_config
from tests.support.world import duckwalk, printed, refusal, until

SETTINGS = {"mind": {"profile": "zero2"}, "walk": {"wait_for_walking": False}}


def test_a_walk_comes_home_by_bluetooth_once_though_the_connection_is_cut_in_its_middle(bluez, tmp_path, walker):
    with Rig(tmp_path, SETTINGS) as rig:
        rig.radio.in_range = False
        link = {"port": free_port(), "listen": "127.0.0.1"}
        write_config(rig.laptop_home, {**SETTINGS, "link": link, "agent": {"activitywatch_port": 0}})
        for home in (rig.laptop_home, rig.duck_home):
            save_keys(home, [replace(load_keys(home), is_paired=True)])
        duck = rig.start_duck()
        duck.wait_for("ready")
        duck.tell("press")
        duck.wait_for("attentive")
        rig.say(duck, walker("I will print the total before the report runs."))
        duck.wait_for("turn")
        duck.wait_for("attentive")
        duck.tell("press")
        duck.wait_for("filed")

        bluez.air.cut_after_bytes = 2500  # the walk is some 4 kB, and less than 1 kB goes before it
        agent = rig.start_agent()
        until(lambda: not bluez.duck.in_range)
        assert not agent.look_for("received", timeout_s=0.5)
        bluez.duck.in_range = True
        agent.wait_for("received")
        duck.wait_for("delivered")

        assert (bluez.air.connections_made, rig.radio.carried) == (2, b"")
        assert any("by Bluetooth" in report.line for report in duck.seen)
        assert "total" in printed(duckwalk("brief", "--json", DUCKWALK_HOME=rig.laptop_home))[0]["turns"][1]["heard"]
        assert "no walk '2'" in refusal(duckwalk("brief", "2", DUCKWALK_HOME=rig.laptop_home))
