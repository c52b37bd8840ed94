"""The objects that BlueZ reads from us: a GATT service, and an advertisement."""

from duckwalk.bluetooth.gatt import COMPANY, TO_DUCK, TO_LAPTOP
from duckwalk_firmware.bluetooth.bluez import Objects

CHARACTERISTIC = "org.bluez.GattCharacteristic1"
APPLICATION_PATH = "/org/duckwalk/gatt"
ADVERTISEMENT_PATH = "/org/duckwalk/advertisement"
_SERVICE_PATH = f"{APPLICATION_PATH}/service"
TO_DUCK_PATH = f"{_SERVICE_PATH}/to_duck"
TO_LAPTOP_PATH = f"{_SERVICE_PATH}/to_laptop"


def application(service: str) -> Objects:
    objects: Objects = {_SERVICE_PATH: {"org.bluez.GattService1": {"UUID": ("s", service), "Primary": ("b", True)}}}
    for path, uuid, flag in ((TO_DUCK_PATH, TO_DUCK, "write"), (TO_LAPTOP_PATH, TO_LAPTOP, "notify")):
        objects[path] = {
            CHARACTERISTIC: {"UUID": ("s", uuid), "Service": ("o", _SERVICE_PATH), "Flags": ("as", [flag])}
        }
    return objects


def advertisement(data: bytes) -> Objects:
    """With no name. `Discoverable` also makes BlueZ say "LE only", or a Linux laptop would try classic Bluetooth."""
    properties = {
        "Type": ("s", "peripheral"),
        "Discoverable": ("b", True),
        "ManufacturerData": ("a{qv}", {COMPANY: ("ay", data)}),
    }
    return {ADVERTISEMENT_PATH: {"org.bluez.LEAdvertisement1": properties}}
