"""A model that can read code: what it is shown, and what is taken from its answer, which is not trusted yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duckwalk.messages import Turn
from duckwalk.settings.wording import Wording
from duckwalk.text import one_line
from duckwalk_agent.desk.answering.excerpts import MAX_TOKENS, estimate_tokens, listing
from duckwalk_agent.desk.hunting.findings import Findings
from duckwalk_agent.desk.index import Excerpt
from duckwalk_models.engines.protocols import Chat

ANSWER_TOKENS = 100
_TALK_TOKENS = 700
"""Kept for the conversation, whose oldest turns fall out."""
_SAID_CHARACTERS = 600
_CLOSING_TOKENS = 150
"""For the request, a refusal, and the chat template's own tokens."""


@dataclass(frozen=True)
class Shown:
    """All that a question is made from."""

    findings: Findings
    excerpts: Sequence[Excerpt]
    turns: Sequence[Turn]
    """The last has no reply yet."""


def room_for_code(wording: Wording, findings: Findings) -> int:
    without = prompt(wording, Shown(findings, [], [Turn("")]), "")
    return MAX_TOKENS - _TALK_TOKENS - _CLOSING_TOKENS - tokens_in(without)


def tokens_in(messages: Chat) -> int:
    return sum(estimate_tokens(text) for _, text in messages)


def opening_request(wording: Wording) -> str:
    return wording.line("prompt.question") + wording.line("prompt.place")


def prompt(wording: Wording, shown: Shown, request: str) -> Chat:
    """The code comes first, so that a local model need not read it again for a second try or a later turn."""
    findings = shown.findings
    places = "\n".join(f"{place.file}:{place.line} ({place.why})" for place in findings.places)
    failure = [f"FAILURE\n{findings.failure.excerpt}"] * bool(findings.failure.excerpt)
    # Nothing in the data may pass for the line that ends it.
    data = re.sub(r"={4,}", "===", "\n".join([*map(listing, shown.excerpts), *failure, f"LEADS\n{places}"]))
    *earlier, last = shown.turns
    talk = [wording.line("prompt.said", said=last.heard[:_SAID_CHARACTERS])] if last.heard else []
    for turn in reversed(earlier):
        exchange = wording.line("prompt.earlier", said=turn.heard[:_SAID_CHARACTERS], asked=turn.reply)
        if estimate_tokens("".join([exchange, *talk])) > _TALK_TOKENS:
            break
        talk.insert(0, exchange)
    whole = "".join([wording.line("prompt.data", data=data), *talk, request])
    return [("system", wording.line("prompt.system")), ("user", whole)]


def said_aloud(text: str) -> str:
    """Without the thinking that some models do first, or a label before the answer."""
    return re.sub(r"(?i)^\W*(?:question|(?:likely )?cause)\W*?:[*\s]*", "", text.rpartition("</think>")[2].strip())


def question_in(text: str) -> str:
    """A model may wrap it in pleasantries, which need not sink it."""
    line = one_line(next((line for line in text.split("\n") if "?" in line), text)).strip('"*')
    sentences = re.split(r"(?<=[.!:]) (?=[A-Z])|(?<=\?)[\"*]* ", line)
    return next((sentence for sentence in sentences if sentence.endswith("?")), line)
