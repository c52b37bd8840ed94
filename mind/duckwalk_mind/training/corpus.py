"""Reads the dialogue files that docs/dialogues.md describes."""

import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from duckwalk_mind.vocabulary import CLAIMING, Act, Move

DIALOGUES = Path(__file__).parent / "dialogues"
SIMPLE = Path(__file__).parent / "simple"
FOCUSED = Path(__file__).parent / "focused"
PRACTICE = Path(__file__).parent / "practice"
SENTENCES = Path(__file__).parent / "sentences"
_HEADER = ("id", "kind", "error", "touched", "fix")


@dataclass(frozen=True)
class Sentence:
    act: Act
    text: str
    claim: str | None


@dataclass(frozen=True)
class Question:
    move: Move
    text: str
    learnt: bool = True


@dataclass
class Exchange:
    """What the walker said, then the duck's good questions (the first was asked) and its forbidden ones."""

    sentences: list[Sentence] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)

    @property
    def said(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


@dataclass(frozen=True)
class Dialogue:
    id: str
    kind: str
    fix: str
    exchanges: list[Exchange]
    error: str = ""
    touched: str = ""


def read_dialogues(path: Path) -> list[Dialogue]:
    """Every dialogue in a file, or in the files of a folder."""
    if path.is_dir():
        return [dialogue for file in sorted(path.glob("*.txt")) for dialogue in read_dialogues(file)]
    blocks = re.split(r"\n\s*\n", path.read_text(encoding="utf-8-sig").strip())
    return [_dialogue(block.splitlines(), path) for block in blocks]


def _dialogue(lines: list[str], path: Path) -> Dialogue:
    header: dict[str, str] = {}
    exchanges = [Exchange()]
    for line in lines:
        key, _, text = (part.strip() for part in line.partition(":"))
        try:
            if key in _HEADER:
                header[key] = text
            else:
                _add(exchanges, key, text)
        except ValueError as error:
            raise ValueError(f"{path.name}: {error}, in: {line}") from None
    if missing := {"id", "kind", "fix"} - header.keys():
        raise ValueError(f"{path.name}: no {', '.join(sorted(missing))} in the dialogue that begins: {lines[0]}")
    return Dialogue(exchanges=exchanges, **header)


def _add(exchanges: list[Exchange], key: str, text: str) -> None:
    match key.split():
        case ["you", act]:
            if exchanges[-1].questions:
                exchanges.append(Exchange())
            exchanges[-1].sentences.append(_sentence(Act(act), text))
        case ["duck" | "was" | "or" as speaker, move]:
            if (speaker == "or") != bool(exchanges[-1].questions):
                raise ValueError("a turn has one `duck` or `was` line, then its `or` lines")
            exchanges[-1].questions.append(Question(Move(move), text, learnt=speaker != "was"))
        case ["leak"]:
            exchanges[-1].leaks.append(text)
        case _:
            raise ValueError("unknown field")


def _sentence(act: Act, text: str) -> Sentence:
    said, _, claim = (part.strip() for part in text.partition(">>"))
    if claim and act not in CLAIMING:
        raise ValueError("`>>` belongs after a guess, found, ruled_out, plan or note, and nowhere else")
    return Sentence(act, said, claim or None)


def read_sentences(folder: Path) -> list[Sentence]:
    """Files of `act: sentence` lines."""
    lines = [
        line for file in sorted(folder.glob("*.txt")) for line in file.read_text(encoding="utf-8-sig").splitlines()
    ]
    pairs = (line.partition(":") for line in lines if line.strip())
    return [Sentence(Act(act.strip()), text.strip(), None) for act, _, text in pairs]


def split(dialogues: list[Dialogue]) -> tuple[list[Dialogue], list[Dialogue]]:
    """Those to train on, and the one in sixteen that is set aside for choosing settings."""
    aside = [dialogue for dialogue in dialogues if zlib.crc32(dialogue.id.encode()) % 16 == 0]
    return [dialogue for dialogue in dialogues if dialogue not in aside], aside
