"""Which of the walker's sentences still stand at the end of the walk. A correction replaces what it corrects."""

import re
from dataclasses import dataclass, replace

from duckwalk_mind.conversation import Asked, Conversation, Said
from duckwalk_mind.language.english import English, words
from duckwalk_mind.vocabulary import CLAIMING, SUBSTANTIAL, Act, Move

_PHRASE = r"((?:the |a |my )?[\w.-]*\w(?: \w+)??)"
_SWAPS = (
    (
        re.compile(
            rf"\bnot {_PHRASE}[,;.] (?:sorry, )?(?:i mean[t]?,? |i said |but |it's )?{_PHRASE}(?:[,.!]|$)",
            re.IGNORECASE,
        ),
        1,
        2,
    ),
    (
        re.compile(
            rf"(?:\bi mean[t]?,?|\bi said|\bmake that|\bsorry,|\bno,) {_PHRASE},? not {_PHRASE}(?:[,.!]|$)",
            re.IGNORECASE,
        ),
        2,
        1,
    ),
)
_BELIEFS = (Act.GUESS, Act.FOUND, Act.RULED_OUT)
_LOOK_BACK = 60
_WITHDRAWING = frozenset(
    words("scratch scrap forget ignore cancel take wait wrong hang hold mind sorry idea theory earlier")
)


@dataclass(frozen=True)
class Statement:
    act: Act
    quote: str
    turn: int
    correction: str = ""
    """A later sentence that swapped some words of the quote."""
    swap: tuple[str, str] = ("", "")


def standing_statements(conversation: Conversation, english: English) -> list[Statement]:
    statements: list[Statement] = []
    previous: Statement | None = None
    awaiting_plan = False
    for line in conversation.lines:
        if isinstance(line, Asked):
            awaiting_plan = line.move == Move.FIRST_STEP
            continue
        if _swap_words(statements, line):
            continue
        if line.act in (Act.RETRACT, Act.MISHEARD) or (line.act == Act.RULED_OUT and not english.content(line.text)):
            _withdraw(statements, previous, line, english)
        elif line.act in SUBSTANTIAL and english.bare(line.text).strip(".,!?"):
            previous = Statement(_act(line, awaiting_plan, english), line.text, line.turn)
            awaiting_plan = False
            statements[-_LOOK_BACK:] = [
                old for old in statements[-_LOOK_BACK:] if not _overturns(previous, old, english)
            ]
            statements.append(previous)
    return statements


def _act(line: Said, awaiting_plan: bool, english: English) -> Act:
    refusal = english.refusal.search(line.text)
    if line.act == Act.PLAN and refusal and not english.intent.search(line.text, refusal.end()):
        return Act.RULED_OUT
    answers_with_plan = awaiting_plan and line.act in (Act.CONTEXT, Act.TRIED, Act.GUESS, Act.OPTION, Act.CHANGED)
    return Act.PLAN if answers_with_plan and not english.negation.search(line.text) else line.act


def _swap_words(statements: list[Statement], line: Said) -> bool:
    """ "Sorry, not the reader, the writer" changes the word where it was last said."""
    corrects = line.act in (Act.RETRACT, Act.MISHEARD) or re.search(
        r"\bi (?:meant|mean|said)\b|\bsorry\b", line.text, re.IGNORECASE
    )
    for pattern, wrong, right in _SWAPS if corrects else ():
        if match := pattern.search(line.text):
            old, new = (re.sub(r"(?i)^(?:the|a|my) ", "", match[group]) for group in (wrong, right))
            recent = range(max(0, len(statements) - 6), len(statements))
            hits = [index for index in recent if re.search(rf"(?i)\b{re.escape(old)}\b", statements[index].quote)]
            for index in hits:
                if statements[index].turn == statements[hits[-1]].turn:
                    statements[index] = replace(statements[index], correction=line.text, swap=(old, new))
            if hits:
                return True
    return False


def _withdraw(statements: list[Statement], previous: Statement | None, line: Said, english: English) -> None:
    about = english.content(" ".join(word for word in words(line.text) if word not in _WITHDRAWING))
    recent = statements[-_LOOK_BACK:]
    named = [old for old in recent if old.act in CLAIMING and about & english.content(old.quote)]
    if named:
        gone = named[-1:]
    elif previous is None:
        gone = []
    elif line.act == Act.MISHEARD:
        gone = [old for old in recent if old.turn == previous.turn]
    else:
        # What is taken back is the last claim, even if its reasons came after it. Losing one beats keeping a dead one.
        claims = [old for old in recent if old.act in CLAIMING and old.turn >= line.turn - 1]
        is_gone_already = previous not in recent
        gone = [] if is_gone_already else [previous] if previous.act in CLAIMING else claims[-1:] or [previous]
    statements[-_LOOK_BACK:] = [old for old in recent if old not in gone]


def _overturns(new: Statement, old: Statement, english: English) -> bool:
    ours, theirs = english.content(new.quote), english.content(old.quote)
    shared = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
    if old.act == Act.PLAN:
        return shared >= 0.5 and bool(english.refusal.search(new.quote))
    if old.act == Act.GUESS and new.act in _BELIEFS:
        return shared > 0
    disagrees = bool(english.negation.search(new.quote)) != bool(english.negation.search(old.quote))
    if old.act in _BELIEFS and new.act in _BELIEFS:
        return shared >= (0.5 if disagrees else 0.8)
    return disagrees and shared >= 0.75
