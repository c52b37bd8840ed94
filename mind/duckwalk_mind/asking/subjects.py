"""Finds what the walker is talking about, in words that fit into a question."""

import re
from collections import Counter

from duckwalk_mind.conversation import Conversation
from duckwalk_mind.language.classifier import learnt_words
from duckwalk_mind.language.english import English, stem, words
from duckwalk_mind.vocabulary import SUBSTANTIAL, Act

_NOUN_PHRASE = re.compile(r"\b(?:the|my|our) (?=([a-z][\w-]*)\b(?!'s)(?: ([a-z][\w-]*)\b(?!'))?)", re.IGNORECASE)
_OF_ANY_BUG = "test fail failure error assert assertion exception"
_RECENT_SENTENCES = 12
_CLAUSE_WORDS = range(3, 14)
_THEIRS = {
    "i": "you",
    "i'm": "you're",
    "i've": "you've",
    "me": "you",
    "us": "you",
    "myself": "yourself",
    "my": "your",
    "we": "you",
    "our": "your",
}


def subject_of(conversation: Conversation, english: English) -> str:
    """The thing named in the latest sentence that names one; of several, the one that has come up most."""
    recent = [line.text for line in conversation.said if line.act in SUBSTANTIAL - {Act.RULED_OUT}][-_RECENT_SENTENCES:]
    mentions = Counter(stem(word) for sentence in recent for word in words(sentence))
    for sentence in reversed(recent):
        if phrases := [phrase for pair in _NOUN_PHRASE.findall(sentence) if (phrase := _nouns(pair, english))]:
            return "the " + max(phrases, key=lambda phrase: mentions[stem(words(phrase)[-1])])
    return ""


def clings_to_breadcrumb(question: str, conversation: Conversation, english: English) -> bool:
    """The question is about the breadcrumb alone, though nothing that the walker has said is."""
    clues = conversation.clues
    spoken = english.content(" ".join(line.text for line in conversation.said if line.act in SUBSTANTIAL))
    written = english.content(f"{clues.headline} {clues.test} {clues.touched}") - english.content(_OF_ANY_BUG)
    named = english.content(question) & written
    return bool(spoken and named and not spoken & written)


def echo(sentence: str, english: English, opening: re.Pattern[str] | None = None) -> str:
    """The first clause, said back: "I think my cache is stale" gives "your cache is stale". Empty if it will not go."""
    text = english.bare(sentence)
    if opening:
        if not (match := opening.match(text)):
            return ""
        text = text[match.end() :].lstrip(" ,")
    clause = re.split(r"[,.?!;](?: |$)| because | but | and see| so ", text)[0].split()
    if len(clause) not in _CLAUSE_WORDS or {"am", "was"} & set(clause[1:2]):
        return ""
    clause[0] = clause[0].lower() if clause[0].lower() in english.small else clause[0]
    return " ".join(_THEIRS.get(word.lower(), word) for word in clause)


def _nouns(pair: tuple[str, str], english: English) -> str:
    """Of the two words after "the": both, the first, or neither. A phrase must end on a word known to be a noun."""

    def is_noun(word: str) -> bool:
        is_known = stem(word.lower()) in learnt_words("nouns") or not word.islower() or not word.isalpha()
        return bool(word) and is_known and word.lower() not in english.small | english.vague

    first, second = pair
    may_be_verb = stem(second.lower()) in english.verbs or second.endswith(("ed", "ing")) or first.endswith("s")
    if is_noun(second) and not may_be_verb and not (second.endswith("s") and is_noun(first)):
        return f"{first} {second}"
    return first if is_noun(first) else ""
