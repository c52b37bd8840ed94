"""One duck, a work laptop and a home laptop, on one broker."""

from contextlib import closing

from duckwalk.link.keys import load_keys, save_keys
from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.program import Program
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import Rig, write_config
from tests.support.world import duckwalk, mosquitto, printed, refusal, until


def test_a_walk_waits_for_the_laptop_whose_breadcrumb_it_had_and_is_then_erased(tmp_path):
    port, other_home = free_port(), tmp_path / "other"
    settings = {"mind": {"profile": "zero2"}, "walk": {"wait_for_walking": False}}
    with mosquitto(port), Rig(tmp_path, settings, broker_port=port) as rig:
        write_config(other_home, {"link": {"broker": f"127.0.0.1:{port}"}, "agent": {"activitywatch_port": 0}})
        save_keys(rig.duck_home, [load_keys(other_home), load_keys(rig.laptop_home)])
        other = rig.enter_context(closing(Program(other_home, "agent")))
        work, duck = rig.start_agent(), rig.start_duck()
        work.wait_for("ready")
        Shop(tmp_path / "shop").run_tests(rig.laptop_home)
        duck.wait_for("breadcrumb")
        work.close()
        until(lambda: printed(duckwalk("status", "--json", DUCKWALK_HOME=other_home))[0]["duck_online"])

        duck.tell("press")
        duck.wait_for("attentive")
        duck.tell("press")
        duck.wait_for("filed")
        # The duck answers in order, so by this acknowledgement it has sent all that it was going to.
        assert printed(duckwalk("forget", "--all", "--yes", "--json", DUCKWALK_HOME=other_home))[0]["duck_told"]
        assert other.look_for("received", timeout_s=0) is None
        assert "no walks yet" in refusal(duckwalk("brief", DUCKWALK_HOME=other_home))

        work = rig.start_agent()
        assert "2 != 3" in work.wait_for("brief").content["breadcrumb"]["error"]
        assert printed(duckwalk("forget", "--all", "--yes", "--json", DUCKWALK_HOME=rig.laptop_home))[0]["duck_told"]
        until(lambda: not any(b"2 != 3" in path.read_bytes() for path in rig.duck_home.glob("duck.db*")), 10)
