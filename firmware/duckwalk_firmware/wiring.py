"""Draws the Pi's header with what is wired to each pin, so that docs/build.md cannot drift from the default pins."""

from duckwalk.errors import DuckWalkError
from duckwalk.settings.config import BodyConfig

HEADER = (
    *("3V3", "5V", "GPIO2", "5V", "GPIO3", "GND", "GPIO4", "GPIO14", "GND", "GPIO15"),
    *("GPIO17", "GPIO18", "GPIO27", "GND", "GPIO22", "GPIO23", "3V3", "GPIO24", "GPIO10", "GND"),
    *("GPIO9", "GPIO25", "GPIO11", "GPIO8", "GND", "GPIO7", "GPIO0", "GPIO1", "GPIO5", "GND"),
    *("GPIO6", "GPIO12", "GPIO13", "GND", "GPIO19", "GPIO16", "GPIO26", "GPIO20", "GND", "GPIO21"),
)
"""Pins 1 to 40, which are the same on both boards."""

_POWER_BY_PIN = {
    1: "I2C boards VIN",
    4: "amplifier VIN",
    6: "amplifier GND",
    9: "I2C boards GND",
    14: "button's other leg",
    17: "mic 3V, motor +",
    20: "light's cathode",
    25: "transistor's emitter",
    39: "mic GND, mic SEL",
}
# The `googlevoicehat-soundcard` overlay fixes these.
_SOUND_BY_GPIO = {
    16: "amplifier SD",
    18: "mic BCLK, amplifier BCLK",
    19: "mic LRCL, amplifier LRC",
    20: "mic DOUT",
    21: "amplifier DIN",
}
_SDA_SCL_BY_BUS = {0: (0, 1), 1: (2, 3)}


def wires(config: BodyConfig) -> dict[int, str]:
    """What goes to each header pin that is in use, by the pin's number."""
    if config.i2c_bus not in _SDA_SCL_BY_BUS:
        raise DuckWalkError(f"The pins of I2C bus {config.i2c_bus} depend on its overlay. Draw bus 0 or 1.")
    sda, scl = _SDA_SCL_BY_BUS[config.i2c_bus]
    by_gpio = _SOUND_BY_GPIO | {sda: "I2C boards SDA", scl: "I2C boards SCL"}
    for setting, gpio, end in (
        ("button_pin", config.button_pin, "button"),
        ("buzzer_pin", config.buzzer_pin, "1 kΩ to transistor's base"),
        ("light_pin", config.light_pin, "330 Ω to light's anode"),
    ):
        if gpio in by_gpio:
            raise DuckWalkError(f"GPIO{gpio} is taken by {by_gpio[gpio]}. Choose another `body.{setting}`.")
        by_gpio[gpio] = end
    return _POWER_BY_PIN | {HEADER.index(f"GPIO{gpio}") + 1: end for gpio, end in by_gpio.items()}


def wiring_diagram(config: BodyConfig) -> str:
    """As text, with the odd pins on the left."""
    ends = wires(config)
    width = max(map(len, ends.values()))
    rows = []
    for odd in range(1, len(HEADER), 2):
        left = f"{ends[odd]} ──" if odd in ends else ""
        right = f"── {ends[odd + 1]}" if odd + 1 in ends else ""
        pins = f"{HEADER[odd - 1]:>6} │{odd:>2} {odd + 1:>2}│ {HEADER[odd]:<6}"
        rows.append(f"{left:>{width + 3}} {pins} {right}".rstrip())
    return "\n".join(rows)


if __name__ == "__main__":
    print(wiring_diagram(BodyConfig()))
