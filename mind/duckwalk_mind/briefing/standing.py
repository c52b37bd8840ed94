"""Which of the walker's sentences still stand at the end of the walk. A correction replaces what it corrects.

Where it is unclear whether something was taken back, it goes: a lost claim does less harm than a dead one.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from duckwalk_mind.conversation import Asked, Conversation, Said
from duckwalk_mind.language.english import English, words
from duckwalk_mind.vocabulary import CLAIMING, SUBSTANTIAL, Act, Move

_PHRASE = r"(?:the |a |my )?(?P<%s>[\w.-]*\w(?: \w+){0,2}?)"
_WRONG, _RIGHT = _PHRASE % "wrong", _PHRASE % "right"
_SWAPS = (
    re.compile(rf"\bnot {_WRONG}[,;.] (?:sorry, )?(?:i mean[t]?,? |i said |but )?{_RIGHT}(?:[,.!]|$)", re.IGNORECASE),
    re.compile(
        rf"(?:\bi mean[t]?,?|\bi said|\bmake that|\bsorry,|\bno,|^) ?{_RIGHT},? not {_WRONG}(?:[,.!]|$)", re.IGNORECASE
    ),
)
# "… the reader, no wait, the writer": a bare phrase or number stands in for the one that the last sentence ended on.
_LAST = r"(?:(?:the|a|my) (\w+(?: \w+)?)|(\d[\d.]*\b)(?: \w+)?)\W*$"
_STAND_IN = re.compile(rf"(?:sorry, )?(?:i mean[t]?,? )?{_LAST}", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:sorry, |no, )?(?:i mean[t]?,? )?(\w+) (\d+)\W*$", re.IGNORECASE)
_CORRECTING = re.compile(r"\bi (?:meant|mean|said)\b|\bsorry\b|^(?:no|well|actually), |^not ", re.IGNORECASE)
_PAST = re.compile(r"\b(?:i|we) (?:\w+ )?(?:\w+ed|had|did|was|ran|put|saw)\b|\b(?:i|we)'(?:ve|d have)\b", re.IGNORECASE)
_DENIED = re.compile(r", not ((?:\w+ ){0,2}\w+)\W*$", re.IGNORECASE)
_NOT_IMPOSSIBLE = re.compile(r"(?i)(?:not|n't) (?:impossible|unlikely|rul\w+ (?:\w+ ){0,3}out)")
_RECENT_TURNS = 2
"""A guess that the talk has left this far behind has been dropped, though nobody said so."""
_BELIEFS = (Act.GUESS, Act.FOUND, Act.RULED_OUT)
_LOOK_BACK = 60
_SWAP_LOOK_BACK = 6


@dataclass(frozen=True)
class Statement:
    act: Act
    quote: str
    turn: int
    correction: str = ""
    """A later sentence that swapped some words of the quote."""
    swap: tuple[str, str] = ("", "")


def standing_statements(conversation: Conversation, english: English) -> list[Statement]:
    ledger = _Ledger(english)
    awaiting_plan = False
    pairs = zip_longest(conversation.lines, conversation.lines[1:])
    for line, following in pairs:
        if isinstance(line, Asked):
            awaiting_plan = line.move == Move.FIRST_STEP
        elif line.act in (Act.RETRACT, Act.MISHEARD) and isinstance(following, Said) and ledger.swap(following, True):
            next(pairs)
        elif not ledger.swap(line, line.act in (Act.RETRACT, Act.MISHEARD) or bool(_CORRECTING.search(line.text))):
            ledger.take(line, awaiting_plan)
            awaiting_plan = awaiting_plan and line.act not in SUBSTANTIAL
    last_turn = max((line.turn for line in conversation.said if line.act in SUBSTANTIAL), default=0)
    mentions = Counter(root for line in conversation.said for root in english.content(line.text))
    mentions.update(english.content(conversation.clues.text))

    def is_left_behind(one: Statement) -> bool:
        """An old plan must at least be about the trouble: "I'll die on that hill" is not."""
        if last_turn - one.turn <= _RECENT_TURNS:
            return False
        return one.act == Act.GUESS or (
            one.act == Act.PLAN and all(mentions[root] < 2 for root in english.content(one.quote))
        )

    return [one for one in ledger.settled + ledger.recent if one.act in SUBSTANTIAL and not is_left_behind(one)]


class _Ledger:
    def __init__(self, english: English) -> None:
        self.settled: list[Statement] = []
        """Too far back to be corrected, which keeps a long walk's cost linear."""
        self.recent: list[Statement] = []
        self._english = english
        self._previous: Statement | None = None
        self._goes_on_from_an_aside = False

    def take(self, line: Said, awaiting_plan: bool) -> None:
        english = self._english
        is_bare_denial = line.act == Act.RULED_OUT and not self._about(line.text)
        last = self._previous
        if last and (last.act, last.turn) == (Act.GUESS, line.turn):
            is_bare_denial |= words(line.text) in (["no"], ["nope"], ["nah"])
        takes_back = bool(english.retraction.search(line.text)) and line.act not in (Act.ASIDE, Act.BEG, Act.NOTE)
        if line.act in (Act.RETRACT, Act.MISHEARD) or is_bare_denial or takes_back:
            self._withdraw(line)
            if line.act not in (Act.PLAN, Act.FOUND, Act.GUESS):
                return
        elif last and last.turn == line.turn and self._argues_with(line, last):
            self.recent = [old for old in self.recent if old != last]
        is_resolve = line.act == Act.CHAT and english.resolve.search(line.text)
        if (line.act in SUBSTANTIAL or is_resolve) and english.bare(line.text).strip(".,!?"):
            new = self._previous = Statement(self._act(line, awaiting_plan), line.text, line.turn)
            self.recent = [*(old for old in self.recent if not self._overturns(new, old)), new]
            self.settled += self.recent[:-_LOOK_BACK]
            del self.recent[:-_LOOK_BACK]
        self._goes_on_from_an_aside = line.act == Act.ASIDE and line.text[-1] not in ".!?"

    def _argues_with(self, line: Said, last: Statement) -> bool:
        """ "But the report shows one version" after a guess, or "Staging, not production" after anything."""
        denied = _DENIED.search(line.text)
        is_denied = denied and self._about(denied[1]) & self._about(last.quote) and not _DENIED.search(last.quote)
        return bool(is_denied or (last.act in (Act.GUESS, Act.FOUND) and self._english.objection.search(line.text)))

    def swap(self, line: Said, corrects: bool) -> bool:
        """Applies "sorry, not the reader, the writer" where the reader was last named. False if it is no such line."""
        for wrong, right in self._swaps(line.text) if corrects else ():
            found = [
                old for old in self.recent[-_SWAP_LOOK_BACK:] if re.search(rf"(?i)\b{re.escape(wrong)}\b", old.quote)
            ]
            is_clause = next(iter(words(right)), "it") in self._english.small - {"before", "after", "up", "down", "one"}
            if found and not (is_clause or right.endswith("ly")):
                swapped = {
                    old: replace(old, correction=line.text, swap=(wrong, right))
                    for old in found
                    if old.turn == found[-1].turn
                }
                self.recent = [swapped.get(old, old) for old in self.recent]
                self._previous = swapped[found[-1]]
                return True
        return False

    def _swaps(self, text: str) -> Iterator[tuple[str, str]]:
        for match in filter(None, (pattern.search(text) for pattern in _SWAPS)):
            yield match["wrong"], match["right"]
        new, old = _STAND_IN.match(text), self._previous and re.search(rf"(?i)\b{_LAST}", self._previous.quote)
        if (numbered := _NUMBERED.match(text)) and self._previous:
            for was in re.findall(rf"(?i)\b{numbered[1]} \d+\b", self._previous.quote):
                yield was, f"{numbered[1]} {numbered[2]}"
        if new and old and (group := new.lastindex) == old.lastindex and group:
            yield old[group], new[group]

    def _act(self, line: Said, awaiting_plan: bool) -> Act:
        english = self._english
        if line.act == Act.PLAN and self._goes_on_from_an_aside:
            return Act.CHAT
        if line.act == Act.PLAN and english.errand.search(line.text) and len(self._about(line.text)) <= 3:
            return Act.CHAT
        refusal = english.refusal.search(line.text)
        if line.act == Act.PLAN and refusal and refusal.start() <= len(line.text) - len(english.bare(line.text)):
            return Act.PLAN if english.intent.search(line.text, refusal.end()) else Act.RULED_OUT
        is_fragment = len(tokens := words(english.bare(line.text))) < 3 or tokens[:1] == ["not"]
        if line.act in _BELIEFS and is_fragment and not awaiting_plan:
            return Act.CONTEXT
        denials = len(english.negation.findall(re.split("[,;]", english.bare(line.text))[0]))
        idea = english.idea.match(bare := english.bare(line.text))
        suspects = idea and not english.negation.search(" ".join(bare[idea.end() :].split()[:3])) and denials
        if line.act == Act.RULED_OUT and (denials > 1 or suspects or _NOT_IMPOSSIBLE.search(line.text)):
            return Act.GUESS
        if line.act == Act.RULED_OUT and not (english.negation.search(line.text) or english.cleared.search(line.text)):
            return Act.CHAT  # it has been misread, and must not stand under "You worked out"
        if line.act == Act.GUESS and english.former.search(line.text):
            return Act.CHAT
        if line.act not in (Act.NOTE, Act.RULED_OUT) and english.resolve.search(line.text):
            return Act.PLAN
        may_be_plan = awaiting_plan and line.act in (Act.CONTEXT, Act.TRIED, Act.GUESS, Act.OPTION)
        return (
            Act.PLAN
            if may_be_plan and not (english.negation.search(line.text) or _PAST.search(line.text))
            else line.act
        )

    def _about(self, text: str) -> frozenset[str]:
        return self._english.content(self._english.retraction.sub(" ", self._english.bare(text)))

    def _withdraw(self, line: Said) -> None:
        about, previous = self._about(line.text), self._previous
        claims = [old for old in self.recent if old.act in CLAIMING]
        lately = [old for old in claims if old.turn >= line.turn - 1]
        if re.search(r"(?i)\b(?:that|the|my) note\b", line.text):
            gone = [old for old in claims if old.act == Act.NOTE][-1:]
        elif named := [old for old in claims if about & self._about(old.quote)]:
            gone = [max(reversed(named), key=lambda old: len(about & self._about(old.quote)))]
        elif previous is None or previous not in self.recent:
            gone = []
        elif line.act == Act.MISHEARD:
            gone = [old for old in self.recent if old.turn == previous.turn]
        else:
            # It is the last claim that is taken back, even if its reasons came after it.
            gone = [previous, *(old for old in lately[-1:] if old.turn == previous.turn or old.act == Act.GUESS)]
            # Said in so many words of its own, it may be about any belief of the last minute.
            gone += [old for old in lately if old.act in _BELIEFS and not self._english.command(line.text)]
        # Whatever was taken back, no guess from before this turn is safe to keep.
        self.recent = [
            old for old in self.recent if old not in gone and not (old.act == Act.GUESS and old.turn < line.turn)
        ]

    def _overturns(self, new: Statement, old: Statement) -> bool:
        english = self._english
        ours, theirs = english.content(new.quote), english.content(old.quote)
        shared = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
        disagrees = shared > 0 and bool(english.negation.search(new.quote)) != bool(english.negation.search(old.quote))
        if old.act == Act.PLAN:
            is_done = shared >= 0.5 and new.act != Act.PLAN and english.already.search(new.quote)
            return bool(is_done or (shared > 0 and english.refusal.search(new.quote)))
        if old.act == Act.GUESS:
            # The walker may rule it out in quite other words: "bad GPS", then "it's not the signal".
            is_superseded = new.act == Act.FOUND or (new.act == Act.RULED_OUT and new.turn > old.turn)
            is_revisited = new.turn > old.turn and (disagrees or new.act != Act.PLAN)  # for it or against, who knows
            return is_superseded or (shared > 0 and (new.act in _BELIEFS or is_revisited))
        if old.act == Act.RULED_OUT and new.act in (Act.GUESS, Act.FOUND) and new.turn > old.turn:
            subject = english.content(re.split("[,;]| because ", english.bare(old.quote))[0])
            if subject and subject <= ours:
                return True  # it is a suspect again
        if old.act in _BELIEFS and new.act in _BELIEFS:
            return shared >= (0.5 if disagrees else 0.8)
        return disagrees and shared >= 0.75
