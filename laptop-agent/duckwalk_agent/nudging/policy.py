"""When to nudge, as a state machine with no I/O and no clock.

`TABLE` is the whole machine. `advance` turns a moment into its events, and the user's answers go straight to `step`.

A nudge falls due when the score is high and nothing bars it, or after a very long sit. It is then held for a natural
break, and dropped if its cause has gone by then. One that gets no answer makes the next wait longer.
"""

from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from duckwalk.diagrams import state_diagram
from duckwalk.settings.config import AgentConfig
from duckwalk_agent.nudging.moment import Moment
from duckwalk_agent.stuck.trouble import WINDOW_S, Trouble

MIN_FAILURES, MIN_MINUTES = 3, 5
"""Anything less is ordinary red and green, whatever the score."""
ANSWER_S = 10 * 60
_MAX_DOUBLINGS = 3


class Phase(StrEnum):
    WATCHING = auto()
    HOLDING = auto()
    NUDGED = auto()


class Event(StrEnum):
    DUE = auto()
    OVER = auto()
    NATURAL_BREAK = auto()
    IGNORED = auto()
    ACCEPTED = auto()
    SNOOZED = auto()
    NOT_STUCK = auto()
    SILENCED = auto()
    UNSILENCED = auto()


class Action(StrEnum):
    NUDGE = auto()
    BACK_OFF = auto()
    REST = auto()
    SLEEP = auto()
    DISMISS = auto()
    SILENCE = auto()
    UNSILENCE = auto()


P, E, A = Phase, Event, Action
TABLE: dict[tuple[Phase, Event], tuple[Phase, tuple[Action, ...]]] = {
    (P.WATCHING, E.DUE): (P.HOLDING, ()),
    (P.HOLDING, E.OVER): (P.WATCHING, ()),
    (P.HOLDING, E.NATURAL_BREAK): (P.NUDGED, (A.NUDGE,)),
    (P.NUDGED, E.IGNORED): (P.WATCHING, (A.BACK_OFF,)),
    **{(phase, E.ACCEPTED): (P.WATCHING, (A.REST,)) for phase in Phase},
    **{(phase, E.SNOOZED): (P.WATCHING, (A.SLEEP,)) for phase in Phase},
    **{(phase, E.NOT_STUCK): (P.WATCHING, (A.REST, A.DISMISS)) for phase in Phase},
    **{(phase, E.SILENCED): (P.WATCHING, (A.SILENCE,)) for phase in Phase},
    **{(phase, E.UNSILENCED): (phase, (A.UNSILENCE,)) for phase in Phase},
}


class PolicyState(Struct, frozen=True):
    phase: Phase = Phase.WATCHING
    nudged_at: float = 0
    reason: str = ""
    gentle: bool = False
    nudges_that_day: int = 0
    ignored: int = 0
    """In a row, on one day."""
    rest_from: float = 0
    rest_until: float = 0
    snoozed: bool = False
    dismissed_at: float = 0
    """A spell that had begun by then is not nudged."""
    do_not_disturb: bool = False
    """It lasts until it is lifted, whatever else happens."""

    def snooze_left_s(self, now: float) -> float:
        return self.rest_until - now if self.snoozed and self.rest_from <= now < self.rest_until else 0


def step(
    state: PolicyState, event: Event, moment: Moment, config: AgentConfig, snooze_min: float = 0
) -> tuple[PolicyState, tuple[Action, ...]]:
    phase, actions = TABLE.get((state.phase, event), (state.phase, ()))
    now, cooldown_s = moment.now, config.cooldown_min * 60
    for action in actions:
        match action:
            case A.NUDGE:
                is_same_day, gentle = _is_same_day(state.nudged_at, now), not _is_stuck(state, moment, config)
                state = replace(
                    _resting(state, now, cooldown_s),
                    nudged_at=now,
                    reason=_reason(moment, gentle),
                    gentle=gentle,
                    nudges_that_day=state.nudges_that_day * is_same_day + 1,
                    ignored=state.ignored * is_same_day,
                )
            case A.BACK_OFF:
                rest_s = cooldown_s * 2 ** min(state.ignored, _MAX_DOUBLINGS)
                state = replace(_resting(state, state.nudged_at, rest_s), ignored=state.ignored + 1)
            case A.REST if state.snoozed and state.rest_until > now + cooldown_s:
                state = replace(state, ignored=0)
            case A.REST:
                state = replace(_resting(state, now, cooldown_s), ignored=0)
            case A.SLEEP:
                state = replace(_resting(state, now, snooze_min * 60), snoozed=True)
            case A.DISMISS:
                state = replace(state, dismissed_at=now)
            case A.SILENCE | A.UNSILENCE:
                state = replace(state, do_not_disturb=action == A.SILENCE)
    return replace(state, phase=phase), actions


def advance(state: PolicyState, moment: Moment, config: AgentConfig) -> tuple[PolicyState, tuple[Action, ...]]:
    done: tuple[Action, ...] = ()
    while event := _happened(state, moment, config):
        state, actions = step(state, event, moment, config)
        done += actions
    return state, done


def barred(state: PolicyState, now: float, config: AgentConfig) -> str:
    """Why no nudge can go out at this time, however stuck you are."""
    if state.do_not_disturb:
        return "do not disturb is on, until you run `duckwalk snooze off`"
    if state.rest_from <= now < state.rest_until:
        until = datetime.fromtimestamp(state.rest_until).strftime(
            "%H:%M" if state.rest_until - now < 86400 else "%a %H:%M"
        )
        return f"{'snoozed' if state.snoozed else 'backing off' if state.ignored > 1 else 'resting'} until {until}"
    if config.is_quiet(datetime.fromtimestamp(now).time()):
        return "these are your quiet hours"
    if state.nudges_that_day * _is_same_day(state.nudged_at, now) >= config.daily_nudges:
        return "that is enough nudges for today" if config.daily_nudges else "nudges are turned off"
    return ""


def is_worth_judging(moment: Moment) -> bool:
    trouble = moment.trouble
    return trouble is not None and _is_long(trouble) and moment.now - trouble.last_failed_at <= WINDOW_S


def seems_stuck(state: PolicyState, moment: Moment, config: AgentConfig) -> bool:
    """Also while you stop to think, when no nudge would come."""
    trouble = moment.trouble
    if trouble is None or trouble.began <= state.dismissed_at <= moment.now:
        return False
    return _is_long(trouble) and moment.score >= config.nudge_score


def _is_long(trouble: Trouble) -> bool:
    return trouble.failed_runs >= MIN_FAILURES and trouble.minutes_failing >= MIN_MINUTES


def _happened(state: PolicyState, moment: Moment, config: AgentConfig) -> Event | None:
    if state.phase == P.NUDGED:
        return None if 0 <= moment.now - state.nudged_at < ANSWER_S else E.IGNORED
    is_due = _is_stuck(state, moment, config) or _has_sat_long(state, moment, config)
    if not is_due or barred(state, moment.now, config):
        return E.OVER if state.phase == P.HOLDING else None
    if state.phase == P.WATCHING:
        return E.DUE
    return E.NATURAL_BREAK if moment.is_natural_break and not moment.busy else None


def _is_stuck(state: PolicyState, moment: Moment, config: AgentConfig) -> bool:
    return is_worth_judging(moment) and seems_stuck(state, moment, config)


def _has_sat_long(state: PolicyState, moment: Moment, config: AgentConfig) -> bool:
    """And has been left alone for as long."""
    left_alone_min = abs(moment.now - state.nudged_at) / 60
    return 0 < config.long_sit_min <= min(moment.sitting_min, left_alone_min)


def _resting(state: PolicyState, start: float, length_s: float) -> PolicyState:
    return replace(state, rest_from=start, rest_until=start + length_s, snoozed=False)


def _is_same_day(first: float, second: float) -> bool:
    return datetime.fromtimestamp(first).date() == datetime.fromtimestamp(second).date()


def _reason(moment: Moment, gentle: bool) -> str:
    if gentle or not moment.trouble:
        return f"You have been at the desk for {spoken_minutes(moment.sitting_min)}. Stretch your legs?"
    return f"{moment.trouble.summary}. Walk it over?"


def spoken_minutes(minutes: float) -> str:
    hours, rest = divmod(round(minutes), 60)
    return f"{hours} h {rest:02} min" if hours else f"{rest} min"


def diagram() -> str:
    """The table in Mermaid, for docs/stuck.md."""
    return state_diagram(TABLE)
