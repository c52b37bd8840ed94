"""Guesses whether a question that the guard has passed is any good, so that a poor one gets another try.

A small model's poor questions look alike: it was unsure of a word, it joined words from different sentences, or it
asked about something said in passing. The weights are fitted to its own graded attempts.
"""

from bisect import bisect
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from duckwalk.messages import Turn
from duckwalk_mind.asking.knowledge import Knowledge
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.classifier import Classifier
from duckwalk_mind.language.english import English, stem, stems, words
from duckwalk_mind.vocabulary import Act, Move
from duckwalk_models.engines.protocols import Completion

GOOD_ENOUGH = (0.65, 0.5)
"""At these odds of being good, a question is asked at once: after one try, and after more, when the walker is waiting.
A higher bar costs tries and gains little."""
TOO_POOR = 0.4
"""Below this a prepared question does as well, and is never garbled. About one turn in fifteen ends there."""
_TOO_POOR_AGAIN, _LATELY = 0.1, 5
"""Within so many turns of a prepared question. A run of them sounds like a duck that has stopped listening."""
_SURPRISES = (0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.45)
_WORST_SURPRISES = (0.3, 0.6, 1.0, 1.5, 2.0)
_FITS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
_RECENT_LINES = 40


@dataclass(frozen=True)
class Candidate:
    text: str
    move: Move
    fit: float
    """The model's odds on the move."""
    made: Completion
    """What the model wrote. The text is that, or a shorter form of it."""


def least_odds(earlier: Sequence[Turn]) -> float:
    """What the model's question must beat, or a prepared one is asked."""
    lately = any(turn.heard and turn.reply and turn.move and turn.source == "prepared" for turn in earlier[-_LATELY:])
    return _TOO_POOR_AGAIN if lately else TOO_POOR


class Critic:
    def __init__(self, english: English) -> None:
        self._english = english

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier.load("critic")

    def odds(self, candidate: Candidate, conversation: Conversation, known: Knowledge) -> float:
        """It knows only the tuned models, which report their surprise. Any other is taken at its word."""
        if not candidate.made.surprise:
            return 1
        return self._classifier.odds(critic_features(self._english, candidate, conversation, known))["good"]


def critic_features(english: English, candidate: Candidate, conversation: Conversation, stock: Knowledge) -> list[str]:
    text, move, fit, made = candidate.text, candidate.move, candidate.fit, candidate.made
    form = "whole" if text == made.text else "shorter"
    tokens, about = words(text), english.content(text)
    said, answer = conversation.said[-_RECENT_LINES:], conversation.answer
    fresh, known = stems(" ".join(line.text for line in answer)), stems(conversation.mentioned)
    echoed = [line for line in said if about & english.content(line.text)]
    source = max(reversed(echoed), key=lambda line: len(about & english.content(line.text)), default=None)
    uncovered = about & known - (english.content(source.text) if source else set())
    spoken_pairs = set(pairwise(map(stem, words(conversation.mentioned))))
    joins = [pair for pair in pairwise(map(stem, tokens)) if set(pair) <= about & known and pair not in spoken_pairs]
    frame = ["X" if word not in english.small and stem(word) in known else word for word in tokens]
    frame = [word for before, word in pairwise(["", *frame]) if not before == word == "X"]
    is_denied = bool(source and english.negation.search(source.text))
    taken_back = [line for line, after in pairwise(said) if after.act == Act.RETRACT or line.act == Act.RULED_OUT]
    is_dead = source in taken_back or any(
        one.ruled_out and source and one.text == source.text for one in stock.hypotheses
    )
    opening = " ".join(frame[:3])
    counts = {
        "surprise": bisect(_SURPRISES, made.surprise),
        "worst": bisect(_WORST_SURPRISES, made.worst_surprise),
        "fit": bisect(_FITS, fit),
        "length": len(tokens) // 3,
        "fresh": min(len(about & fresh), 4),
        "stale": min(len(about & known - fresh), 3),
        "new": min(len(about - known), 3),
        "mixed": min(len(uncovered), 3),
        "joins": min(len(joins), 2),
        "sentences": min(len(answer), 3),
        "pieces": min(len(_pieces(tokens, about & known, spoken_pairs)), 4),
        "asked before": min(len(about & english.content(last.text)), 3) if (last := conversation.last_asked) else 0,
        "asked": min(len(conversation.asked), 4),
    }
    return [
        *(f"{name} over {level}" for name, count in counts.items() for level in range(count)),
        *(f"{form} {name} over {level}" for name in ("surprise", "worst") for level in range(counts[name])),
        f"move {move}",
        f"move {move} {form}",
        f"move {move} in a {stock.kind} with {'an' if conversation.clues.headline else 'no'} error",
        f"move {move} after {last and last.move}",
        f"move {move} ends on {answer[-1].act if answer else None}",
        f"dead subject {is_dead} {move == Move.OTHERS}",
        *(f"opens the walk with {pair} {bool(conversation.clues.headline)}" for pair in pairwise(frame) if not said),
        *(f"move {move} after {line.act}" for line in answer),
        *(f"after {line.act}" for line in answer),
        f"source {source and source.act} {source in answer}",
        f"move {move} source {source and source.act}",
        f"source is last {source in said[-1:]}",
        f"drops a negation {is_denied and not english.negation.search(text)}",
        f"opens {opening}",
        *(f"opens {opening} after {line.act}" for line in answer),
        f"opens {opening} source {source and source.act}",
        *(f"word {word}" for word in frame),
        *(f"pair {first} {second}" for first, second in pairwise([*frame, "?"])),
    ]


def _pieces(tokens: list[str], copied: Set[str], spoken_pairs: Set[tuple[str, str]]) -> list[str]:
    """The first word of each stretch that was copied from somewhere else."""
    roots = list(map(stem, tokens))
    return [root for before, root in pairwise(["", *roots]) if root in copied and (before, root) not in spoken_pairs]
