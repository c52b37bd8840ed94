"""The walk so far as the mind sees it: the breadcrumb's clues, then sentences and questions in order."""

from dataclasses import dataclass, field

from duckwalk_mind.language.clues import Clues
from duckwalk_mind.vocabulary import Act, Move, Response


@dataclass(frozen=True)
class Said:
    text: str
    act: Act
    turn: int


@dataclass(frozen=True)
class Asked:
    text: str
    move: Move | Response


@dataclass
class Conversation:
    clues: Clues
    lines: list[Said | Asked] = field(default_factory=list)

    @property
    def said(self) -> list[Said]:
        return [line for line in self.lines if isinstance(line, Said)]

    @property
    def asked(self) -> list[Asked]:
        return [line for line in self.lines if isinstance(line, Asked)]

    @property
    def last_asked(self) -> Asked | None:
        return next((line for line in reversed(self.lines) if isinstance(line, Asked)), None)

    @property
    def answer(self) -> list[Said]:
        """What the walker has said since the last question."""
        start = next((index for index in range(len(self.lines), 0, -1) if isinstance(self.lines[index - 1], Asked)), 0)
        return [line for line in self.lines[start:] if isinstance(line, Said)]

    @property
    def mentioned(self) -> str:
        """Everything that a question may draw on."""
        return " ".join([self.clues.headline, self.clues.test, self.clues.touched, *(line.text for line in self.said)])
