"""Turns the marked notes into the noticer's training sequences."""

import random
import re
from pathlib import Path

from duckwalk.settings.wording import Wording
from duckwalk_mind.noticing.marks import Mark, marking_prompt, shown
from duckwalk_mind.training.trees import ROOT, Tokenize, Tree, unpunctuated

NOTES = Path(__file__).with_name("notes")
_PRACTICE_EVERY = 25
_PASSES = 2
"""One reads a note with its punctuation, and the other without."""
_NOTES_A_STEP = 2
_JOINED_SHARE = 0.5
"""Of steps, read as one longer note."""
_SWAPPED_SHARE = 0.15
"""Of things and places, traded for another note's, so that their position is learnt and not their words."""
_MARK_WEIGHT = 1.5
"""Most targets only copy the next word."""
_FILLER_SHARE = 0.02
_FILLERS = ("um", "uh", "er", "like", "um,", "you know")
_MARKS = frozenset(Mark)
_PHRASE = re.compile(r"(?<=([\[{]) )[^\]]*[\w'](?=\W* \])")


def read_notes() -> tuple[list[list[str]], list[list[str]]]:
    """Those to learn from, and those set aside for practice. Each is a list of words and marks."""
    lines = [line for path in sorted(NOTES.glob("*.txt")) for line in path.read_text("utf-8").splitlines()[1:]]
    spaced = [re.sub(r"[\]}](\S*)", r"\1 ]", re.sub(r"[\[{]", r"\g<0> ", line)).split() for line in lines]
    return [note for index, note in enumerate(spaced) if index % _PRACTICE_EVERY], spaced[::_PRACTICE_EVERY]


def note_trees(wording: Wording, tokenize: Tokenize, epochs: int) -> tuple[list[Tree], list[Tree]]:
    """A tree for each step, and some to check on."""
    notes, practice = read_notes()
    chance = random.Random(0)
    phrases = [phrase for note in notes for phrase in _PHRASE.finditer(" ".join(note))]
    spares = {mark: [phrase[0] for phrase in phrases if phrase[1] == mark] for mark in (Mark.THING, Mark.PLACE)}
    trees = []
    for turn in range(_PASSES * epochs):
        for parity, is_bare in enumerate((turn % 2 == 0, turn % 2 == 1)):
            half = [_varied(note, is_bare, spares, chance) for note in notes[parity::2]]
            chance.shuffle(half)
            for start in range(0, len(half), _NOTES_A_STEP):
                step = half[start : start + _NOTES_A_STEP]
                joined = [[item for note in step for item in note]]
                trees.append(_grow(joined if chance.random() < _JOINED_SHARE else step, wording, tokenize))
    chance.shuffle(trees)
    return trees, [_grow([note], wording, tokenize) for note in practice]


def _varied(note: list[str], is_bare: bool, spares: dict[Mark, list[str]], chance: random.Random) -> list[str]:
    def traded(phrase: re.Match[str]) -> str:
        is_traded = chance.random() < _SWAPPED_SHARE and Mark.SECOND_THOUGHT not in note  # that refers back to them
        return chance.choice(spares[Mark(phrase[1])]) if is_traded else phrase[0]

    varied = []
    for item in _PHRASE.sub(traded, " ".join(note)).split():
        if item not in _MARKS and chance.random() < _FILLER_SHARE:
            varied += chance.choice(_FILLERS).split()
        varied.append(item)
    return [unpunctuated(item) for item in varied] if is_bare else varied


def _grow(notes: list[list[str]], wording: Wording, tokenize: Tokenize) -> Tree:
    tree = Tree()
    for note in notes:
        node = tree.read(ROOT, tokenize(marking_prompt([item for item in note if item not in _MARKS], wording)))
        for item in note:
            tokens = tokenize(f" {item if item in _MARKS else shown(item)}")
            node = tree.read(tree.learn(node, tokens[:1], _MARK_WEIGHT if item in _MARKS else 1), tokens)
    return tree
