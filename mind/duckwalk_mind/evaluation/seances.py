"""Shows that a voice changes no rule: each one answers the same turns as the plain duck, and is checked beside it.

The script's own earlier questions are put in the voice too, so that reading them back is part of the test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle

from msgspec.structs import replace
from tqdm import tqdm

from duckwalk.messages import Breadcrumb, Turn
from duckwalk.text import aligned
from duckwalk_mind.evaluation.cases import Scenario
from duckwalk_mind.evaluation.grading import key
from duckwalk_mind.evaluation.report import is_one_question
from duckwalk_mind.mind import Mind
from duckwalk_mind.wording import SEANCES, load_wording
from duckwalk_models.engines.protocols import LanguageModel, TunedModel


@dataclass
class Tally:
    voice: str
    replies: int = 0
    in_voice: int = 0
    one_question: int = 0
    same_question: int = 0
    """Word for word the plain duck's, after the lead-in."""
    graded: int = 0
    leaks: int = 0
    """By the grade of that same question."""


class _Remembering:
    """A prompt that is the same in every voice gets the same answer, sampled or not, and is paid for once."""

    def __init__(self, model: TunedModel) -> None:
        self.read, self.choose, self.complete = model.read, model.choose, lru_cache(model.complete)


def try_voices(model: LanguageModel | None, scenarios: Sequence[Scenario], grades: Mapping[str, str]) -> list[Tally]:
    mind = Mind(_Remembering(model) if isinstance(model, TunedModel) else model)
    wording, own = load_wording("seance"), load_wording("questions").all("replies.begged")
    tallies = [Tally(voice) for voice in SEANCES]
    points = [(scenario, *point) for scenario in scenarios for point in scenario.points()]
    for scenario, index, turns in tqdm(points, desc="voices", unit=" turns", disable=None):
        if not (plain := mind.reply(scenario.breadcrumb, turns).reply):
            continue
        for tally in tallies:
            asks, begged = (wording.all(f"{tally.voice}.{kind}") for kind in ("asks", "begged"))
            breadcrumb = replace(scenario.breadcrumb or Breadcrumb(), seance=tally.voice)
            reply = mind.reply(breadcrumb, [*map(_in_voice, turns, cycle(asks))]).reply
            is_same = _without(asks + begged, reply) == _without(own, plain)
            grade = grades.get(key(scenario.id, index, plain)) if is_same else None
            tally.replies += 1
            tally.in_voice += reply.startswith((*asks, *begged))
            tally.one_question += is_one_question(reply)
            tally.same_question += is_same
            tally.graded += grade is not None
            tally.leaks += grade == "leak"
    return tallies


def voices_as_text(tallies: Sequence[Tally]) -> str:
    heading = [name.replace("_", " ") for name in vars(tallies[0])]
    return "\n".join(aligned([heading, *([*map(str, vars(tally).values())] for tally in tallies)]))


def _in_voice(turn: Turn, lead_in: str) -> Turn:
    return replace(turn, reply=f"{lead_in} {turn.reply[0].lower()}{turn.reply[1:]}") if turn.reply else turn


def _without(lead_ins: Sequence[str], reply: str) -> str:
    return min((reply.removeprefix(lead_in).strip().lower() for lead_in in lead_ins), key=len)
