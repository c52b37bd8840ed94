"""The duck's moves and the walker's acts. docs/dialogues.md says what each one means."""

from enum import StrEnum, auto


class Move(StrEnum):
    """The kind of question that the duck asks."""

    EXPECTED = auto()
    OBSERVED = auto()
    REPRODUCE = auto()
    CHANGED = auto()
    DIFFERS = auto()
    NARROW = auto()
    ASSUME = auto()
    TRACE = auto()
    OTHERS = auto()
    EXPERIMENT = auto()
    LEARNED = auto()
    PREDICT = auto()
    SUM_UP = auto()
    FIRST_STEP = auto()
    SIMPLER = auto()
    WHERE = auto()
    WATCH = auto()
    EXAMPLE = auto()
    OPTIONS = auto()
    TRADEOFF = auto()
    RISK = auto()
    UNWIND = auto()


class Act(StrEnum):
    """What one sentence of the walker does."""

    EXPECTED = auto()
    OBSERVED = auto()
    CONTEXT = auto()
    CHANGED = auto()
    DIFFERS = auto()
    TRIED = auto()
    GUESS = auto()
    FOUND = auto()
    RULED_OUT = auto()
    PLAN = auto()
    OPTION = auto()
    GOT_IT = auto()
    RETRACT = auto()
    STALL = auto()
    BEG = auto()
    AGAIN = auto()
    THINK = auto()
    NOTE = auto()
    MISHEARD = auto()
    ASIDE = auto()
    DONE = auto()
    CHAT = auto()


CLAIMING = frozenset({Act.GUESS, Act.FOUND, Act.RULED_OUT, Act.PLAN, Act.NOTE})
"""The acts that a brief can make a claim of."""

SUBSTANTIAL = CLAIMING | {Act.EXPECTED, Act.OBSERVED, Act.CONTEXT, Act.CHANGED, Act.DIFFERS, Act.TRIED, Act.OPTION}
"""The acts that say something about the work."""


class Response(StrEnum):
    """What the duck does when it makes no move. A turn's `move` field holds one or the other."""

    REPEAT = auto()
    MEND = auto()
    OFFER_FINISH = auto()
    WAIT = auto()
    NOTE = auto()
    FINISH = auto()
    INVITE = auto()
    """The opening, with nothing to go on. As a move it would set the model on small talk, whatever the answer."""


class Kind(StrEnum):
    """The kind of walk."""

    BUG = auto()
    DESIGN = auto()
    BREATHER = auto()


TRIES = 3
"""At a question, before a prepared one is asked instead."""
