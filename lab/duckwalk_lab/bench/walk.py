"""Times a walk against the stock pipeline, turn and turn about, and watches the duck's memory meanwhile."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import msgspec
import numpy as np

from duckwalk.sound import HEARING_HZ, Samples
from duckwalk_lab.bench.baseline import Baseline, BaselineTurn
from duckwalk_lab.bench.throttle import Throttle
from duckwalk_lab.bench.walker import DuckTurn, Walker
from duckwalk_lab.hearing.recordings import Clip, speech_span
from duckwalk_lab.memory import MemoryWatch
from duckwalk_lab.rig import Rig
from duckwalk_models.engines.loading import Engines

_IDLE_S = 15
"""The kernel counts processor time in hundredths of a second, and the idle duck uses under one a second."""
_SHORT_S, _MONOLOGUE_S = 5, 60
_BREATH_SAMPLES = round(0.3 * HEARING_HZ)


@dataclass(frozen=True)
class Plan:
    clips: Sequence[Clip]
    """One for each turn."""
    monologues: int = 0
    slowdown: float | None = None
    with_baseline: bool = True
    hurry: bool = False


@dataclass(frozen=True)
class Measured:
    said: list[Clip]
    turns: list[DuckTurn]
    baseline: list[BaselineTurn]
    monologues: list[tuple[DuckTurn, DuckTurn]]
    """A short turn, and a long one that ends in the same words."""
    first_word_s: float
    idle_cpu_percent: float
    idle_mib: int
    peak_mib: int
    peak_rss_mib: int
    memory_is_limited: bool


def measure_walk(folder: Path, engines: Engines, plan: Plan, tell: Callable[[str], None]) -> Measured:
    clips = [replace(clip, samples=clip.samples[: speech_span(clip.samples).stop]) for clip in plan.clips]
    mind = msgspec.to_builtins(engines.config) | {"profile": engines.profile.name}
    with ExitStack() as stack:
        throttle = stack.enter_context(Throttle(engines, plan.slowdown)) if plan.slowdown else None
        rig = stack.enter_context(Rig(folder, {"mind": mind, "walk": {"wait_for_walking": False, "wrap_up_min": 1440}}))
        duck = rig.start_duck(hurry=plan.hurry, wrapper=throttle.wrapper if throttle else ())
        memory = stack.enter_context(closing(MemoryWatch(duck.process.pid)))
        if throttle:
            throttle.hold(duck.process.pid)
            stack.callback(throttle.let_go)
        duck.wait_for("ready")
        baseline = Baseline(engines) if plan.with_baseline else None
        walker = Walker(rig, duck, memory)
        tell("Watching the idle duck")
        idle_cpu_percent, idle_mib = walker.idle_cpu_percent(_IDLE_S), memory.now_mib
        first_word_s, turns, stock = walker.set_off(), [], []
        monologues: list[tuple[DuckTurn, DuckTurn]] = []
        for number, clip in enumerate(clips, 1):
            turns.append(turn := walker.take_turn(clip.samples))
            stock += [baseline.answer(clip.samples)] if baseline else []
            waits = [f"the duck {turn.wait_s:.2f} s" if turn.wait_s else "the duck kept quiet"]
            waits += [f"the baseline {one.wait_s:.2f} s" for one in stock[-1:]]
            tell(f"Turn {number} of {len(clips)}: {', '.join(waits)}")
        endings = sorted(clips, key=lambda clip: abs(clip.duration_s - _SHORT_S))
        for ending in islice(cycle(endings), plan.monologues):
            tell(f"A turn of {ending.duration_s:.0f} s, and a monologue that ends in it")
            long = _monologue([clip for clip in clips if clip is not ending] or clips, len(monologues), ending.samples)
            monologues.append((walker.take_turn(ending.samples), walker.take_turn(long)))
        walker.come_home()
        memories = idle_mib, memory.peak_mib, memory.peak_rss_mib, bool(throttle and throttle.wrapper)
        return Measured(clips, turns, stock, monologues, first_word_s, idle_cpu_percent, *memories)


def _monologue(clips: Sequence[Clip], number: int, ending: Samples) -> Samples:
    parts = [ending[speech_span(ending)]]
    for clip in islice(cycle(clips), 10 * number, None):
        if sum(map(len, parts)) >= _MONOLOGUE_S * HEARING_HZ:
            break
        parts.insert(-1, np.pad(clip.samples[speech_span(clip.samples)], (0, _BREATH_SAMPLES)))
    return np.concatenate(parts)
