"""The ways to you that need no duck: the desktop, the next prompt, and your own ntfy server."""

import html
import json
import sys
import threading
import urllib.request
from http.client import HTTPException
from pathlib import Path

from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import AgentConfig
from duckwalk.text import printable
from duckwalk_agent.presence.attendance import has_desktop
from duckwalk_agent.presence.bus import NOTIFICATIONS, Bus
from duckwalk_agent.programs import output_of

_ANSWERS = "Answer with: duckwalk walk, snooze, not-stuck or why"
_NTFY_TIMEOUT_S = 10
_LOW, _NORMAL = 0, 1


class Notices:
    def __init__(self, state_folder: Path, config: AgentConfig, report: Reporter) -> None:
        self._folder, self._config, self._report = state_folder, config, report

    def nudge(self, reason: str, gentle: bool) -> None:
        if not notify_desktop(reason, _ANSWERS, gentle):
            leave_at_prompt(self._folder, "stretch" if gentle else "nudge", f"DuckWalk: {reason}\n{_ANSWERS}")
        if self._config.ntfy_url:
            threading.Thread(target=self._publish, args=[reason, gentle], daemon=True).start()

    def withdraw_nudge(self) -> None:
        take_nudge_from_prompt(self._folder)

    def _publish(self, reason: str, gentle: bool) -> None:
        headers = {"Title": "DuckWalk", "Tags": "duck", "Priority": "low" if gentle else "default"}
        request = urllib.request.Request(self._config.ntfy_url.strip(), reason.encode(), headers)
        if token := self._config.ntfy_token.strip():
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            urllib.request.urlopen(request, timeout=_NTFY_TIMEOUT_S).close()
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "code", type(error).__name__)
            self._report(Report("trouble", f"ntfy did not take the nudge ({cause}). Check `ntfy_url` under [agent]."))


def notify_desktop(title: str, body: str, gentle: bool = False) -> bool:
    """False if there is no desktop to take it."""
    if not has_desktop():
        return False
    if sys.platform == "darwin":
        # On standard input, since other users can read a command line.
        script = "app = Application.currentApplication(); app.includeStandardAdditions = true; "
        script += f"app.displayNotification({json.dumps(body)}, {json.dumps({'withTitle': title})}); 'shown'"
        return bool(output_of("osascript", "-l", "JavaScript", stdin=script))
    with Bus("SESSION") as bus:
        abilities = bus.call(NOTIFICATIONS, "org.freedesktop.Notifications.GetCapabilities", start=True, gives=list)
        text = html.escape(body, quote=False) if "body-markup" in (abilities or ()) else body
        hints = {"urgency": ("y", _LOW if gentle else _NORMAL)}
        fields: tuple[object, ...] = ("DuckWalk", 0, "", title, text, [], hints, -1)
        return bus.call(NOTIFICATIONS, "org.freedesktop.Notifications.Notify", "susssasa{sv}i", *fields) is not None


def leave_at_prompt(state_folder: Path, name: str, text: str) -> None:
    """The first shell to draw a prompt prints it and deletes it. A "nudge" waits out commands that pass."""
    draft = state_folder / f"prompt-{name}.part"
    draft.touch(mode=0o600)
    draft.write_text(printable(text) + "\n", encoding="utf-8")
    draft.replace(draft.with_suffix(""))


def take_from_prompt(state_folder: Path, name: str) -> None:
    (state_folder / f"prompt-{name}").unlink(missing_ok=True)


def take_nudge_from_prompt(state_folder: Path) -> None:
    for name in ("nudge", "stretch"):
        take_from_prompt(state_folder, name)
