"""What `duckwalk status` and `duckwalk why` tell, as fields and in words."""

from datetime import datetime
from pathlib import Path

from msgspec import Struct

from duckwalk.settings.config import AgentConfig
from duckwalk.text import counted, printable
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.nudging.current import current_moment
from duckwalk_agent.nudging.moment import Moment
from duckwalk_agent.nudging.policy import (
    MIN_FAILURES,
    MIN_MINUTES,
    Phase,
    PolicyState,
    barred,
    is_worth_judging,
    spoken_minutes,
)
from duckwalk_agent.shell.spool import agent_is_running
from duckwalk_agent.storage.memory import recall
from duckwalk_agent.stuck.personal import Personal
from duckwalk_agent.stuck.trouble import Trouble

_NOT_RUNNING = "Not running. `duckwalk setup` starts it in the background, and `duckwalk agent` here."
_MODELS = {"default": "The default.", "tuned": "The default, tuned to you.", "tabpfn": "TabPFN."}


class AgentView(Struct, frozen=True):
    """What only the running agent knows."""

    duck_online: bool = False
    watching: tuple[str, ...] = ()
    busy: str = ""
    trouble: str = ""
    route: str = ""
    dropped: dict[str, int] = {}


class LastNudge(Struct, frozen=True):
    t: float
    reason: str


class Status(Struct, frozen=True):
    agent_running: bool
    duck_online: bool
    score: float
    reason: str
    sitting_min: int
    nudges: str
    """Why none is going out just now."""
    do_not_disturb: bool
    last_nudge: LastNudge | None
    watching: tuple[str, ...]
    model: str
    model_reason: str
    facts: dict[str, float]
    trouble: str
    """Something that is wrong with the agent itself."""
    route: str
    """The road to the duck, if it is connected."""
    dropped: dict[str, int]
    """Messages that the link has refused since the agent started, by reason."""


def read_status(laptop: Laptop, now: float) -> Status:
    store, config, is_running = laptop.store, laptop.config.agent, agent_is_running(laptop.folders.state)
    view = recall(store, AgentView) if is_running else AgentView()
    moment, state, personal = current_moment(store, now), recall(store, PolicyState), recall(store, Personal)
    return Status(
        agent_running=is_running,
        duck_online=view.duck_online,
        score=round(moment.score, 2),
        reason=f"{moment.trouble.summary}." if moment.trouble else "Nothing is failing.",
        sitting_min=round(moment.sitting_min),
        nudges=barred(state, now, config) or _waiting_for(state, moment, view, config, is_running),
        do_not_disturb=state.do_not_disturb,
        last_nudge=LastNudge(state.nudged_at, state.reason) if state.reason else None,
        watching=view.watching,
        model=personal.winner,
        model_reason=personal.reason,
        facts=_facts(moment.trouble) if moment.trouble else {},
        trouble=view.trouble,
        route=view.route,
        dropped=view.dropped,
    )


def status_text(status: Status) -> str:
    duck = "the duck is connected" if status.duck_online else "no duck, so nudges go to the desktop or the prompt"
    sitting = f" At the desk for {spoken_minutes(status.sitting_min)}." if status.sitting_min else ""
    return _lines(
        agent=f"Running; {duck}." if status.agent_running else _NOT_RUNNING,
        stuck=f"{status.score:.2f}. {status.reason}{sitting}",
        nudges=_sentence(status.nudges),
        watching=", ".join(Path(root).name for root in status.watching),
        trouble=status.trouble,
    )


def why_text(status: Status) -> str:
    last, facts = status.last_nudge, status.facts
    seen = facts and [
        # With no green run in this sitting, the count is from the first failure.
        f"{facts['minutes_since_green']:.0f} min since green"
        * (facts["minutes_since_green"] > max(1, facts["minutes_failing"])),
        f"about {facts['green_share']:.0%} of recent runs green" if facts["green_runs"] else "no green run lately",
        f"{counted(int(facts['same_file_edits']), 'edit')} to one file" * (facts["same_file_edits"] > 1),
        f"{facts['same_place_edits']} in one place" * (facts["same_place_edits"] > 1),
        f"{facts['undo_ratio']:.0%} of edits undone" * (facts["undo_ratio"] > 0),
        f"{counted(int(facts['commits']), 'commit')} lately" * (facts["commits"] > 0),
        f"{facts['minutes_since_break']:.0f} min since a break" * (facts["minutes_since_break"] >= 1),
    ]
    return _lines(
        nudged=f"{datetime.fromtimestamp(last.t):%a %d %b %H:%M}. {last.reason}" if last else "Never.",
        now=status.reason + f" The chance that it still fails in ten minutes: {status.score:.0%}." * bool(facts),
        also=_sentence(", ".join(filter(None, seen))),
        nudges=_sentence(status.nudges),
        model=f"{_MODELS[status.model]} {status.model_reason}",
    )


def _waiting_for(state: PolicyState, moment: Moment, view: AgentView, config: AgentConfig, is_running: bool) -> str:
    if not is_running:
        return "none while the agent is not running"
    if state.phase == Phase.HOLDING:
        return f"one is held, since {view.busy}" if view.busy else "one is held for a natural break"
    if moment.trouble and moment.trouble.began <= state.dismissed_at:
        return "none for this trouble, since you said that you are not stuck"
    if moment.score >= config.nudge_score and not is_worth_judging(moment):
        return f"one needs {MIN_FAILURES} failures over {MIN_MINUTES} minutes, the last of them just now"
    return f"the next comes at a score of {config.nudge_score:.2f}"


def _facts(trouble: Trouble) -> dict[str, float]:
    names = (
        "minutes_failing minutes_since_green minutes_since_break failed_runs failed_in_window same_failure "
        "green_runs green_share same_file_edits same_place_edits undo_ratio commits hour"
    )
    return {name: round(getattr(trouble, name), 2) for name in names.split()}


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."


def _lines(**rows: str) -> str:
    return printable("\n".join(f"{label:<10}{text}" for label, text in rows.items() if text))
