"""A walk in progress, and the message that it goes home as."""

import secrets
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import msgspec
from msgspec.structs import replace

from duckwalk.link.envelope import MAX_BODY_BYTES
from duckwalk.messages import Breadcrumb, Brief, Entry, Instant, Notice, Span, Turn, Walk

Stage = Literal["waiting", "talking", "noticing", "closing"]


@dataclass
class OpenWalk:
    stage: Stage
    breadcrumb: Breadcrumb | None
    laptop: str
    """Whose breadcrumb it began with. The walk goes home to no other."""
    turns: list[Turn] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    """A note that is not yet among them is the unanswered turn."""
    notice: Notice = ""
    mission: str = ""
    elapsed_s: float = 0
    id: str = field(default_factory=partial(secrets.token_hex, 6))

    @property
    def has_words(self) -> bool:
        return any(turn.heard for turn in self.turns)

    @property
    def last_question(self) -> str:
        return next((turn.reply for turn in reversed(self.turns) if turn.reply), "")

    @property
    def unanswered(self) -> Turn | None:
        return self.turns[-1] if self.turns and not self.turns[-1].move else None

    def finished(self, draft: Brief, ended: Instant, spans: tuple[Span, ...]) -> Walk:
        """The draft of a notice walk is its entries."""
        walk = Walk(self.id, self.breadcrumb, tuple(self.turns), draft, round(self.elapsed_s, 1), ended, spans)
        if self.notice:
            draft, entries = Brief("\n".join(entry.text for entry in self.entries)), tuple(self.entries)
            walk = replace(walk, turns=(), draft=draft, notice=self.notice, mission=self.mission, entries=entries)
        return _within_one_message(walk)


def _within_one_message(walk: Walk) -> Walk:
    """Or it would never be taken, and would hold up every later walk. The walker's words are the last to go."""
    while len(msgspec.json.encode(walk)) > MAX_BODY_BYTES:
        if walk.spans:
            walk = replace(walk, spans=())
        elif walk.breadcrumb:
            walk = replace(walk, breadcrumb=None)
        elif walk.turns:
            walk = replace(walk, turns=walk.turns[1 + len(walk.turns) // 20 :])
        elif walk.draft != Brief(""):
            walk = replace(walk, draft=Brief(""))
        else:
            walk = replace(walk, entries=walk.entries[1:])
    return walk
