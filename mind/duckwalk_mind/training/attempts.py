"""The phraser's own attempts on the practice dialogues, which the critic learns from once they are graded."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from tqdm import tqdm

from duckwalk.messages import Turn
from duckwalk_mind.asking.critic import Candidate, critic_features
from duckwalk_mind.asking.knowledge import take_stock
from duckwalk_mind.asking.phraser import Phraser, phraser_for
from duckwalk_mind.asking.planner import plan
from duckwalk_mind.conversation import Conversation
from duckwalk_mind.evaluation.answers import Answers
from duckwalk_mind.evaluation.cases import Scenario, own_scenarios
from duckwalk_mind.evaluation.grading import key, read_grades, sheet
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_mind.vocabulary import Move
from duckwalk_mind.wording import load_wording
from duckwalk_models.engines.loading import Engines
from duckwalk_models.engines.protocols import Completion

GRADED = Path(__file__).with_name("graded")
_MOVES_TRIED = 3
_SENTENCES = 50
_EVERY = {"pi5": 2}
"""The 360M is three times as slow, and its slips are of the same kinds."""


class Attempt(Struct, frozen=True):
    turn: int
    move: Move
    fit: float
    made: Completion


class Practised(Struct, frozen=True):
    scenario: str
    acts: list[tuple[str, ...]]
    """Of each turn, as this phraser read them."""
    attempts: list[Attempt]


def collect_attempts(engines: Engines) -> None:
    """Writes the attempts, and a blind sheet of those that have no grade yet."""
    mind, phraser = Mind(None), phraser_for(engines.language(), load_wording("prompts"))
    scenarios = own_scenarios("practice")[:: _EVERY.get(engines.profile.name, 1)]
    done = [_practise(scenario, mind, phraser) for scenario in tqdm(scenarios, desc="attempts", unit=" dialogues")]
    (GRADED / f"attempts-{engines.profile.name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(done))
    answers = [
        Answers(f"{number} {text}", one.scenario, {attempt.turn: Turn("", text)})
        for one in done
        for number, attempt in enumerate(one.attempts)
        for text in mind.prepared.forms(attempt.made.text)
    ]
    if ungraded := sheet(scenarios, answers, read_grades(GRADED.glob("*.txt"))):
        (GRADED / "sheet.md").write_text(ungraded, encoding="utf-8")


def _practise(scenario: Scenario, mind: Mind, phraser: Phraser) -> Practised:
    done = Practised(scenario.id, [], [])
    for index, turn in enumerate(scenario.turns):
        conversation = _conversation(scenario, index, done.acts, mind, phraser)
        done.acts.append(tuple(line.act for line in conversation.said if line.turn == index))
        if turn.reply and (conversation.lines or scenario.breadcrumb):
            fit = phraser.move_odds(conversation)
            chosen = plan(conversation, take_stock(conversation, mind.english), mind.english, fit)
            for move in chosen.moves[:_MOVES_TRIED]:
                made = phraser.ask(conversation, move, chosen.subject, vary=False)
                if mind.guard.fault(made.text, conversation) is None:
                    rounded = Completion(made.text, round(made.surprise, 2), round(made.worst_surprise, 2))
                    done.attempts.append(Attempt(index, move, round(fit[move], 3), rounded))
    return done


def _conversation(
    scenario: Scenario, index: int, acts: Sequence[tuple[str, ...]], mind: Mind, phraser: Phraser | None = None
) -> Conversation:
    """Up to the question of that turn. The phraser reads the turns whose acts are not given."""
    turns = [*scenario.turns[:index], Turn(scenario.turns[index].heard)]
    turns[: len(acts)] = [replace(turn, acts=known) for turn, known in zip(turns, acts, strict=False)]
    return mind.reader.read(read_clues(scenario.breadcrumb), turns, phraser.act_odds if phraser else None, _SENTENCES)


def graded_attempts() -> Iterator[tuple[list[str], str]]:
    """The features of each, and `good` or `poor`."""
    mind, grades = Mind(None), read_grades(GRADED.glob("*.txt"))
    scenarios = {scenario.id: scenario for scenario in own_scenarios("practice")}
    for path in sorted(GRADED.glob("attempts-*.jsonl")):
        for one in msgspec.json.Decoder(Practised).decode_lines(path.read_bytes()):
            for attempt in one.attempts:
                conversation = _conversation(scenarios[one.scenario], attempt.turn, one.acts, mind)
                known = take_stock(conversation, mind.english)
                for text in mind.prepared.forms(attempt.made.text):
                    if verdict := grades.get(key(one.scenario, attempt.turn, text)):
                        candidate = Candidate(text, attempt.move, attempt.fit, attempt.made)
                        features = critic_features(mind.english, candidate, conversation, known)
                        yield features, "good" if verdict == "good" else "poor"
