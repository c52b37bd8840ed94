"""Guesses whether a question that the guard has passed is any good, so that a poor one gets another try.

A small model's poor questions look alike: it was unsure of a word, it joined words from different sentences, or it
asked about something said in passing. The weights are fitted to its own graded attempts.
"""

from bisect import bisect
from functools import cached_property
from itertools import pairwise

from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.classifier import Classifier
from duckwalk_mind.language.english import English, stem, stems, words
from duckwalk_mind.vocabulary import Move
from duckwalk_models.engines.protocols import Completion

GOOD_ENOUGH = 0.55
"""At these odds of being good, a question is asked at once. A higher bar costs tries and gains nothing."""
_SURPRISES = (0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.45)
_WORST_SURPRISES = (0.3, 0.6, 1.0, 1.5, 2.0)
_RECENT_LINES = 40


class Critic:
    def __init__(self, english: English) -> None:
        self._english = english

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier.load("critic")

    def odds(self, made: Completion, move: Move, conversation: Conversation) -> float:
        return self._classifier.odds(critic_features(self._english, made, move, conversation))["good"]


def critic_features(english: English, made: Completion, move: Move, conversation: Conversation) -> list[str]:
    tokens, about = words(made.text), english.content(made.text)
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
    opening = " ".join(frame[:3])
    counts = {
        "surprise": bisect(_SURPRISES, made.surprise),
        "worst": bisect(_WORST_SURPRISES, made.worst_surprise),
        "length": len(tokens) // 3,
        "fresh": min(len(about & fresh), 4),
        "stale": min(len(about & known - fresh), 3),
        "new": min(len(about - known), 3),
        "mixed": min(len(uncovered), 3),
        "joins": min(len(joins), 2),
        "asked": min(len(conversation.asked), 4),
    }
    return [
        *(f"{name} over {level}" for name, count in counts.items() for level in range(count)),
        f"move {move}",
        *(f"move {move} after {line.act}" for line in answer),
        *(f"after {line.act}" for line in answer),
        f"source {source and source.act} {source in answer}",
        f"move {move} source {source and source.act}",
        f"source is last {source in said[-1:]}",
        f"drops a negation {is_denied and not english.negation.search(made.text)}",
        f"opens {opening}",
        *(f"opens {opening} after {line.act}" for line in answer),
        f"opens {opening} source {source and source.act}",
        *(f"word {word}" for word in frame),
        *(f"pair {first} {second}" for first, second in pairwise([*frame, "?"])),
    ]
