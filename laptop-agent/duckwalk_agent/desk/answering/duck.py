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
from duckwalk_agent.desk.answering.reading import ANSWER_TOKENS, Shown, opening_request, prompt, question_in, said_aloud
from duckwalk_agent.desk.hunting.findings import Findings, Place
from duckwalk_agent.desk.hunting.lore import Lore
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_mind.vocabulary import TRIES, Move
from duckwalk_mind.wording import load_wording
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import ChatModel, EngineFailure, LanguageModel, TunedModel

_CONTEXT_TOKENS = MAX_TOKENS + 6 * ANSWER_TOKENS
_RETRY_TEMPERATURE = 0.6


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

    def opening(self, shown: Shown, explain: bool, insist: bool = False) -> Reply:
        """The first question on these findings. With `insist`, the model speaks first whatever it is."""
        findings, checker, heard = shown.findings, self._checker(shown), shown.turns[-1].heard
        if findings.needs_more and not insist:
            return Reply(Turn(heard, self._anything(findings, checker), Move.OBSERVED))
        is_changed = "wrong" in findings.troubles and "changed" in findings.slots
        own = self._prepared(findings, checker, [*["changed"] * is_changed, *findings.troubles])
        if own and self.engines.language_is_tuned and not insist:
            return Reply(Turn(heard, own, Move.TRACE))
        if reader := self._reader:
            reply = self._ask(reader, checker, shown, opening_request(self._wording))
            reply = self._explained(reader, checker, shown, reply) if explain and not reply.turn.fallback else reply
        else:
            reply = Reply(self._follow(shown))
        if reply.turn.source != "prepared" and (insist or checker.names_code(reply.turn.reply)):
            return reply
        question = own or self._anything(findings, checker)
        return replace(reply, turn=replace(reply.turn, reply=question, move=Move.TRACE, source="prepared"))

    def follow_up(self, shown: Shown) -> Turn:
        """The mind plans it, as on a walk."""
        planned, checker = self._follow(shown), self._checker(shown)
        if planned.move not in tuple(Move):
            return planned
        if reader := self._reader:
            aim = load_wording("prompts", self.engines.folders.config).line(f"aims.{planned.move}")
            request = self._wording.line("prompt.question") + self._wording.line("prompt.aim", aim=aim)
            asked = self._ask(reader, checker, shown, request).turn
            planned = replace(asked, reply=asked.reply or planned.reply, move=planned.move, acts=planned.acts)
            if asked.reply:
                return planned
        own = self._prepared(shown.findings, checker, ["moves"], planned.move)
        return replace(planned, reply=own, source="prepared") if own else planned

    def conversation(self, findings: Findings, turns: Sequence[Turn]) -> Conversation:
        return self._plain_mind.reader.read(read_clues(findings.breadcrumb), turns)

    @property
    def _reader(self) -> ChatModel | None:
        return None if isinstance(self.model, TunedModel) else self.model

    @cached_property
    def _mind(self) -> Mind:
        return Mind(self.model, self.engines.folders.config) if isinstance(self.model, TunedModel) else self._plain_mind

    def _checker(self, shown: Shown) -> Checker:
        return Checker(self._plain_mind, shown, self.conversation(shown.findings, shown.turns))

    def _follow(self, shown: Shown) -> Turn:
        """The mind's reply without its tone, which is put on when it is shown, and with its function in backticks."""
        findings, turn = shown.findings, self._mind.reply(shown.findings.breadcrumb, shown.turns)
        asked = self.conversation(findings, [turn]).last_asked
        question = asked.text if asked else turn.reply
        if (name := findings.slots.get("function")) and "`" not in question:
            question = re.sub(rf"(?<![\w.])(?<!the ){re.escape(name)}(?=[ ,?])", f"`{name}`", question)
        return replace(turn, reply=question, fallback=turn.fallback or self._trouble)

    def _prepared(self, findings: Findings, checker: Checker, sections: Sequence[str], key: str = "questions") -> str:
        questions = self._lore.said(sections, key, findings.slots)
        return next((question for question in questions if not checker.fault(question, is_prepared=True)), "")

    def _anything(self, findings: Findings, checker: Checker) -> str:
        """Once all have been asked, one is asked again."""
        sections = [*["any"] * (not findings.needs_more), "unseen"]
        return self._prepared(findings, checker, sections) or self._lore.said(["unseen"], "questions", {})[0]

    def _ask(self, model: ChatModel, checker: Checker, shown: Shown, request: str) -> Reply:
        """The turn has no reply if no try passed. A place that did is kept all the same."""
        turn, place = Turn(shown.turns[-1].heard, move=Move.TRACE), None
        for attempt in range(TRIES):
            again = self._wording.line("prompt.again", fault=turn.blocked[-1].replace("_", " ")) if attempt else ""
            try:
                text = self._chat(model, shown, request + again, _RETRY_TEMPERATURE * bool(attempt))
            except EngineFailure as failure:
                return Reply(replace(turn, fallback=str(failure)), place)
            place = place or checker.place(text, self._lore.reason("model"))
            if (fault := checker.fault(question := question_in(text))) is None:
                return Reply(replace(turn, reply=question, source="retry" if attempt else "model"), place)
            turn = replace(turn, blocked=(*turn.blocked, str(fault)))
        return Reply(turn, place)

    def _explained(self, model: ChatModel, checker: Checker, shown: Shown, reply: Reply) -> Reply:
        try:
            text = self._chat(model, shown, self._wording.line("prompt.cause"))
        except EngineFailure as failure:
            return replace(reply, turn=replace(reply.turn, fallback=str(failure)))
        return replace(reply, cause=checker.cause(text, self._wording.pattern("cause.prescription", r"\b(?:%s)\b")))

    def _chat(self, model: ChatModel, shown: Shown, request: str, temperature: float = 0) -> str:
        return said_aloud(model.chat(prompt(self._wording, shown, request), ANSWER_TOKENS, temperature))
