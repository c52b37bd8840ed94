"""What the agent costs at the desk: the hook, the idle process, a breadcrumb, and reading a huge log."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from duckwalk_agent.shell.hooks import SHELLS
from duckwalk_lab.demo.shop import Shop
from duckwalk_lab.program import command_line, environment
from duckwalk_lab.rig import Rig
from duckwalk_lab.terminal import Terminal

_PROMPTS = 200
_FILES_A_FOLDER = 50
_BREADCRUMBS = 5
_SETTLE_S = 5
_LOG_LINE = b"2026-01-01T10:00:00.0000000Z [INFO] step 1234 of the build is complete, and took 56 ms\n"
_LOG_MB = 100


@dataclass(frozen=True)
class DeskFigures:
    hook_ms: dict[str, float]
    """Added to a prompt, in each shell that is installed."""
    idle_rss_mib: float
    idle_cpu_percent: float
    idle_s: float
    breadcrumb_s: float
    repository_files: int
    log_s: float
    log_mb: int


def measure_desk(folder: Path, files: int, idle_s: float, say: Callable[[str], None]) -> DeskFigures:
    say(f"Making a repository of {files:,} files.")
    shop = _large_shop(folder / "shop", files)
    with Rig(folder, {}) as rig:
        agent, home = rig.start_agent(), rig.laptop_home
        agent.wait_for("ready")
        say("Timing prompts.")
        hook_ms = {shell: _hook_ms(shell, shop.folder, home) for shell in SHELLS if shutil.which(shell)}
        shop.run_tests(home)
        agent.wait_for("scored")
        say("Timing breadcrumbs.")
        breadcrumb_s = median(_time_s(["breadcrumb"], shop.folder, home) for _ in range(_BREADCRUMBS))
        say(f"Watching the idle agent for {idle_s:.0f} s.")
        time.sleep(_SETTLE_S)
        process = psutil.Process(agent.process.pid)
        before = sum(process.cpu_times()[:4])
        time.sleep(idle_s)
        cpu_percent = 100 * (sum(process.cpu_times()[:4]) - before) / idle_s
        rss_mib = process.memory_info().rss / 2**20
    say("Timing a large log.")
    (log := folder / "build.log").write_bytes(_LOG_LINE * (_LOG_MB * 10**6 // len(_LOG_LINE)) + b"error: it broke\n")
    log_s = _time_s(["try", "failure", str(log)], folder, home)
    return DeskFigures(
        hook_ms,
        round(rss_mib, 1),
        round(cpu_percent, 2),
        idle_s,
        round(breadcrumb_s, 2),
        files,
        round(log_s, 2),
        _LOG_MB,
    )


def _large_shop(folder: Path, files: int) -> Shop:
    def fill() -> None:
        for number in range(files):
            package = folder / f"part{number // _FILES_A_FOLDER**2}" / f"package{number // _FILES_A_FOLDER}"
            if number % _FILES_A_FOLDER == 0:
                package.mkdir(parents=True)
            (path := package / f"module{number}.py").write_text("VALUE = 1\n")
            os.utime(path, (1e9, 1e9))  # git rereads a file that is as new as its index

    return Shop(folder, fill)


def _hook_ms(shell: str, folder: Path, home: Path) -> float:
    """From Enter to the next prompt in a real terminal, turn about with a shell that has no hook."""
    with Terminal(shell, folder, environment(home)) as hooked, Terminal(shell, folder, environment(home)) as bare:
        hooked.install_hook()
        times: dict[Terminal, list[float]] = {hooked: [], bare: []}
        for _ in range(_PROMPTS):
            for terminal, taken in times.items():
                began = time.perf_counter()
                terminal.enter("true")
                taken.append(time.perf_counter() - began)
    return round(1000 * (median(times[hooked]) - median(times[bare])), 2)


def _time_s(arguments: list[str], folder: Path, home: Path) -> float:
    """The whole command, with Python's start."""
    began = time.perf_counter()
    subprocess.run(command_line(*arguments), cwd=folder, env=environment(home), check=True, capture_output=True)
    return time.perf_counter() - began
