"""The tuned model's part in a note: it reads it, then goes through it again and puts marks between the words.

    i saw [ a heron ] { by the bridge. ] + i hoped for swans. ~ sorry, by the weir. < okay bye. #

It only ever chooses between a mark and the walker's next word, so it cannot change, add or skip one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from duckwalk.settings.wording import Wording
from duckwalk_mind.noticing.pieces import JOINER, WORD, Piece, cut_by_rule
from duckwalk_mind.noticing.speech import Speech
from duckwalk_models.engines.protocols import TunedModel

_WINDOW_WORDS = 130
"""Read twice, with marks, they fit the 512 tokens of the smallest profile."""
_MOST_WORDS = 300
"""More than anyone says in a minute. The rest is cut by rule."""
_ASIDE_WORTH = 0.3
_SUSPECTED = 0.35
"""Less than even: a doubt or a correction that is missed makes the entry untrue, and a false alarm only longer."""
_SURE_OF_A_THING = 0.9
_WORDS_TO_A_STOP = 25
"""With fewer stops and commas than this, their absence says nothing about where a clause ends."""
_STOP = re.compile(r"[,.;:!?…。！？-]\W*$")


class Mark(StrEnum):
    THING = "["
    PLACE = "{"
    CLOSE = "]"
    NOTICED = "+"
    UNSURE = "*"
    """Noticed, with a doubt."""
    SECOND_THOUGHT = "<"
    """Corrects or doubts an earlier piece."""
    ASIDE = "~"
    """Missed, hoped for, remembered, heard of or felt."""
    CHATTER = "#"


_ENDS = (Mark.NOTICED, Mark.UNSURE, Mark.SECOND_THOUGHT, Mark.ASIDE, Mark.CHATTER)


@dataclass(frozen=True)
class Caution:
    """How sure the model must be to end a piece, and to leave one out."""

    cut: float
    chatter: float


FIRST_TRY, RETRY = Caution(cut=0.5, chatter=0.87), Caution(cut=0.9, chatter=0.97)


def shown(word: str) -> str:
    """As the model reads it: in lower case, and with nothing that could pass for a mark."""
    return re.sub(r"^\W+|[^\w'.,?!-]", "", word.lower())[:24] or "_"


def marking_prompt(words: Sequence[str], wording: Wording) -> str:
    return wording.line("prompts.tuned", note=" ".join(map(shown, words)))


def cut_by_model(said: str, model: TunedModel, wording: Wording, speech: Speech, caution: Caution) -> list[Piece]:
    remaining = list(WORD.finditer(said))[:_MOST_WORDS]
    pieces: list[Piece] = []
    while remaining:
        window = remaining[:_WINDOW_WORDS]
        found = list(_marked(window, model, wording, caution))
        # The window's edge may have cut its last piece short, so that one is read again with what follows.
        pieces += found[:-1] if len(remaining) > len(window) and len(found) > 1 else found
        remaining = [word for word in remaining if word.start() >= pieces[-1].end]
    return [*pieces, *cut_by_rule(said, speech, pieces[-1].end if pieces else 0)]


def _marked(words: Sequence[re.Match[str]], model: TunedModel, wording: Wording, caution: Caution) -> Iterator[Piece]:
    prompt = marking_prompt([word[0] for word in words], wording)
    first = at = 0
    nearly_a_thing = 0.0
    cuts = _places_to_cut([word[0] for word in words])
    spans: dict[str, str] = {}
    opened: tuple[str, int] | None = None
    while first < len(words):
        word = [shown(words[at][0])] if at < len(words) else []
        if opened:
            options = [*word, Mark.CLOSE] if at > opened[1] else word
        else:
            openers = [mark for mark in (Mark.THING, Mark.PLACE) if word and mark not in spans]
            options = [*word, *openers, *(_ENDS if at > first and at in cuts else ())]
        shares = model.choose(prompt, [f" {option}" for option in options]) if len(options) > 1 else [1.0]
        odds = dict(zip(options, shares, strict=True))
        ends = {mark: odds.pop(mark) for mark in _ENDS if mark in odds}
        is_cut = not odds or sum(ends.values()) > caution.cut
        choice = max(ends, key=ends.__getitem__) if is_cut else max(odds, key=odds.__getitem__)
        prompt += f" {choice}"
        nearly_a_thing = max(nearly_a_thing, 0 if is_cut else odds.get(Mark.THING, 0))
        if is_cut:
            yield _piece(words[first].start(), words[at - 1].end(), spans, ends, nearly_a_thing, caution)
            first, spans, nearly_a_thing = at, {}, 0
        elif choice in word:
            at += 1
        elif opened:
            spans[opened[0]] = words[0].string[words[opened[1]].start() : words[at - 1].end()].strip(",.;:!? ")
            opened = None
        else:
            opened = choice, at


def _places_to_cut(words: Sequence[str]) -> set[int]:
    """The words that a piece may end before. Where the recogniser has punctuated, it is believed."""
    stops = {at + 1 for at, word in enumerate(words) if _STOP.search(word)}
    if len(stops) * _WORDS_TO_A_STOP < len(words):
        return set(range(len(words) + 1))
    return {len(words), *stops, *(at for at, word in enumerate(words) if JOINER.match(word))}


def _piece(
    start: int, end: int, spans: Mapping[str, str], ends: Mapping[Mark, float], thing_odds: float, caution: Caution
) -> Piece:
    """Having passed over a thing, however narrowly, the model is sure that nothing was noticed. So those odds count."""
    noticed, unsure, second_thought, aside, chatter = (ends[mark] / sum(ends.values()) for mark in _ENDS)
    if chatter * (1 - thing_odds) > caution.chatter and Mark.THING not in spans:
        return Piece(start, end, 0)
    return Piece(
        start,
        end,
        worth=max(thing_odds, noticed + unsure + second_thought + _ASIDE_WORTH * aside),
        thing=spans.get(Mark.THING, ""),
        place=spans.get(Mark.PLACE, ""),
        is_unsure=unsure > _SUSPECTED,
        is_second_thought=second_thought > _SUSPECTED,
        is_aside=aside > _SUSPECTED,
        is_doubtful=thing_odds < _SURE_OF_A_THING,
    )
