"""The tuned model's part in a note: it reads it, then goes through it again and puts marks between the words.

    i saw [ a heron ] { by the bridge. ] + i hoped for swans. ~ okay bye. #

It only ever chooses between a mark and the walker's next word, so it cannot change, add or skip one.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from duckwalk.settings.wording import Wording
from duckwalk_mind.noticing.pieces import WORD, Piece, cut_by_rule
from duckwalk_mind.noticing.speech import Speech
from duckwalk_models.engines.protocols import TunedModel

_WINDOW_WORDS = 90
"""Read twice, with marks, they fit the 512 tokens of the smallest profile."""
_MOST_WORDS = 300
"""More than anyone says in a minute. The rest is cut by rule."""
_ASIDE_WORTH = 0.3


class Mark(StrEnum):
    THING = "["
    PLACE = "{"
    CLOSE = "]"
    NOTICED = "+"
    ASIDE = "~"
    """Missed, hoped for, remembered or felt."""
    CHATTER = "#"


_ENDS = (Mark.NOTICED, Mark.ASIDE, Mark.CHATTER)


@dataclass(frozen=True)
class Caution:
    """How sure the model must be to end a piece, and to leave one out."""

    cut: float
    chatter: float


FIRST_TRY, RETRY = Caution(cut=0.5, chatter=0.8), Caution(cut=0.9, chatter=0.97)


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
    spans: dict[str, str] = {}
    opened: tuple[str, int] | None = None
    while first < len(words):
        word = [shown(words[at][0])] if at < len(words) else []
        if opened:
            options = [*word, Mark.CLOSE] if at > opened[1] else word
        else:
            openers = [mark for mark in (Mark.THING, Mark.PLACE) if word and mark not in spans]
            options = [*word, *openers, *(_ENDS if at > first else ())]
        shares = model.choose(prompt, [f" {option}" for option in options]) if len(options) > 1 else [1.0]
        odds = dict(zip(options, shares, strict=True))
        ends = {mark: odds.pop(mark) for mark in _ENDS if mark in odds}
        is_cut = not odds or sum(ends.values()) > caution.cut
        choice = max(ends, key=ends.__getitem__) if is_cut else max(odds, key=odds.__getitem__)
        prompt += f" {choice}"
        if is_cut:
            worth = _worth(ends, Mark.THING in spans, caution)
            yield Piece(
                words[first].start(), words[at - 1].end(), worth, spans.get(Mark.THING, ""), spans.get(Mark.PLACE, "")
            )
            first, spans = at, {}
        elif choice in word:
            at += 1
        elif opened:
            spans[opened[0]] = words[0].string[words[opened[1]].start() : words[at - 1].end()].strip(",.;:!? ")
            opened = None
        else:
            opened = choice, at


def _worth(ends: Mapping[Mark, float], has_thing: bool, caution: Caution) -> float:
    noticed, aside, chatter = (ends[mark] / sum(ends.values()) for mark in _ENDS)
    return 0 if chatter > caution.chatter and not has_thing else noticed + _ASIDE_WORTH * aside
