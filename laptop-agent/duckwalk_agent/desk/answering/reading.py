"""A model that can read code: what it is shown, and what is taken from its answer. None of that is trusted yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from duckwalk.messages import Turn
from duckwalk.settings.wording import Wording
from duckwalk_agent.desk.answering.excerpts import MAX_TOKENS, estimate_tokens, listing
from duckwalk_agent.desk.hunting.findings import Findings
from duckwalk_agent.desk.index import Excerpt
from duckwalk_agent.desk.screen import one_line
from duckwalk_models.engines.protocols import Chat

ANSWER_TOKENS = 160
_TALK_TOKENS = 700
"""Kept for the conversation, whose oldest turns fall out."""
_SAID_CHARACTERS = 600
_CLOSING_TOKENS = 150
"""For the form of the answer, the aim, a refusal, and the chat template's own tokens."""
_LABEL = re.compile(r"^[\W\d]*(QUESTION|PLACE|CAUSE)\W*?:[*\s]*(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    question: str
    place: str
    cause: str


def room_for_code(wording: Wording, findings: Findings) -> int:
    return MAX_TOKENS - _TALK_TOKENS - _CLOSING_TOKENS - tokens_in(prompt(wording, findings, [], [Turn("")], ""))


def tokens_in(messages: Chat) -> int:
    return sum(estimate_tokens(text) for _, text in messages)


def prompt(
    wording: Wording, findings: Findings, excerpts: Sequence[Excerpt], turns: Sequence[Turn], closing: str
) -> Chat:
    """The code comes first, so that a local model need not read it again for a second try or a later turn."""
    places = "\n".join(f"{place.file}:{place.line} ({place.why})" for place in findings.places)
    failure = [f"FAILURE\n{findings.failure.excerpt}"] * bool(findings.failure.excerpt)
    # Nothing in the data may pass for the line that ends it.
    data = re.sub(r"={4,}", "===", "\n".join([*map(listing, excerpts), *failure, f"LEADS\n{places}"]))
    *earlier, last = turns
    talk = [wording.line("prompt.said", said=last.heard[:_SAID_CHARACTERS])] if last.heard else []
    for turn in reversed(earlier):
        exchange = wording.line("prompt.earlier", said=turn.heard[:_SAID_CHARACTERS], asked=turn.reply)
        if estimate_tokens("".join([exchange, *talk])) > _TALK_TOKENS:
            break
        talk.insert(0, exchange)
    request = "".join([wording.line("prompt.data", data=data), *talk, closing])
    return [("system", wording.line("prompt.system")), ("user", request)]


def read_answer(text: str) -> Reading:
    """A model may think aloud first, leave the labels out, or wrap its question in pleasantries."""
    text = text.rpartition("</think>")[2]
    parts = {label.lower(): one_line(part) for label, part in reversed(_LABEL.findall(text))}
    asked = parts.get("question") or next((line for line in text.split("\n") if "?" in line), text)
    sentences = re.split(r"(?<=[.!?:]) (?=[A-Z])", one_line(asked).strip('"*'))
    question = next((sentence for sentence in sentences if sentence.endswith("?")), one_line(asked))
    return Reading(question, parts.get("place", ""), parts.get("cause", ""))
