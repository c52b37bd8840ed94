"""`duckwalk pair` and `unpair` against a whole duck. Only the body and the two radios are simulated."""

import subprocess
from contextlib import ExitStack, closing

import pytest

from duckwalk.link.keys import all_keys, load_keys
from duckwalk.pairing.card_file import FILE_NAME
from duckwalk.pairing.code import read_code
from duckwalk_appliance.pairing.from_card import take
from duckwalk_lab.bluez.headset import Headset
from duckwalk_lab.program import Program, command_line, environment
from duckwalk_lab.radio import free_port
from duckwalk_lab.rig import write_config
from tests.support.network_manager import PSK, NetworkManager, Router
from tests.support.world import duckwalk, printed, refusal, until

HOME, CAFE = Router(b"Home", PSK, "home password"), Router('Zoë\'s "Café"'.encode(), PSK, "cafe password")


class House(ExitStack):
    def __init__(self, folder, room):
        super().__init__()
        self.folder, self.laptop, self.duck_home, self.room = folder, folder / "laptop", folder / "duck", room
        self.wifi = NetworkManager(room.address, [HOME, CAFE])
        link = {"listen": "127.0.0.1", "port": free_port()}
        write_config(self.laptop, {"link": link, "agent": {"activitywatch_port": 0}})
        write_config(self.duck_home, {"link": link, "mind": {"profile": "zero2"}})

    def start(self):
        self.agent = self.enter_context(closing(Program(self.laptop, "agent")))
        arguments = ["duck", "--simulate", "--hurry", "--save", str(self.folder / "sound")]
        self.duck = self.enter_context(closing(Program(self.duck_home, *arguments)))
        self.duck.wait_for("ready")

    def run(self, *arguments, stdin=""):
        return duckwalk(*arguments, stdin=stdin.encode(), DUCKWALK_HOME=self.laptop)

    def said(self):
        return self.duck.wait_for("says", timeout_s=60).content["text"]

    def begin_pairing(self, *arguments):
        self.duck.tell("press 5")
        assert "ready to pair" in self.said()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        pair = self.enter_context(
            subprocess.Popen(command_line("pair", *arguments), env=environment(self.laptop), **pipes)
        )
        self.callback(pair.kill)
        return pair

    def await_link(self):
        until(lambda: printed(self.run("status", "--json"))[0]["duck_online"])

    def holds(self, secret):
        files = [path for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".wav"]
        return [path.name for path in files if secret.encode() in path.read_bytes()]


@pytest.fixture
def house(tmp_path, bluez):
    with House(tmp_path, bluez) as made:
        yield made


def test_a_duck_is_paired_at_the_second_try_is_given_a_network_and_a_headset_and_is_unpaired(house):
    house.start()
    duck = house.duck
    pair = house.begin_pairing("--no-wifi")
    pair.stdin.write(f"{(int(read_code(house.said().partition('.')[2])) + 1) % 10**6:06}\n")
    assert (pair.wait(60), house.said()) == (2, "That wasn't my code. Press five times for a new one.")

    pair = house.begin_pairing()
    pair.stdin.write(f"\n{HOME.password}\n")
    code = house.said()
    duck.tell("press 2")
    assert house.said() == code
    pair.stdin.write(f"12\n{code.partition('.')[2]}\n")
    assert "Press once" in house.said()
    duck.tell("press")
    told = pair.communicate(timeout=60)[0]
    assert (pair.returncode, "[Home; - for none]" in told, "The code is 6 digits" in told) == (0, True, True), told
    assert duck.wait_for("outcome").line == "We're paired. I'm on the network Home."
    assert [keys.secret for keys in all_keys(house.duck_home)] == [load_keys(house.laptop).secret]
    assert not any(code.partition(".")[2].strip() in report.line for report in duck.seen)

    house.await_link()
    name = CAFE.ssid.decode()
    assert "password for Zoë's" in refusal(house.run("pair", "--add-wifi", name, stdin="not the password\n"))
    assert until(lambda: house.wifi.router) is HOME
    assert house.run("pair", "--add-wifi", stdin=f"{name}\r\n{CAFE.password}\r\n").returncode == 0
    assert (house.wifi.router, house.holds(CAFE.password), house.holds(HOME.password)) == (CAFE, [], [])
    assert b"password" not in house.room.air.carried

    house.room.air.headsets.append(Headset("Buds"))
    assert "I'll use Buds" in house.run("pair", "--headset", "buds").stdout
    assert "new broker" in house.run("pair", "--broker").stdout
    until(lambda: "at both ends" in house.run("unpair").stdout)
    assert not any(keys.is_paired for keys in (load_keys(house.laptop), *all_keys(house.duck_home)))


def test_a_card_pairs_it_too_and_a_lost_duck_is_shut_out(house):
    (boot := house.folder / "bootfs").mkdir()
    assert house.run("pair", "--card", boot, "--wifi", CAFE.ssid.decode(), stdin=CAFE.password).returncode == 0
    (house.duck_home / "keys.json").write_bytes(b"\0" * 99)  # damaged keys do not stand in its way
    take(boot / FILE_NAME, house.duck_home)
    house.start()
    assert house.said() == "We're paired. I'm on the network Zoë's \"Café\"."
    assert not (house.duck_home / FILE_NAME).exists()
    house.await_link()

    house.duck.close()
    until(lambda: not printed(house.run("status", "--json"))[0]["duck_online"])
    assert "--force" in refusal(house.run("unpair"))
    assert "keeps any walk" in house.run("unpair", "--force").stdout
    (ducks,), ours = all_keys(house.duck_home), load_keys(house.laptop)
    assert (ours.duck, ours.is_paired, ours.secret == ducks.secret) == (ducks.duck, False, False)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--card", "~nobody-at-all"], "not a folder"), (["--headset", "x" * 249], "over 248")]
)
def test_a_bad_argument_is_refused_before_anything_is_asked(arguments, cause):
    assert cause in refusal(duckwalk("pair", *arguments))
