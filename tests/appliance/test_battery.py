from duckwalk_appliance.upkeep.battery import BatteryWatch
from duckwalk_firmware.chips.gauges import PiSugar3
from duckwalk_firmware.simulation.chip_models import PiSugar3Model


def watched(*readings):
    """Each is a percentage, `+` for a low battery on the charger, or None for no answer."""
    chip = PiSugar3Model()
    chip.set(50)
    watch, told = BatteryWatch(PiSugar3(chip)), []
    for number, reading in enumerate(readings):
        chip.answers = reading is not None
        chip.set(2 if reading == "+" else reading or 0, charging=reading == "+")
        watch.tick(10 * number)
        if watch.needs_warning:
            watch.warned()
            told.append("low")
    return told + ["flat"] * watch.is_flat


def test_it_warns_once_and_then_is_flat():
    assert watched(*range(20, 1, -1)) == ["low", "flat"]


def test_a_dip_a_charger_and_a_dead_gauge_are_no_flat_battery():
    assert watched(40, 40, 40, 0, 0, 40, 40) == watched(*"++++++") == watched(40, *[None] * 9) == []


def test_after_charging_it_warns_again():
    assert watched(*[14] * 5, "+", *[14] * 5) == ["low", "low"]
