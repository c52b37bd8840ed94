import pytest
from gpiozero.pins.mock import MockFactory

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig
from duckwalk_firmware.wiring import HEADER, wires, wiring_diagram
from tests.support.world import ROOT


def test_the_build_guide_shows_the_default_pins():
    assert f"```\n{wiring_diagram(BodyConfig())}\n```" in (ROOT / "docs" / "build.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("revision", [pytest.param("902120", id="zero2"), pytest.param("c04170", id="pi5")])
def test_the_header_is_the_one_that_gpiozero_knows(revision):
    pins = MockFactory(revision).board_info.headers["J8"].pins
    assert tuple(pins[number].name for number in range(1, 41)) == HEADER


def test_only_the_amplifier_gets_five_volts():
    assert [end for pin, end in wires(BodyConfig()).items() if HEADER[pin - 1] == "5V"] == ["amplifier VIN"]


def test_a_wire_follows_its_setting():
    ends = wires(BodyConfig(button_pin=5, i2c_bus=0))
    assert (ends[29], ends[27]) == ("button", "I2C boards SDA")
    assert not {3, 11} & ends.keys()


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"light_pin": 16}, "GPIO16 is taken by amplifier SD. Choose another `body.light_pin`"),
        ({"button_pin": 3}, "GPIO3 is taken by I2C boards SCL"),
        ({"i2c_bus": 3}, "depend on its overlay"),
    ],
)
def test_pins_that_cannot_be_wired_are_refused(settings, complaint):
    with pytest.raises(DuckWalkError, match=complaint):
        wires(BodyConfig(**settings))
