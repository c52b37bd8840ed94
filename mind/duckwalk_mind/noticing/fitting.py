"""Chooses what goes into an entry's seventy words, and at what length."""

from collections.abc import Sequence
from dataclasses import dataclass

from duckwalk.messages import Fact

NOTICED = 0.5
PERHAPS_NOTICED = 0.4
"""Leaving out something noticed is worse than keeping an aside, so these get room before anything grows longer."""


@dataclass(frozen=True)
class Candidate:
    fact: Fact
    forms: Sequence[str]
    """The shortest, then the thing and all that follows it, then the whole."""
    worth: float
    needs: int | None = None
    """An earlier one, without which its "it" would point at the wrong thing, or a memory would pass for today."""


def fitted(candidates: Sequence[Candidate], room: int) -> dict[int, str]:
    """Everything noticed gets its shortest form, then its longer ones; asides get the room that is left."""
    texts: dict[int, str] = {}

    def offer(index: int, text: str) -> None:
        offered, needed = {index: text}, candidates[index].needs
        while needed is not None and needed not in texts:
            offered[needed], needed = candidates[needed].forms[0], candidates[needed].needs
        is_repeat = any(text == other for at, other in texts.items() if at != index)
        if not is_repeat and len(" ".join((texts | offered).values()).split()) <= room:
            texts.update(offered)

    ranked = sorted(range(len(candidates)), key=lambda index: -round(candidates[index].worth, 1))
    for level, least_worth in ((0, PERHAPS_NOTICED), (1, NOTICED), (2, NOTICED), (2, 0)):
        for index in ranked:
            if candidates[index].worth >= least_worth:
                offer(index, candidates[index].forms[level])
    return texts
