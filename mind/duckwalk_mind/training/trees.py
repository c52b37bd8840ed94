"""Turns a dialogue into one training sequence, laid out as a tree.

The conversation is the trunk. Each sentence's act and each alternative question is a branch that sees the trunk
up to its fork and nothing else, so the shared words are read once and not once for each example.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from duckwalk_mind.asking.prompt import TunedPrompt, tag
from duckwalk_mind.training.corpus import Dialogue, Question, Sentence

ROOT = -1
_BARE_SHARE = 0.15
"""Of dialogues, read with no capitals or punctuation, as some recognisers and typists give them."""
_WALKER_BEGINS_SHARE = 0.15
"""Of dialogues, read as if the walker had not waited for the opening question."""
_ACT_WEIGHT = 2.0
"""An act is one token against a question's dozen, and the planner and the brief both rest on it."""
_CLAIM_WEIGHT = 0.5

Tokenize = Callable[[str], list[int]]


@dataclass
class Tree:
    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    targets: list[tuple[int, int, float]] = field(default_factory=list)
    """(node, the token that should follow it, weight)."""

    def read(self, node: int, tokens: Sequence[int]) -> int:
        """Adds tokens under a node, and returns the last."""
        for token in tokens:
            self.tokens.append(token)
            self.parents.append(node)
            node = len(self.tokens) - 1
        return node

    def learn(self, node: int, tokens: Sequence[int], weight: float = 1.0) -> int:
        """Makes each token a target. The last is not added, since a branch has nothing to predict from it."""
        for token in tokens[:-1]:
            self.targets.append((node, token, weight))
            node = self.read(node, [token])
        self.targets.append((node, tokens[-1], weight))
        return node


def grow(
    dialogue: Dialogue,
    prompt: TunedPrompt,
    tokenize: Tokenize,
    chance: random.Random | None = None,
    runner_up: float = 1.0,
) -> Tree:
    """With `chance`, the dialogue may be varied. `runner_up` is the weight of each move after a turn's first."""
    tree = Tree()
    written = unpunctuated if chance and chance.random() < _BARE_SHARE else str
    walker_begins = chance and chance.random() < _WALKER_BEGINS_SHARE
    trunk = tree.read(ROOT, tokenize(prompt.header(dialogue.error, dialogue.touched)))
    for exchange in dialogue.exchanges:
        if exchange.sentences:
            trunk = tree.read(trunk, tokenize(prompt.walker))
        for sentence in exchange.sentences:
            trunk = tree.read(trunk, tokenize(f" {written(sentence.text)}"))
            tree.learn(tree.read(trunk, tokenize(prompt.act)), tokenize(f" {tag(sentence.act)}")[:1], _ACT_WEIGHT)
            _add_claim(tree, sentence, written, prompt, tokenize)
        if exchange.questions:
            fork = tree.read(trunk, tokenize(prompt.duck))
            asked, learnt = exchange.questions[0], [question for question in exchange.questions if question.learnt]
            ends = [
                _add_question(tree, fork, question, runner_up if rank else 1.0, prompt, tokenize)
                for rank, question in enumerate(learnt)
            ]
            if exchange.sentences or not walker_begins:
                text = tokenize(f" {asked.text}")
                trunk = tree.read(
                    *((ends[0], text[-1:]) if asked.learnt else (fork, tokenize(prompt.move(asked.move)) + text))
                )
    return tree


def _add_question(
    tree: Tree, fork: int, question: Question, move_weight: float, prompt: TunedPrompt, tokenize: Tokenize
) -> int:
    move = tokenize(prompt.move(question.move))
    tree.learn(fork, move[:1], move_weight)
    return tree.learn(tree.read(fork, move), tokenize(f" {question.text}"))


def _add_claim(
    tree: Tree, sentence: Sentence, written: Callable[[str], str], prompt: TunedPrompt, tokenize: Tokenize
) -> None:
    if sentence.claim:
        asked = tree.read(ROOT, tokenize(prompt.claim(written(sentence.text), sentence.act)))
        tree.learn(asked, tokenize(f" {sentence.claim}") + tokenize("\n"), _CLAIM_WEIGHT)


def unpunctuated(text: str) -> str:
    return re.sub(r"[.,!?;]+(?=\s|$)", "", text.lower())
