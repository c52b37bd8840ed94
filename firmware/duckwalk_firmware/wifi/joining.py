"""Has NetworkManager join a network, and keep it only if that works.

The numbers are those of NetworkManager's nm-dbus-interface.h.
"""

import time
from contextlib import closing, suppress
from typing import Any

from duckwalk.pairing.network import Network
from duckwalk_firmware.system_bus import BusError, Service, await_answer, plain
from duckwalk_firmware.wifi.profile import (
    OUR_PREFIX,
    AccessPoint,
    NotJoined,
    Settings,
    Why,
    key_management,
    on_the_air,
    settings,
)

_NM, _ROOT = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
_DEVICE, _WIRELESS, _PROFILE = f"{_NM}.Device", f"{_NM}.Device.Wireless", f"{_NM}.Settings.Connection"
_NONE = "/"
_WIFI_TYPE = 2
_DISCONNECTED, _ACTIVATED, _FAILED = 30, 100, 120
_KNOWS_BANDS, _HAS_5_GHZ = 0x100, 0x400
_TO_DISK = 0x1
_WHY_BY_REASON = {
    7: Why.WRONG_PASSWORD,  # NO_SECRETS: it was refused, and nobody is there to be asked for another
    53: Why.NOT_FOUND,
    **dict.fromkeys((5, 15, 16, 17), Why.NO_ADDRESS),  # IP_CONFIG_UNAVAILABLE, and DHCP's
}
_WHY_BY_ERROR = {"PermissionDenied": Why.NOT_ALLOWED, "AccessDenied": Why.NOT_ALLOWED, "NoBus": Why.NO_WIFI}
_STARTING_S = 20
"""The duck waits for no network at boot, so it may be up before NetworkManager is."""
_SCAN_S = 15
_JOINING_S = 75
"""NetworkManager allows 25 s for the handshake and 45 s for an address."""


def join(network: Network) -> None:
    """Raises NotJoined, having gone back to the network that it was on."""
    try:
        with closing(Service(_NM)) as manager:
            _Radio(manager).join(network)
    except BusError as error:
        raise NotJoined(_WHY_BY_ERROR.get(str(error), Why.NO_ANSWER)) from None


class _Radio:
    def __init__(self, manager: Service) -> None:
        self._manager = manager
        self._path = await_answer(self._usable_device, _STARTING_S)
        if not self._path:
            raise NotJoined(Why.NO_WIFI)

    def join(self, network: Network) -> None:
        points = self._find(network)
        ssid = points[0].ssid if points else network.name.encode()
        if (is_on_it := self._current_ssid() == ssid) and not network.password:
            return
        security = key_management(network, points)
        profile = settings(network, ssid, security)
        if network.later and not is_on_it:  # or a profile that works would give way to one that may not
            (path,) = self._manager.call(f"{_ROOT}/Settings", f"{_NM}.Settings.AddConnection", "a{sa{sv}}", profile)
        else:
            path = self._try(profile, Why.NO_ANSWER_TO_WPA3 if security == "sae" else Why.NO_ANSWER)
        self._drop_older(path, ssid)

    def _usable_device(self) -> str:
        with suppress(BusError):
            manager = self._manager.properties(_ROOT, _NM)
            if not manager["WirelessEnabled"]:
                raise NotJoined(Why.SWITCHED_OFF)
            for path in manager["Devices"]:
                device = self._manager.properties(path, _DEVICE)
                if device["DeviceType"] == _WIFI_TYPE and device["State"] >= _DISCONNECTED:
                    return str(path)
        return ""

    @property
    def _wireless(self) -> dict[str, Any]:
        return self._manager.properties(self._path, _WIRELESS)

    @property
    def _active_profile(self) -> str:
        with suppress(BusError):  # it may be going down
            if (active := self._manager.properties(self._path, _DEVICE)["ActiveConnection"]) != _NONE:
                return str(self._manager.properties(active, f"{_NM}.Connection.Active")["Connection"])
        return ""

    def _current_ssid(self) -> bytes | None:
        is_up = self._manager.properties(self._path, _DEVICE)["State"] == _ACTIVATED
        return next((point.ssid for point in self._points([self._wireless["ActiveAccessPoint"]]) if is_up), None)

    def _find(self, network: Network) -> list[AccessPoint]:
        def seen() -> list[AccessPoint]:
            return on_the_air(network.name, self._points(self._wireless["AccessPoints"]))

        if (points := seen()) or network.later:
            return points
        last_scan, probe = self._wireless["LastScan"], {"ssids": ("aay", [network.name.encode()])}
        with suppress(BusError):  # one may be running already
            self._manager.call(self._path, f"{_WIRELESS}.RequestScan", "a{sv}", probe if network.hidden else {})
        await_answer(lambda: self._wireless["LastScan"] != last_scan, _SCAN_S)
        if not (points := seen()) and not network.hidden:
            raise NotJoined(self._not_found)
        return points

    @property
    def _not_found(self) -> Why:
        bands = self._wireless["WirelessCapabilities"] & (_KNOWS_BANDS | _HAS_5_GHZ)
        return Why.NOT_FOUND_ON_2_GHZ if bands == _KNOWS_BANDS else Why.NOT_FOUND

    def _points(self, paths: list[str]) -> list[AccessPoint]:
        points = []
        for path in paths:
            with suppress(BusError, KeyError):  # it has gone since the list was made, or is none
                point = self._manager.properties(path, f"{_NM}.AccessPoint")
                points.append(AccessPoint(point["Ssid"], point["Flags"], point["WpaFlags"] | point["RsnFlags"]))
        return points

    def _try(self, profile: Settings, silence: Why) -> str:
        """The profile is volatile until it has worked, so even a power cut leaves no wrong password behind."""
        previous, volatile = self._active_profile, {"persist": ("s", "volatile")}
        with self._manager.signals(self._path, _DEVICE, "StateChanged") as next_change:
            path, _, _ = self._manager.call(
                _ROOT, f"{_NM}.AddAndActivateConnection2", "a{sa{sv}}ooa{sv}", profile, self._path, _NONE, volatile
            )
            deadline, why = time.monotonic() + _JOINING_S, silence
            with suppress(TimeoutError):
                while (change := next_change(deadline - time.monotonic()))[0] != _FAILED:
                    if change[0] == _ACTIVATED and self._active_profile == path:
                        self._manager.call(path, f"{_PROFILE}.Update2", "a{sa{sv}}ua{sv}", {}, _TO_DISK, {})
                        return str(path)
                why = _WHY_BY_REASON.get(change[2], silence)
        with suppress(BusError):  # one that has failed deletes itself
            self._manager.call(path, f"{_PROFILE}.Delete")
        with suppress(BusError):  # then NetworkManager picks a network by itself
            if previous:
                self._manager.call(_ROOT, f"{_NM}.ActivateConnection", "ooo", previous, self._path, _NONE)
        raise NotJoined(self._not_found if why == Why.NOT_FOUND else why)

    def _drop_older(self, newest: str, ssid: bytes) -> None:
        for path in self._manager.call(f"{_ROOT}/Settings", f"{_NM}.Settings.ListConnections")[0]:
            with suppress(BusError):  # it may be another user's
                (saved,) = self._manager.call(path, f"{_PROFILE}.GetSettings")
                is_ours = plain(saved["connection"])["id"].startswith(OUR_PREFIX)
                if is_ours and path != newest and plain(saved.get("802-11-wireless", {})).get("ssid") == ssid:
                    self._manager.call(path, f"{_PROFILE}.Delete")
