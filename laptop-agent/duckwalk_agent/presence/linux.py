"""Presence on Linux. There is no one way to ask, so each desktop's is tried."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from duckwalk_agent.presence.bus import NOTIFICATIONS, Bus
from duckwalk_agent.programs import output_of

_MUTTER = ("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core")
_SESSION = ("org.freedesktop.login1", "/org/freedesktop/login1/session/auto")
_SWAYNC = ("org.erikreider.swaync.cc", "/org/erikreider/swaync/cc")
_SAVERS = ("org.gnome", "org.freedesktop", "org.cinnamon", "org.mate", "org.xfce")
_LEVEL_METERS = re.compile(r"(?i)peak detect|Resample method: peaks|Corked: yes")


def idle_s() -> float | None:
    with Bus("SESSION") as bus:
        idle_ms = bus.call(_MUTTER, "org.gnome.Mutter.IdleMonitor.GetIdletime", gives=int)
    # Under Wayland, X11 sees only the input that goes to its own windows.
    if idle_ms is None and os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        idle_ms = int(said) if (said := output_of("xprintidle").strip()).isdecimal() else None
    return None if idle_ms is None else idle_ms / 1000


def is_locked() -> bool:
    with Bus("SYSTEM") as system:
        if system.get(_SESSION, "org.freedesktop.login1.Session.LockedHint"):
            return True
    with Bus("SESSION") as bus:
        names = (f"{maker}.ScreenSaver" for maker in _SAVERS)
        return any(bus.call((name, "/" + name.replace(".", "/")), f"{name}.GetActive") for name in names)


def is_not_to_be_disturbed() -> bool:
    """KDE, dunst, swaync, GNOME and mako."""
    with Bus("SESSION") as bus:
        return bool(
            bus.get(NOTIFICATIONS, "org.freedesktop.Notifications.Inhibited")
            or bus.get(NOTIFICATIONS, "org.dunstproject.cmd0.paused")
            or bus.call(_SWAYNC, "org.erikreider.swaync.cc.GetDnd")
            or output_of("gsettings", "get", "org.gnome.desktop.notifications", "show-banners").strip() == "false"
            or "do-not-disturb" in output_of("makoctl", "mode")
        )


def is_mic_in_use() -> bool:
    """Through PulseAudio or PipeWire, where recording what is played is no call; failing those, from ALSA."""
    if not (sources := output_of("pactl", "list", "short", "sources")):
        with suppress(OSError):
            return any("RUNNING" in path.read_text() for path in Path("/proc/asound").glob("card*/pcm*c/sub*/status"))
        return False
    monitors = re.findall(r"(?m)^(\d+)\t\S+\.monitor\t", sources)
    recordings = output_of("pactl", "list", "source-outputs").split("Source Output #")[1:]
    return any(
        (source := re.search(r"\tSource: (\d+)", one)) and source[1] not in monitors and not _LEVEL_METERS.search(one)
        for one in recordings
    )


def is_screen_shared() -> bool:
    """Under Wayland a shared screen is a PipeWire video stream. So is a camera, which is as good a reason."""
    with suppress(ValueError, AttributeError, TypeError):
        nodes = [node.get("info") or {} for node in json.loads(output_of("pw-dump") or "[]")]
        running = [node.get("props", {}).get("media.class") for node in nodes if node.get("state") == "running"]
        return "Stream/Input/Video" in running
    return False
