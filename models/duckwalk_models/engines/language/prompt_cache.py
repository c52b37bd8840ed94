"""Works out which of the tokens that a model has read can serve for its next prompt."""

_TELLING_TOKENS = 24
"""So long a match is the same passage, and no coincidence."""
_LABEL_TOKENS = 4


def reusable_runs(read: list[int], wanted: list[int]) -> list[range]:
    """Places in `read`, in order, whose tokens make up the beginning of `wanted`.

    The first run is what both begin with. More follow if lines have fallen out of the middle of a long conversation:
    the passage after them, and before it the speaker's label if the cut fell within a turn.
    """
    shared = _matching(read, 0, wanted, 0)
    for label in range(_LABEL_TOKENS + 1):
        passage = wanted[shared + label : shared + label + _TELLING_TOKENS]
        if len(passage) < _TELLING_TOKENS:
            break
        if (start := _find(read, passage, range(shared + label, len(read)))) is None:
            continue
        before = range(start - label, shared - 1, -1)
        if (label_start := _find(read, wanted[shared : shared + label], before)) is not None:
            length = _matching(read, start, wanted, shared + label)
            return [range(shared), range(label_start, label_start + label), range(start, start + length)]
    return [range(shared)]


def _matching(read: list[int], read_from: int, wanted: list[int], wanted_from: int) -> int:
    pairs = list(zip(read[read_from:], wanted[wanted_from:], strict=False))
    return next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))


def _find(tokens: list[int], passage: list[int], places: range) -> int | None:
    return next((place for place in places if tokens[place : place + len(passage)] == passage), None)
