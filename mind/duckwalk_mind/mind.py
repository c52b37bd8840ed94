"""The mind put together. It keeps nothing between calls, so a restarted one goes on from the journal."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from duckwalk.messages import Breadcrumb, Brief, Source, Turn
from duckwalk_mind.asking.critic import GOOD_ENOUGH, Candidate, Critic, least_odds
from duckwalk_mind.asking.guard import Guard
from duckwalk_mind.asking.knowledge import Knowledge, take_stock
from duckwalk_mind.asking.phraser import Phraser, phraser_for
from duckwalk_mind.asking.planner import plan, respond_without_move, safe_plan
from duckwalk_mind.asking.prepared import SPOKEN_RESPONSES, PreparedQuestions
from duckwalk_mind.asking.subjects import clings_to_breadcrumb
from duckwalk_mind.asking.voices import Voices
from duckwalk_mind.briefing.brief import write_brief
from duckwalk_mind.conversation import Asked, Conversation
from duckwalk_mind.language.clues import Clues, read_clues
from duckwalk_mind.language.english import English
from duckwalk_mind.language.reader import Reader
from duckwalk_mind.vocabulary import TRIES, Act, Response
from duckwalk_mind.wording import load_wording
from duckwalk_models.engines.protocols import EngineFailure, LanguageModel

_SENTENCES_FOR_A_REPLY = 12
_SENTENCES_FOR_A_BRIEF = 200


@dataclass(frozen=True)
class _Attempts:
    question: Asked | None
    source: Source
    blocked: tuple[str, ...]


_NONE = _Attempts(None, "prepared", ())


class Mind:
    def __init__(self, model: LanguageModel | None, config_folder: Path | None = None, seance: str = "") -> None:
        """With no model, the questions are prepared ones and the brief is the walker's own sentences.

        `seance` is the voice for a walk whose breadcrumb names none.
        """
        self._seance = seance
        self.english = English(load_wording("words", config_folder))
        self.guard = Guard(self.english)
        self._critic = Critic(self.english)
        self._phraser = phraser_for(model, load_wording("prompts", config_folder)) if model else None
        self._wording = load_wording("questions", config_folder)
        self.prepared = PreparedQuestions(self._wording, self.english, self.guard)
        set_replies = {text: kind for kind in SPOKEN_RESPONSES for text in self._wording.all(f"replies.{kind}")}
        self.voices = Voices(self._wording, load_wording("seance", config_folder))
        self.reader = Reader(self.english, self.voices.lead_ins, set_replies)

    def reply(self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn], tries: int = TRIES) -> Turn:
        """The last turn, answered. A first turn that heard nothing gets the opening question.

        The model has `tries` at the question. With none it is not consulted at all.
        """
        try:
            return self._reply(breadcrumb, turns, self._phraser if tries else None, tries)
        except EngineFailure as failure:
            return replace(self._reply(breadcrumb, turns, None, 0), fallback=str(failure))

    def read_ahead(self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn]) -> None:
        """Has the model read the walk so far, so that the next reply costs only the words that are still to come."""
        if self._phraser:
            with suppress(EngineFailure):  # the reply will meet it again, and record it
                self._phraser.read(self._read(breadcrumb, turns, self._phraser, _SENTENCES_FOR_A_REPLY))

    def stand_in(self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn]) -> Asked:
        """A prepared question to follow the walk so far, whatever else is said first."""
        conversation = self._read(breadcrumb, turns, None, 0)
        question = self._prepared(conversation, take_stock(conversation, self.english))
        return Asked(self._voiced(question.text, breadcrumb, conversation), question.move)

    def brief(self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn], read_again: bool = False) -> Brief:
        """With `read_again`, this mind's model judges each sentence afresh and does not trust the duck's."""

        def written_by(phraser: Phraser | None) -> Brief:
            unread = [replace(turn, acts=()) for turn in turns] if phraser and read_again else turns
            conversation = self._read(breadcrumb, unread, phraser, _SENTENCES_FOR_A_BRIEF)
            return write_brief(conversation, self.english, self._wording, phraser.shorten if phraser else None)

        try:
            return written_by(self._phraser)
        except EngineFailure:
            return written_by(None)

    def _read(
        self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn], phraser: Phraser | None, closely: int
    ) -> Conversation:
        """A talk that began at the desk comes first."""
        whole = [*(breadcrumb.earlier if breadcrumb else ()), *turns]
        return self.reader.read(read_clues(breadcrumb), whole, phraser.act_odds if phraser else None, closely)

    def _reply(self, breadcrumb: Breadcrumb | None, turns: Sequence[Turn], phraser: Phraser | None, tries: int) -> Turn:
        heard = turns[-1].heard
        conversation = self._read(breadcrumb, [*turns[:-1], Turn(heard)], phraser, _SENTENCES_FOR_A_REPLY)
        number = len(breadcrumb.earlier if breadcrumb else ()) + len(turns) - 1
        acts = tuple(line.act for line in conversation.answer if line.turn == number)
        voiced = partial(self._voiced, breadcrumb=breadcrumb, conversation=conversation)
        is_opening = not conversation.lines or (len(turns) == 1 and not heard)
        if not is_opening and (response := respond_without_move(conversation, set(acts), self.english)):
            return Turn(heard, voiced(self.prepared.response(conversation, response)), response, acts=acts)
        known = take_stock(conversation, self.english)
        if not (conversation.lines or conversation.clues.headline or conversation.clues.touched):
            # A model would make something up.
            return Turn(heard, voiced(self._prepared(conversation, known).text), Response.INVITE)
        attempts = self._phrase(conversation, known, phraser, tries, least_odds(turns[:-1])) if phraser else _NONE
        question = attempts.question or self._prepared(conversation, known)
        text = voiced(question.text, patience=known.patience if Act.BEG in acts else None)
        return Turn(heard, text, question.move, attempts.source, acts, attempts.blocked)

    def _voiced(
        self, question: str, breadcrumb: Breadcrumb | None, conversation: Conversation, patience: int | None = None
    ) -> str:
        seance = (breadcrumb and breadcrumb.seance) or self._seance
        return self.voices.voiced(question, seance, len(conversation.asked), patience)

    def _prepared(self, conversation: Conversation, known: Knowledge) -> Asked:
        return self.prepared.question(conversation, known, safe_plan(conversation, known, self.english))

    def _phrase(
        self, conversation: Conversation, known: Knowledge, phraser: Phraser, tries: int, floor: float
    ) -> _Attempts:
        fit = phraser.move_odds(conversation)
        chosen = plan(conversation, known, self.english, fit)
        moves = chosen.attempts(tries)
        blocked: list[str] = []
        best, best_odds = _NONE, floor
        for attempt, move in enumerate(moves):
            made = phraser.ask(conversation, move, chosen.subject, vary=move in moves[:attempt])
            faults = {text: self.guard.fault(text, conversation) for text in self.prepared.forms(made.text)}
            if not (passed := [text for text, fault in faults.items() if fault is None]):
                blocked.append(str(faults[made.text]))
            elif clings_to_breadcrumb(made.text, conversation, self.english):
                conversation = Conversation(Clues(), conversation.lines)
                continue
            for text in passed:
                odds = self._critic.odds(Candidate(text, move, fit.get(move, 1), made), conversation, known)
                if odds > best_odds:
                    best, best_odds = _Attempts(Asked(text, move), "retry" if attempt else "model", ()), odds
            if best_odds >= GOOD_ENOUGH[attempt > 0] or (passed and chosen.insists):
                break
        return _Attempts(best.question, best.source, tuple(blocked))
