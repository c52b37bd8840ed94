"""The questions that need no model: questions.toml, filled in from the breadcrumb and the walker's words."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from duckwalk.errors import DuckWalkError
from duckwalk.settings.wording import Wording, fill, slots_of
from duckwalk_mind.asking.guard import Fault, Guard
from duckwalk_mind.asking.knowledge import Knowledge
from duckwalk_mind.asking.planner import LADDER, OTHERWISE, Plan
from duckwalk_mind.asking.subjects import clings_to_breadcrumb, echo
from duckwalk_mind.conversation import Asked, Conversation
from duckwalk_mind.language.english import English
from duckwalk_mind.vocabulary import Act, Response

SPOKEN_RESPONSES = (Response.MEND, Response.OFFER_FINISH)
_TELLING = (Act.DIFFERS, Act.OBSERVED)


class PreparedQuestions:
    def __init__(self, wording: Wording, english: English, guard: Guard) -> None:
        self._wording = wording
        self._english = english
        self._guard = guard
        try:
            pairs = (entry.split(" => ") for entry in wording.all("shorter.endings"))
            self._endings = [(re.compile(pattern), ending) for pattern, ending in pairs]
            self.forms("")  # a bad replacement is found only when it is used
        except (re.error, ValueError) as error:
            raise DuckWalkError(f"`endings` in questions.toml should be like 'from => to': {error}. Mend it.") from None

    def question(self, conversation: Conversation, known: Knowledge, plan: Plan) -> Asked:
        """The first that the guard's rules pass. Once all have been asked, the one asked longest ago."""
        repeats = []
        for question in self._candidates(conversation, known, plan):
            if (fault := self._guard.broken_rule(question.text, conversation)) is None:
                return question
            if fault == Fault.REPEAT:
                repeats.append(question)
        last_asked = {asked.text: index for index, asked in enumerate(conversation.asked)}
        anything = Asked(self._wording.all("replies.mend")[0], Response.MEND)
        return min(repeats, key=lambda question: last_asked.get(question.text, -1), default=anything)

    def forms(self, question: str) -> list[str]:
        """The model's question, and the same without its second subject if it has one."""
        shorter = (pattern.sub(ending, question) for pattern, ending in self._endings)
        return list(dict.fromkeys([question, *shorter]))[:2]

    def response(self, conversation: Conversation, response: Response) -> str:
        """The next wording in turn, or silence."""
        if response == Response.REPEAT and conversation.last_asked:
            return conversation.last_asked.text
        if response not in SPOKEN_RESPONSES:
            return ""
        texts = self._wording.all(f"replies.{response}")
        return texts[sum(asked.move == response for asked in conversation.asked) % len(texts)]

    def _candidates(self, conversation: Conversation, known: Knowledge, plan: Plan) -> Iterator[Asked]:
        clues, idea = conversation.clues, known.open_hypothesis
        english, latest = self._english, {line.act: line.text for line in conversation.answer}
        slots = {
            "subject": plan.subject,
            "idea": echo(idea.text, english, english.idea) if idea else "",
            "plan": echo(latest[Act.PLAN], english, english.intent) if Act.PLAN in latest else "",
            "fact": next((echo(latest[act], english) for act in _TELLING if act in latest), ""),
            "failing": clues.test,
            "code": next(iter(clues.functions), "") or next((PurePath(file).stem for file in clues.files), ""),
        }
        for move in dict.fromkeys([*plan.moves, *OTHERWISE[known.kind], *LADDER]):
            for template in self._wording.all(f"{'ladder' if move in LADDER else 'moves'}.{move}"):
                if all(slots.get(slot) for slot in slots_of(template)):
                    question = Asked(fill(template, slots), move)
                    if not clings_to_breadcrumb(question.text, conversation, english):
                        yield question
