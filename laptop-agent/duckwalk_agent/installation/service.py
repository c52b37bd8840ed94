"""The agent as a user service: systemd on Linux, launchd on macOS."""

import os
import plistlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from duckwalk.settings.folders import Folders
from duckwalk_agent.installation.steps import Step, content_of, failure_of, shown, write, xdg_config
from duckwalk_agent.shell.spool import agent_is_running

_UNIT, _LABEL = "duckwalk-agent.service", "org.duckwalk.agent"
# A service does not start with the shell's environment, and must find the same folders, git and tmux.
_INHERITED = ("PATH", "DUCKWALK_HOME", "DUCKWALK_MODELS", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")
_RESTART_S = 10


@dataclass(frozen=True)
class Service:
    path: Path
    content: bytes
    start: Sequence[Sequence[str]]
    stop: Sequence[str]


def this_service(folders: Folders) -> Service:
    command = [sys.executable, "-P", "-m", "duckwalk", "agent"]
    settings = {name: os.environ[name] for name in _INHERITED if os.environ.get(name)}
    settings |= {name: str(Path(value).expanduser().absolute()) for name, value in settings.items() if name != "PATH"}
    return launchd(command, settings, folders.state) if sys.platform == "darwin" else systemd(command, settings)


def systemd(command: Sequence[str], settings: Mapping[str, str]) -> Service:
    def quoted(word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'

    lines = [
        "[Unit]",
        "Description=DuckWalk laptop agent",
        "",
        "[Service]",
        f"ExecStart={' '.join(map(quoted, command))}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in settings.items()),
        "Restart=on-failure",
        f"RestartSec={_RESTART_S}",
        "Nice=5",
        "UMask=0077",
        "NoNewPrivileges=yes",
        "LimitCORE=0",
        "",
        "[Install]",
        "WantedBy=default.target",
        "",
    ]
    control = ("systemctl", "--user")
    start = [(*control, "daemon-reload"), (*control, "enable", _UNIT), (*control, "restart", _UNIT)]
    path = xdg_config() / "systemd" / "user" / _UNIT
    return Service(path, os.fsencode("\n".join(lines)), start, (*control, "disable", "--now", _UNIT))


def launchd(command: Sequence[str], settings: Mapping[str, str], state_folder: Path) -> Service:
    job = {
        "Label": _LABEL,
        "ProgramArguments": list(command),
        "EnvironmentVariables": dict(settings),
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": _RESTART_S,
        "Umask": 0o077,
        "StandardErrorPath": str(state_folder / "agent.log"),
    }
    path, domain = Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist", f"gui/{os.getuid()}"
    start = [("launchctl", "bootstrap", domain, str(path))]
    return Service(path, plistlib.dumps(job), start, ("launchctl", "bootout", f"{domain}/{_LABEL}"))


def service_steps(service: Service, folders: Folders) -> Iterator[Step]:
    def install() -> str:
        if service.path.exists():
            failure_of(service.stop)
        folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        write(service.path, service.content)
        if failure := next(filter(None, map(failure_of, service.start)), ""):
            return f"The service is written, but did not start ({failure}). Until it can, run: duckwalk agent"
        return "The agent is running, and starts when you log in."

    if not (service.path.exists() and agent_is_running(folders.state) and _runs_us(service)):
        yield Step(f"Write {shown(service.path)}, so that the agent runs in the background?", install)


def unservice_steps(service: Service) -> Iterator[Step]:
    def remove() -> str:
        failure_of(service.stop)  # it may never have started
        service.path.unlink()
        (service.path.parent / "default.target.wants" / _UNIT).unlink(missing_ok=True)
        return ""

    if service.path.exists():
        yield Step(f"Stop the agent and delete {shown(service.path)}?", remove)


def _runs_us(service: Service) -> bool:
    """PATH differs from shell to shell, so only the command is compared."""
    return os.fsencode(sys.executable) in content_of(service.path)
