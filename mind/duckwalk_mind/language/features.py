"""What the classifiers of acts, moves and leaks look at. Training and the walk both use these."""

from collections.abc import Set

from duckwalk_mind.language.classifier import grams
from duckwalk_mind.language.english import English, stem, words


def act_features(english: English, sentence: str, answering: str, is_first: bool) -> list[str]:
    """`answering` is the move of the question before it."""
    tokens = words(sentence)
    skeleton = [word if word in english.small else "_" for word in words(english.bare(sentence))]
    kinds = {"hedge": english.hedge, "negation": english.negation, "intent": english.intent, "refusal": english.refusal}
    return [
        *grams(tokens),
        *(f"stem {stem(word)}" for word in tokens),
        *(f"shape {gram}" for gram in grams(skeleton, 3)),
        *(f"has {kind}" for kind, pattern in kinds.items() if pattern.search(sentence)),
        f"answers {answering} {is_first}",
        f"length {min(len(tokens) // 3, 6)}",
        f"asks {sentence.endswith('?')}",
    ]


def move_features(question: str) -> list[str]:
    return grams(words(question))


def leak_features(english: English, question: str, known: Set[str], plain: Set[str]) -> list[str]:
    """A leak is known by what it brings in, so a word counts by where it came from and not by its topic.

    `known` holds the stems that the walker and the breadcrumb supplied, `plain` those that any good question may use.
    """
    tokens = []
    for word in words(question):
        root = stem(word)
        tokens.append(word if word in english.small else "KNOWN" if root in known else root if root in plain else "NEW")
    brought = [root for root in english.content(question) if root not in known]
    return [
        *grams(tokens, 3),
        *(f"brings {root}" for root in brought),
        *(f"new {count}" for count in range(tokens.count("NEW") + 1)),
        *(f"brought {count}" for count in range(len(brought) + 1)),
    ]
