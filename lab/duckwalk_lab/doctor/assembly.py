"""Puts a visit together, and chooses the checks that apply to this machine."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib.util import find_spec

from duckwalk.cli import missing_extra
from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import FILE_NAME, Keys, all_keys, new_keys
from duckwalk.link.topics import End
from duckwalk.settings.config import Config, load_config
from duckwalk.settings.folders import Folders
from duckwalk.text import typed_lines
from duckwalk_lab.doctor.builder import Builder
from duckwalk_lab.doctor.checks import board, broker, engines, installation, radios, sound, stores
from duckwalk_lab.doctor.engine_process import EngineProcess
from duckwalk_lab.doctor.examination import within
from duckwalk_lab.doctor.findings import Finding, Verdict, from_line
from duckwalk_lab.doctor.machine import Machine
from duckwalk_lab.doctor.parts import Parts
from duckwalk_lab.doctor.visit import Check, Visit
from duckwalk_models.engines.loading import Engines
from duckwalk_models.profiles import choose_profile

_CLOSING_LIMIT_S = 5
_OF_THE_AGENT, _OF_THE_DUCK = "watchfiles", "pyaudio"
"""A module that only that extra brings."""

_INSTALLATION: dict[str, Check] = {
    "config": installation.config,
    "models": installation.models,
    "space": installation.space,
    "memory": installation.memory,
    "store": stores.store,
    "rights": stores.rights,
    "outbox": stores.outbox,
}
_BOARD: dict[str, Check] = {
    "service": board.service,
    "groups": board.groups,
    "overlays": board.overlays,
    "power off": board.power_off,
}
# The voice is last, so that it is still loaded when the talking starts.
_ENGINES: dict[str, Check] = {"language": engines.language, "hearing": engines.hearing, "voice": engines.voice}


@contextmanager
def arrange(
    folders: Folders, machine: Machine, profile: str | None, asks: bool, simulate: bool, show: Callable[[str], None]
) -> Iterator[tuple[Visit, dict[str, Check]]]:
    config, lines = Config(), installation.load_lines(None)
    keys: tuple[Keys, ...] = (new_keys(),)
    # The config's check reports each, and the others go on with the defaults.
    with suppress(DuckWalkError, OSError):
        config = load_config(folders)
    with suppress(DuckWalkError, OSError):
        lines = installation.load_lines(folders.config)
    with suppress(DuckWalkError, OSError):
        keys = all_keys(folders.config) if (folders.config / FILE_NAME).exists() else keys
    has_body = simulate or machine.is_pi
    end: End = "duck" if has_body or keys[0].broker or not find_spec(_OF_THE_AGENT) else "laptop"
    builder = Builder(lines, show, is_there=asks and (has_body or os.isatty(0)))
    chosen = Engines(folders, choose_profile(config.mind, profile), config.mind)
    with closing(EngineProcess(chosen)) as process:
        if simulate:
            from duckwalk_lab.doctor.simulation import SimulatedParts

            parts: Parts = SimulatedParts(config.body, builder, process)
        else:
            parts = Parts(config.body)
            if builder.is_there:
                builder.read_keyboard(typed_lines())
        visit = Visit(config, chosen, process, machine, parts, builder, has_body, end, keys)
        builder.aloud = visit.say
        try:
            yield visit, _checks(visit, simulate)
        finally:
            with suppress(DuckWalkError, OSError):  # a part that hung has been reported
                within(_CLOSING_LIMIT_S, parts.close)


def _checks(visit: Visit, simulate: bool) -> dict[str, Check]:
    machine = visit.machine
    brokers: dict[str, Check] = {
        f"broker {number}".removesuffix(" 1"): partial(broker.broker, keys=keys)
        for number, keys in enumerate(visit.keys, start=1)
    }
    if simulate:
        return _INSTALLATION | brokers | _ENGINES | _body()
    link = {"pairing": radios.pairing, "bluetooth": radios.bluetooth} | brokers
    if not machine.is_pi:
        return _INSTALLATION | link | (_laptop() if visit.end == "laptop" else {}) | _ENGINES | _sound_card()
    hands_on = _ENGINES | _body()
    if machine.running_duck():
        hands_on = dict.fromkeys(hands_on, lambda _: Finding(Verdict.UNCHECKED, "The running duck has it."))
    # The supply is last, once the engines and the speaker have drawn on it.
    return _INSTALLATION | {"wifi": radios.wifi} | link | _BOARD | hands_on | {"supply": board.supply}


def _laptop() -> dict[str, Check]:
    from duckwalk_lab.doctor.checks import desk, reach

    return {
        "agent": desk.agent,
        "service": desk.service,
        "shell hook": desk.shell_hook,
        "git": desk.git,
        "ocr": desk.ocr,
        "network": reach.network,
        "duck": reach.duck,
        "dropped": reach.dropped,
        "home assistant": reach.home_assistant,
        "tracing": reach.tracing,
    }


def _sound_card() -> dict[str, Check]:
    checks: dict[str, Check] = {"speaker": sound.speaker, "microphone": sound.microphone}
    if find_spec(_OF_THE_DUCK):
        return checks
    return dict.fromkeys(
        checks, lambda _: from_line(Verdict.ABSENT, missing_extra(ModuleNotFoundError(name=_OF_THE_DUCK)))
    )


def _body() -> dict[str, Check]:
    from duckwalk_lab.doctor.checks import chips, pins

    return {
        "speaker": sound.speaker,
        "button": pins.button,
        "light": pins.light,
        "motor": pins.motor,
        "accelerometer": chips.accelerometer,
        "gauge": chips.gauge,
        "microphone": sound.microphone,
    }
