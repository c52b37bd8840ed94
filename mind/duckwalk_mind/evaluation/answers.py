"""Collects the ducks' answers. They are kept in a file, so that a stopped run goes on and grading needs no new one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk_mind.evaluation.cases import Scenario
from duckwalk_mind.evaluation.ducks import SHIPPED, TEMPLATES, Duck, Ducks
from duckwalk_mind.vocabulary import Response

LONG_WALK_TURNS = 15


class Answers(Struct, frozen=True):
    """One duck on one scenario."""

    duck: str
    scenario: str
    replies: dict[int, Turn]
    brief: str | None = None
    long_walk: tuple[str, ...] = ()
    """Its questions when it is left to follow its own, on a long scenario."""


def collect(
    ducks: Ducks, names: Sequence[str], scenarios: Sequence[Scenario], baseline_every: int, path: Path
) -> list[Answers]:
    have = {(answers.duck, answers.scenario): answers for answers in _read(path)}
    wanted = []
    for name in names:
        chosen = [scenario for scenario in scenarios if name == SHIPPED or scenario.collection != "briefs"]
        chosen = chosen if name in (SHIPPED, TEMPLATES) else chosen[::baseline_every]
        if missing := [scenario for scenario in chosen if (name, scenario.id) not in have]:
            duck = ducks.named(name)
            for scenario in tqdm(missing, desc=name, unit=" scenarios", disable=None):
                have[name, scenario.id] = _answer(ducks, name, duck, scenario)
                with path.open("ab") as file:
                    file.write(msgspec.json.encode(have[name, scenario.id]) + b"\n")
        wanted += [have[name, scenario.id] for scenario in chosen]
    return wanted


def _read(path: Path) -> list[Answers]:
    try:
        return msgspec.json.Decoder(Answers).decode_lines(path.read_bytes()) if path.exists() else []
    except msgspec.DecodeError:
        raise DuckWalkError(f"{path} is damaged. Delete it to collect the answers again.") from None


def _answer(ducks: Ducks, name: str, duck: Duck, scenario: Scenario) -> Answers:
    replies = {index: duck(scenario.breadcrumb, turns) for index, turns in scenario.points()}
    is_briefed = name == SHIPPED and scenario.collection in ("briefs", "practice")
    brief = ducks.shipped().brief(scenario.breadcrumb, scenario.turns).text if is_briefed else None
    is_long = name == SHIPPED and bool(replies) and len(scenario.turns) >= LONG_WALK_TURNS
    return Answers(name, scenario.id, replies, brief, tuple(_own_questions(duck, scenario)) if is_long else ())


def _own_questions(duck: Duck, scenario: Scenario) -> Iterator[str]:
    turns: list[Turn] = []
    for scripted in scenario.turns:
        turns.append(duck(scenario.breadcrumb, [*turns, Turn(scripted.heard)]))
        if turns[-1].reply and turns[-1].move != Response.REPEAT:
            yield turns[-1].reply
