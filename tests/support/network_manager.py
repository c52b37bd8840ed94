"""NetworkManager's D-Bus interface and one Wi-Fi chip, on a private bus. The names and numbers are NetworkManager's."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from jeepney import DBusAddress, HeaderFields, MessageType, new_error, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

NM, ROOT = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
DEVICE = f"{ROOT}/Devices/2"
OPEN, PSK, ENTERPRISE, SAE, OWE = 0, 0x188, 0x288, 0x488, 0x888
_KEY_MANAGEMENT = {"": OPEN, "wpa-psk": PSK, "sae": SAE, "owe": OWE}


@dataclass
class Router:
    ssid: bytes
    security: int = OPEN
    password: str = ""
    is_hidden: bool = False
    gives_addresses: bool = True


class NetworkManager:
    """It starts on `routers[0]`, by a profile that is not the duck's, and has seen no other until it scans."""

    def __init__(self, address, routers):
        self.routers, self.is_enabled, self.allows = list(routers), True, True
        self.profiles, self._volatile, self._numbers = {}, set(), count(1)
        self._seen, self._last_scan = [routers[0]], 1
        security = {"key-mgmt": ("s", "wpa-psk"), "psk": ("s", routers[0].password)}
        first = {"connection": {"id": ("s", "preconfigured")}, "802-11-wireless": {"ssid": ("ay", routers[0].ssid)}}
        self._active = self._add(first | {"802-11-wireless-security": security})
        self.router = routers[0]
        self._connection = open_dbus_connection(address)
        self._connection.send_and_get_reply(message_bus.RequestName(NM))
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def saved(self):
        """The name and the password of each profile that would outlast a restart."""
        kept = [profile for path, profile in self.profiles.items() if path not in self._volatile]
        return [(one["802-11-wireless"]["ssid"][1], _secured(one, "psk")) for one in kept]

    def _serve(self):
        with suppress(OSError), self._connection:
            while True:
                if (call := self._connection.receive()).header.message_type == MessageType.method_call:
                    self._afterwards = None
                    self._connection.send(self._reply(call))
                    if self._afterwards:
                        self._activate(self._afterwards)

    def _reply(self, call):
        path, method = call.header.fields[HeaderFields.path], call.header.fields[HeaderFields.member]
        if method.startswith("Add") and not self.allows:
            return new_error(call, f"{NM}.PermissionDenied")
        try:
            return new_method_return(call, *self._answer(path, method, call.body))
        except LookupError:
            return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")

    def _answer(self, path, method, body):
        match method, body:
            case "GetAll", [interface]:
                return "a{sv}", (self._properties[path, interface],)
            case "Get", [interface, name]:
                return "v", (self._properties[path, interface][name],)
            case "RequestScan", [options]:
                probed = options.get("ssids", ("aay", []))[1]
                self._seen = [one for one in self.routers if not one.is_hidden or one.ssid in probed]
                self._last_scan += 1
            case "AddAndActivateConnection2", [profile, _, _, options]:
                self._afterwards = added = self._add(profile)
                if options.get("persist") == ("s", "volatile"):
                    self._volatile.add(added)
                return "ooa{sv}", (added, f"{ROOT}/ActiveConnection/1", {})
            case "ActivateConnection", [profile, _, _]:
                self._afterwards = profile
                return "o", (f"{ROOT}/ActiveConnection/1",)
            case "AddConnection", [profile]:
                return "o", (self._add(profile),)
            case "ListConnections", []:
                return "ao", (list(self.profiles),)
            case "GetSettings", []:
                return "a{sa{sv}}", (self.profiles[path],)
            case "Update2", [{}, 0x1, {}]:
                self._volatile.remove(path)
                return "a{sv}", ({},)
            case "Delete", []:
                del self.profiles[path]
            case _:
                raise LookupError
        return None, ()

    @property
    def _properties(self):
        points = {f"{ROOT}/AccessPoint/{number}": router for number, router in enumerate(self._seen)}
        current = next((path for path, router in points.items() if router is self.router), "/")
        return {
            (ROOT, NM): {"WirelessEnabled": ("b", self.is_enabled), "Devices": ("ao", [f"{ROOT}/Devices/1", DEVICE])},
            (f"{ROOT}/Devices/1", f"{NM}.Device"): {"DeviceType": ("u", 32), "State": ("u", 100)},
            (DEVICE, f"{NM}.Device"): {
                "DeviceType": ("u", 2),
                "State": ("u", 100 if self.router else 30),
                "ActiveConnection": ("o", f"{ROOT}/ActiveConnection/1" if self.router else "/"),
            },
            (DEVICE, f"{NM}.Device.Wireless"): {
                "AccessPoints": ("ao", list(points)),
                "ActiveAccessPoint": ("o", current),
                "LastScan": ("x", self._last_scan),
                "WirelessCapabilities": ("u", 0x3FF),  # a Zero 2's: no 5 GHz
            },
            (f"{ROOT}/ActiveConnection/1", f"{NM}.Connection.Active"): {"Connection": ("o", self._active)},
            **{
                (path, f"{NM}.AccessPoint"): {
                    "Ssid": ("ay", router.ssid),
                    "Flags": ("u", int(router.security != OPEN)),
                    "WpaFlags": ("u", 0),
                    "RsnFlags": ("u", router.security),
                }
                for path, router in points.items()
            },
        }

    def _add(self, profile):
        self.profiles[path := f"{ROOT}/Settings/{next(self._numbers)}"] = profile
        return path

    def _activate(self, path):
        profile, self._active, self.router = self.profiles[path], path, None
        wireless, wanted = profile["802-11-wireless"], _KEY_MANAGEMENT[_secured(profile, "key-mgmt")]
        named = [one for one in self.routers if one.ssid == wireless["ssid"][1] and one.security & wanted == wanted]
        router = next((one for one in named if not one.is_hidden or wireless["hidden"][1]), None)
        if router is None or bool(router.security) != bool(wanted):
            reason = 53
        else:
            reason = 7 if router.password != _secured(profile, "psk") else 0 if router.gives_addresses else 5
        self.router = None if reason else router
        if reason and path in self._volatile:
            del self.profiles[path]
        changes = [(110, 100, 60), (30, 110, 60), (40, 30, 0), (120, 50, reason) if reason else (100, 90, 0)]
        for change in changes:
            self._connection.send(
                new_signal(DBusAddress(DEVICE, interface=f"{NM}.Device"), "StateChanged", "uuu", change)
            )


def _secured(profile, name):
    return profile.get("802-11-wireless-security", {}).get(name, ("s", ""))[1]
