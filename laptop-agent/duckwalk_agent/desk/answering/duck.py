"""Chooses the question at the desk.

A model that can read code is shown the excerpts, and speaks first. The tuned phrasers cannot, so with them the hunt's
own question comes first, since it quotes the failing call or value; they take over for the talk that follows.
"""

import re
from collections.abc import Sequence
from dataclasses import replace as changed
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk.settings.wording import Wording
from duckwalk_agent.desk.answering.checks import Checker
from duckwalk_agent.desk.answering.excerpts import MAX_TOKENS
from duckwalk_agent.desk.answering.reading import ANSWER_TOKENS, prompt, read_answer
from duckwalk_agent.desk.hunting.findings import Findings, Place
from duckwalk_agent.desk.hunting.lore import Lore
from duckwalk_agent.desk.index import Excerpt
from duckwalk_mind.asking.planner import LADDER
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_mind.vocabulary import TRIES, Move
from duckwalk_mind.wording import load_wording
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import ChatModel, EngineFailure, LanguageModel, TunedModel

_CONTEXT_TOKENS = MAX_TOKENS + 4 * ANSWER_TOKENS
_RETRY_TEMPERATURE = 0.6
_OUTDOOR_MOVES = (Move.FIRST_STEP, Move.UNWIND)
"""On a walk these speak of getting back, and of the weather."""


class Reply(Struct, frozen=True):
    turn: Turn
    place: Place | None = None
    cause: str = ""
    """This and the place are a reading model's, and have been checked."""


class DeskDuck:
    def __init__(self, engines: Engines, plain_mind: Mind, lore: Lore, wording: Wording) -> None:
        is_tuned = engines.language_is_tuned
        profile = engines.profile if is_tuned else changed(engines.profile, context_tokens=_CONTEXT_TOKENS)
        self.engines = changed(engines, profile=profile)
        self._plain_mind, self._lore, self._wording = plain_mind, lore, wording
        self._trouble = ""

    @cached_property
    def model(self) -> LanguageModel | None:
        """Loaded when it is first wanted. If it cannot be, each reply says why."""
        try:
            return self.engines.language()
        except DuckWalkError as error:
            self._trouble = str(error)
            return None

    def opening(
        self,
        findings: Findings,
        excerpts: Sequence[Excerpt],
        turns: Sequence[Turn],
        explain: bool,
        insist: bool = False,
    ) -> Reply:
        """The first question on these findings. With `insist`, the model speaks first whatever it is."""
        conversation = self.conversation(findings, turns)
        checker, heard = Checker(self._plain_mind, findings, excerpts, conversation), turns[-1].heard
        if findings.needs_more and not insist:
            return Reply(Turn(heard, self._prepared(findings, checker, ["unseen"]) or "", Move.OBSERVED))
        is_changed = "wrong" in findings.troubles and "changed" in findings.slots
        own = self._prepared(findings, checker, [*["changed"] * is_changed, *findings.troubles])
        if own and self.engines.language_is_tuned and not insist:
            return Reply(Turn(heard, own, Move.TRACE))
        if self._reader:
            closing = self._wording.line("prompt.form") + self._wording.line("prompt.explain") * explain
            reply = self._read(self._reader, checker, findings, excerpts, turns, closing)
        else:
            reply = Reply(self._follow(findings, turns))
        if reply.turn.source != "prepared" and (insist or checker.names_code(reply.turn.reply)):
            return reply
        question = own or self._prepared(findings, checker, ["any", "unseen"])
        return replace(reply, turn=replace(reply.turn, reply=question, move=Move.TRACE, source="prepared"))

    def follow_up(self, findings: Findings, excerpts: Sequence[Excerpt], turns: Sequence[Turn]) -> Turn:
        """The mind plans it, as on a walk."""
        planned = self._follow(findings, turns)
        if planned.move not in tuple(Move):
            return planned
        checker = Checker(self._plain_mind, findings, excerpts, self.conversation(findings, turns))
        if self._reader:
            aim = load_wording("prompts", self.engines.folders.config).line(f"aims.{planned.move}")
            closing = self._wording.line("prompt.aim", aim=aim) + self._wording.line("prompt.form")
            read = self._read(self._reader, checker, findings, excerpts, turns, closing).turn
            planned = replace(read, reply=read.reply or planned.reply, move=planned.move, acts=planned.acts)
            if read.reply:
                return planned
        if planned.move in (*LADDER, *_OUTDOOR_MOVES) and (
            own := self._prepared(findings, checker, ["moves"], planned.move)
        ):
            return replace(planned, reply=own, source="prepared")
        return planned

    def conversation(self, findings: Findings, turns: Sequence[Turn]) -> Conversation:
        return self._plain_mind.reader.read(read_clues(findings.breadcrumb), turns)

    @property
    def _reader(self) -> ChatModel | None:
        return None if isinstance(self.model, TunedModel) else self.model

    @cached_property
    def _mind(self) -> Mind:
        return Mind(self.model, self.engines.folders.config) if isinstance(self.model, TunedModel) else self._plain_mind

    def _follow(self, findings: Findings, turns: Sequence[Turn]) -> Turn:
        """The mind's reply without its tone, which is put on when it is shown."""
        turn = self._mind.reply(findings.breadcrumb, turns)
        asked = self.conversation(findings, [turn]).last_asked
        question = asked.text if asked else turn.reply
        if (name := findings.slots.get("function")) and "`" not in question:
            question = re.sub(rf"(?<![\w.])(?<!the ){re.escape(name)}(?=[ ,?])", f"`{name}`", question)
        return replace(turn, reply=question, fallback=turn.fallback or self._trouble)

    def _prepared(self, findings: Findings, checker: Checker, sections: Sequence[str], key: str = "questions") -> str:
        questions = self._lore.said(sections, key, findings.slots)
        return next((question for question in questions if not checker.fault(question, is_prepared=True)), "")

    def _read(
        self,
        model: ChatModel,
        checker: Checker,
        findings: Findings,
        excerpts: Sequence[Excerpt],
        turns: Sequence[Turn],
        closing: str,
    ) -> Reply:
        """The turn has no reply if no try passed. A cause or a place that did is kept all the same."""
        turn, place, cause = Turn(turns[-1].heard, move=Move.TRACE), None, ""
        prescription = self._wording.pattern("cause.prescription", r"\b(?:%s)\b")
        for attempt in range(TRIES):
            again = self._wording.line("prompt.again", fault=turn.blocked[-1].replace("_", " ")) if attempt else ""
            messages = prompt(self._wording, findings, excerpts, turns, closing + again)
            try:
                reading = read_answer(model.chat(messages, ANSWER_TOKENS, _RETRY_TEMPERATURE * bool(attempt)))
            except EngineFailure as failure:
                return Reply(replace(turn, fallback=str(failure)), place, cause)
            cause = cause or checker.cause(reading.cause, prescription)
            if not place and (found := checker.place(reading.place)):
                excerpt, line = found
                code = excerpt.lines[line - excerpt.first_line].strip()
                place = Place(excerpt.file, line, "", self._lore.reason("model"), code) if code else None
            fault = checker.fault(reading.question)
            if fault is None:
                return Reply(
                    replace(turn, reply=reading.question, source="retry" if attempt else "model"), place, cause
                )
            turn = replace(turn, blocked=(*turn.blocked, str(fault)))
        return Reply(turn, place, cause)
