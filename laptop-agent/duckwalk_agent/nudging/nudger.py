"""Runs the policy in the agent: scores each new signal and each window, and sends out what the policy decides."""

import time
from collections.abc import Callable
from dataclasses import replace

import msgspec

from duckwalk.link.link import Link
from duckwalk.messages import Nudge, Score
from duckwalk.reports import Report, Reporter
from duckwalk.settings.config import AgentConfig
from duckwalk.settings.folders import Folders
from duckwalk.storage.database import transaction
from duckwalk_agent.journal.history import note_moment
from duckwalk_agent.notices import Notices
from duckwalk_agent.nudging.current import NudgedAbout, current_moment
from duckwalk_agent.nudging.moment import Moment
from duckwalk_agent.nudging.policy import Action, Phase, PolicyState, advance, is_worth_judging, seems_stuck
from duckwalk_agent.presence.attendance import Attendance
from duckwalk_agent.storage.memory import recall, remember
from duckwalk_agent.stuck.tutor import Tutor

_BUZZ_LIFE_S = 120
"""A nudge that has not reached the duck by then is about a moment that has passed."""
_RESCORE_S = 60
_HOLDING_S, _BUSY_S = 5, 15
"""How often a held nudge looks for its moment. A call lasts, and asking about one starts programs."""


class Nudger:
    def __init__(
        self,
        link: Link,
        attendance: Attendance,
        notices: Notices,
        config: AgentConfig,
        folders: Folders,
        report: Reporter,
        wake: Callable[[], object],
    ) -> None:
        self.busy = ""
        """What last stood in the way of a held nudge."""
        self._link, self._attendance, self._notices = link, attendance, notices
        self._config, self._report, self._store = config, report, link.mailbox.store
        self._tutor = Tutor(self._store, folders.models, wake)
        self._due_at = 0.0
        self._moment = Moment(0)

    def tick(self, has_news: bool) -> bool:
        """Whether a nudge went out."""
        if not (self._tutor.finish() or has_news or time.monotonic() >= self._due_at):
            return False
        state = self._judge(now := time.time())
        wait_s = _BUSY_S if self.busy else _HOLDING_S if state.phase == Phase.HOLDING else _RESCORE_S
        self._due_at = time.monotonic() + wait_s
        self._tutor.learn()
        return state.nudged_at == now

    def publish_score(self) -> None:
        """Not before the first judgement: a passing 0 at each start would look like the end of the trouble."""
        if self._moment.now:
            score = Score(round(self._moment.score, 2))
            self._link.transport.publish(self._link.topics.score, msgspec.json.encode(score), retain=True)

    def _judge(self, now: float) -> PolicyState:
        store, before = self._store, self._moment
        moment = self._looked_closer(current_moment(store, now, self._attendance.idle_s))
        with transaction(store):
            state, actions = advance(recall(store, PolicyState), moment, self._config)
            remember(store, state)
            note_moment(store, now, moment.score, Action.NUDGE in actions)
            if Action.NUDGE in actions:
                self._link.mailbox.post(Nudge(state.reason, round(moment.score, 2), state.gentle), now + _BUZZ_LIFE_S)
                if moment.trouble and not state.gentle:
                    remember(store, NudgedAbout(now, moment.trouble.began, moment.trouble.features))
        self._moment, self.busy = moment, moment.busy if state.phase == Phase.HOLDING else ""
        if not before.now or round(moment.score, 2) != round(before.score, 2):
            self.publish_score()
        outlook = {"stuck": seems_stuck(state, moment, self._config), "sitting_min": round(moment.sitting_min)}
        self._report(Report("judged", "", outlook))
        if _failures(moment) != _failures(before):
            content = {"score": round(moment.score, 2), "nudged": Action.NUDGE in actions}
            self._report(Report("scored", f"Stuck score {moment.score:.2f}.", content))
        if Action.NUDGE in actions:
            if not self._link.peer_online:
                self._notices.nudge(state.reason, state.gentle)
            self._report(Report("nudged", state.reason, {"gentle": state.gentle, "score": round(moment.score, 2)}))
        elif state.phase != Phase.NUDGED or not (moment.trouble or state.gentle):
            self._notices.withdraw_nudge()
        return state

    def _looked_closer(self, moment: Moment) -> Moment:
        """What costs more to know is only asked when a nudge hangs on it."""
        if moment.trouble and is_worth_judging(moment) and self._tutor.owes_opinion(moment.trouble):
            return replace(moment, busy="TabPFN is still scoring")
        state, actions = advance(recall(self._store, PolicyState), moment, self._config)
        if state.phase == Phase.HOLDING or Action.NUDGE in actions:
            return replace(moment, busy=self._attendance.busy() or moment.busy)
        return moment


def _failures(moment: Moment) -> int:
    return moment.trouble.failed_runs if moment.trouble else 0
