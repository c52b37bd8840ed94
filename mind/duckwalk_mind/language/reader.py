"""Builds the conversation from a walk's turns, working out what each sentence does.

Set phrases are matched outright. Otherwise a small classifier and the tuned model each give odds, and their
product decides; the classifier alone does when there is no tuned model.
"""

from collections.abc import Callable, Sequence

from duckwalk.messages import Turn
from duckwalk_mind.conversation import Asked, Conversation, Said
from duckwalk_mind.language.classifier import Classifier
from duckwalk_mind.language.clues import Clues
from duckwalk_mind.language.english import English, capitalized, tidy
from duckwalk_mind.language.features import act_features, move_features
from duckwalk_mind.vocabulary import Act, Move, Response

ActOdds = Callable[[Conversation, str], dict[Act, float]]

_MODEL_SHARE = 0.6
_CAUTION = {
    Act.ASIDE: 0.5,
    Act.THINK: 0.4,
    Act.DONE: 0.4,
    Act.AGAIN: 0.4,
    Act.MISHEARD: 0.5,
    Act.NOTE: 0.6,
    Act.PLAN: 1.5,
}
"""Ignoring someone who spoke to the duck is worse than answering an aside, and losing a plan is worst of all."""
_MOVES: dict[str, Move | Response] = {str(member): member for member in [*Move, *Response]}
_ACTS = {str(act): act for act in Act}


class Reader:
    def __init__(self, english: English, lead_ins: Sequence[str], set_replies: dict[str, Response]) -> None:
        self._english = english
        self._lead_ins = lead_ins
        self._set_replies = set_replies
        self._acts = Classifier.load("acts")
        self._moves = Classifier.load("moves")

    def read(self, clues: Clues, turns: Sequence[Turn], model: ActOdds | None = None, closely: int = 0) -> Conversation:
        """A turn keeps the acts that it has. The model reads the last `closely` of the other sentences."""
        conversation = Conversation(clues)
        split = [self._english.sentences(turn.heard) for turn in turns]
        left = sum(map(len, split))
        for number, (turn, sentences) in enumerate(zip(turns, split, strict=True)):
            stored = turn.acts if len(turn.acts) == len(sentences) else ("",) * len(sentences)
            answering = conversation.last_asked
            for index, (sentence, name) in enumerate(zip(sentences, stored, strict=True)):
                act = _ACTS.get(name) or self._english.command(sentence)
                if act is None:
                    features = act_features(self._english, sentence, answering.move if answering else "", index == 0)
                    odds = model(conversation, sentence) if model and left <= closely else {}
                    act = _likeliest(self._acts.odds(features), odds)
                conversation.lines.append(Said(sentence, act, number))
                left -= 1
            if (question := self._question(turn)).text and question.move != Response.REPEAT:
                conversation.lines.append(question)
        return conversation

    def _question(self, turn: Turn) -> Asked:
        text = tidy(turn.reply)[:400]
        for lead_in in self._lead_ins:
            if text.startswith(lead_in):
                text = capitalized(text.removeprefix(lead_in).strip())
        move = _MOVES.get(turn.move) or self._set_replies.get(text) or Move(self._moves.best(move_features(text)))
        return Asked(text, move)


def _likeliest(classifier: dict[str, float], model: dict[Act, float]) -> Act:
    def score(act: Act) -> float:
        odds = classifier[act] ** (1 - _MODEL_SHARE) * model[act] ** _MODEL_SHARE if model else classifier[act]
        return float(odds * _CAUTION.get(act, 1))

    return max(Act, key=score)
