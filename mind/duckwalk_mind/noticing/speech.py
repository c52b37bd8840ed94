"""What the rules know of a note's words: hedges, negations, corrections, and whether it is English at all."""

import re
from collections import Counter

from duckwalk.settings.wording import Wording
from duckwalk.text import printable
from duckwalk_mind.language.classifier import learnt_words
from duckwalk_mind.language.english import English, words

QUESTION_MARK = re.compile(r"[?？؟¿]")
LINK = re.compile(
    r"(?<!\w)(?:\w{2,12}://|www\.)\S*"
    r"|(?<![\w.@-])[\w.@-]*\w(?:\.| dot )(?:com|org|net|io|gov|edu|dev|app|info|ly|co|uk|de|fr)\b(?:[./]\S*\w)?",
    re.IGNORECASE,
)
_SLIP = re.compile(
    r"\b(?:an?|(the)) (?:[a-z-]+ )??[a-z-]+,? (?:(?:no,? wait|wait,? no|no|sorry|i mean|or rather),? )+"
    r"(?=(?(1)the|an?) (?!bit|little|few|lot|other)[a-z])",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;.!?]| but ")
_DENIED = re.compile(r"(?:n't|\bnot)(?: really| actually)? an? ((?:\w+ )?\w+)", re.IGNORECASE)
_SIMILE = re.compile(r"(?<!I )\b(?:like|as if|as though) (?:an? |the )?$", re.IGNORECASE)
_LEAST_FAMILIAR = 0.4
"""Of an English sentence's words, the share that are everyday ones. Names of birds and plants are not."""


def one_line(text: str) -> str:
    """Unlike `tidy` it cuts no word short, since some scripts have no spaces."""
    return " ".join(printable(text.replace("\r", "\n")).replace("’", "'").split())


def denies(text: str, thing: str) -> bool:
    """As "it wasn't a fox" does a fox."""
    return any(word in words(phrase) for phrase in _DENIED.findall(text) for word in words(thing)[-1:])


class Speech:
    def __init__(self, english: English, wording: Wording) -> None:
        def pattern(name: str, frame: str = r"(?<![\w'-])(?:%s)(?![\w'-])") -> re.Pattern[str]:
            return wording.pattern(f"patterns.{name}", frame)

        def listed(name: str) -> frozenset[str]:
            return frozenset(words(" ".join(wording.all(f"lists.{name}"))))

        def opening(name: str) -> re.Pattern[str]:
            return pattern(name, r"(?:(?:u[mh]+|erm?|and|okay|yes|yep|yeah|so|well),? )*(?:%s)(?![\w'-])")

        self.english = english
        self._foreign = listed("foreign")
        self._familiar = english.small | learnt_words("everyday-words") | listed("borrowed")
        self._doubt = pattern("doubt")
        self._hedges = (english.hedge, pattern("hedge"), self._doubt)
        self._sensing = pattern("sensing")
        self._qualifier = pattern("qualifier")
        self.past = pattern("past")
        self.unreal = re.compile(f"{pattern('unreal').pattern}|{self.past.pattern}", re.IGNORECASE)
        self.scene = pattern("scene")
        self.returns = pattern("return", r"(?:(?:u[mh]+|erm?|and|then),? )*(?:%s)(?![\w'-])").match
        self.correction = pattern("correction")
        self._contrast = pattern("contrast")
        self.opens_with_contrast = opening("contrast").match
        self.opens_with_correction = opening("correction").match
        self.opens_with_subject = opening("subject").match
        self.opens_with_pronoun = opening("pronoun").match
        self.opens_as_relative = pattern("relative").match
        self.opens_as_sequel = pattern("sequel").match
        self.dangles = pattern("dangling", r"(?<![\w'-])(?:%s)$").search
        self.is_vague = pattern("vague", r"(?<![\w'-])(?:%s)$").search
        self.claims_mission = opening("done").match
        self.seek = pattern("seek")
        self.is_chatter = pattern("chatter", r"(?:(?:%s)\W*){1,3}").fullmatch
        self.sighting = pattern("sighting")
        self.place = pattern("place")
        phrase = rf"(?:an?|the|some|two|three)(?: (?!and |but |that |of |{self.place.pattern})[\w'-]+){{1,3}}"
        ends = rf"(?=[,.!]|$| and | but | {self.place.pattern})"
        self._sighted = re.compile(
            rf"(?:^|{self.sighting.pattern} )({phrase}){ends}(?:,? ({self.place.pattern} {phrase}){ends})?",
            re.IGNORECASE,
        )

    def hedges(self, text: str) -> list[str]:
        return [found.lower() for pattern in self._hedges for found in pattern.findall(self._sensing.sub("", text))]

    def negations(self, text: str) -> list[str]:
        """ "Not sure" is only a hedge."""
        return [found.lower() for found in self.english.negation.findall(self._doubt.sub("", text))]

    def cautions(self, text: str) -> Counter[str]:
        """Every word without which the rest would say more than the walker did."""
        others = (self.unreal, self.correction, self._qualifier)
        found = [one.lower() for pattern in others for one in pattern.findall(text)]
        return Counter(self.hedges(text) + self.negations(text) + found)

    def is_elsewhere(self, text: str) -> bool:
        """It says in so many words that it is not about this walk."""
        return bool(self.scene.search(text) or self.unreal.search(text))

    def mended(self, text: str) -> str:
        """ "A crow, no, a jackdaw" is a jackdaw. Any looser correction is left as it was said."""
        return _SLIP.sub(lambda slip: slip[0] if self.hedges(slip[0]) or self.is_foreign(text) else "", text)

    def sighted(self, quote: str) -> tuple[str, str]:
        """The thing and its place, if it has the plainest form: "I saw a heron by the bridge"."""
        found = self._sighted.search(self.mended(quote))
        return (found[1], found[2] or "") if found else ("", "")

    def was_noticed(self, thing: str, quote: str) -> bool:
        """The quote does not deny it, take it back, or put it on some other day."""
        text = self.mended(one_line(quote))
        before, found, after = text.partition(one_line(thing) or "\0")
        turns = [turn.end() for turn in self.correction.finditer(text)]
        if not found or self.is_foreign(quote) or any(turn > len(before) for turn in turns) or denies(text, thing):
            return False
        if _SIMILE.search(before):
            return False
        turns += [turn.end() for turn in self._contrast.finditer(before)]
        clause = (before + found)[max(turns, default=0) :] + _CLAUSE_END.split(after)[0]
        return not (self.negations(clause) or self.unreal.search(clause))

    def familiar_share(self, text: str) -> float:
        every = [word for word in words(text) if not word.isdigit()]
        known = [word in self._familiar and word not in self._foreign for word in every]
        return sum(known) / len(known) if known else 1

    def is_foreign(self, text: str) -> bool:
        """Some of it may be another language, whose hedges and negations no rule here knows."""
        every = words(one_line(text))
        if any(word in self._foreign or not (word.isascii() or word in self._familiar) for word in every):
            return True
        return len(every) > 2 and self.familiar_share(text) < _LEAST_FAMILIAR and self.english.small.isdisjoint(every)

    def is_all_foreign(self, text: str) -> bool:
        return self.is_foreign(text) and self.familiar_share(one_line(text)) < _LEAST_FAMILIAR
