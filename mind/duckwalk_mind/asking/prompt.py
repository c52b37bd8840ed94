"""The tuned model's prompt, shared by training and by the walk.

    Walk
    Error: assert 2 == 0
    Code: cart.py, add_item
    Q expected: What should the cart hold?
    A: Nothing, it's brand new.
    Q trace:

It only ever grows at its end, so a turn costs just its own words: a Zero 2 reads about 14 tokens a second. After
a sentence, ` =` asks for its act. After `Q`, the model's odds on the next word rank the moves. The diff is never
in it, so the model cannot repeat a line of the fix.
"""

from dataclasses import dataclass

from duckwalk.settings.wording import Wording
from duckwalk_mind.vocabulary import Act, Move


def tag(label: Act | Move) -> str:
    """A label's first word. Within each enumeration these begin with different tokens."""
    return label.value.partition("_")[0]


@dataclass(frozen=True)
class TunedPrompt:
    wording: Wording

    def header(self, error: str, touched: str) -> str:
        parts = [("start", True), ("error", error), ("touched", touched)]
        return "".join(self.wording.line(f"tuned.{key}", error=error, touched=touched) for key, shown in parts if shown)

    @property
    def walker(self) -> str:
        return self.wording.line("tuned.walker")

    @property
    def act(self) -> str:
        return self.wording.line("tuned.act")

    @property
    def duck(self) -> str:
        return self.wording.line("tuned.duck")

    def move(self, move: Move) -> str:
        return self.wording.line("tuned.move", move=tag(move))

    def claim(self, sentence: str, act: Act) -> str:
        return self.wording.line("tuned.claim", sentence=sentence, act=tag(act).capitalize())
