"""The phraser's own attempts on the practice dialogues, which the critic learns from once they are graded."""

from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from tqdm import tqdm

from duckwalk.messages import Turn
from duckwalk_mind.asking.critic import critic_features
from duckwalk_mind.asking.knowledge import take_stock
from duckwalk_mind.asking.phraser import phraser_for
from duckwalk_mind.asking.planner import plan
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


class Attempt(Struct, frozen=True):
    scenario: str
    turn: int
    move: Move
    made: Completion


def collect_attempts(engines: Engines) -> None:
    """Writes the attempts, and a blind sheet of those that have no grade yet."""
    mind, phraser = Mind(None), phraser_for(engines.language(), load_wording("prompts"))
    scenarios, attempts = own_scenarios("practice"), []
    for scenario in tqdm(scenarios, desc="attempts", unit=" dialogues"):
        clues = read_clues(scenario.breadcrumb)
        for index, turns in scenario.points():
            conversation = mind.reader.read(clues, turns)
            known = take_stock(conversation, mind.english)
            for move in plan(conversation, known, mind.english, phraser.move_odds(conversation)).moves[:_MOVES_TRIED]:
                made = phraser.ask(conversation, move, vary=False)
                if mind.guard.fault(made.text, conversation) is None:
                    rounded = Completion(made.text, round(made.surprise, 2), round(made.worst_surprise, 2))
                    attempts.append(Attempt(scenario.id, index, move, rounded))
    (GRADED / f"attempts-{engines.profile.name}.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(attempts))
    answers = [Answers(str(n), one.scenario, {one.turn: Turn("", one.made.text)}) for n, one in enumerate(attempts)]
    if ungraded := sheet(scenarios, answers, read_grades(GRADED.glob("*.txt"))):
        (GRADED / "sheet.md").write_text(ungraded, encoding="utf-8")


def graded_attempts() -> Iterator[tuple[Attempt, list[str], str]]:
    """Each with its features, and `good` or `poor`."""
    mind, grades = Mind(None), read_grades(GRADED.glob("*.txt"))
    scenarios: dict[str, Scenario] = {scenario.id: scenario for scenario in own_scenarios("practice")}
    for path in sorted(GRADED.glob("attempts-*.jsonl")):
        for attempt in msgspec.json.Decoder(Attempt).decode_lines(path.read_bytes()):
            if verdict := grades.get(key(attempt.scenario, attempt.turn, attempt.made.text)):
                scenario = scenarios[attempt.scenario]
                conversation = mind.reader.read(read_clues(scenario.breadcrumb), dict(scenario.points())[attempt.turn])
                features = critic_features(mind.english, attempt.made, attempt.move, conversation)
                yield attempt, features, "good" if verdict == "good" else "poor"
