"""Checks that a claim says what its quote says, and no more.

A claim must be one unbroken stretch of the quote, fillers aside. What is cut must be whole clauses before it, a
plan's "I'll", or a reason after it, and must hold nothing that bears on the rest: no hedge, negation or condition.
"""

import re

from duckwalk_mind.language.english import English, capitalized

_TOKEN = re.compile(r"\w+(?:['.+#-]+\w+)*[+#%]*|[=<>!]=?=|[=<>+*/]|-(?=\d)")
_CLAUSE_BREAK = re.compile(r"(?:[,;:—]|\b(?:so|which means|that means))\s*$", re.IGNORECASE)
_REASON = re.compile(
    r"\W*$|\W+(?:because|since|and see|to see|when i(?:'m| am| get) (?:back|in|home))\b", re.IGNORECASE
)
_EVIDENCE = re.compile(r"\s*[,;:—]\s*(?:i|we)(?:'ve)? (?:\w+ed|saw|ran|had|did|read|put)\b", re.IGNORECASE)
"""Any other tail may be the point: "…, for this year anyway", or in a plan, the very thing to do."""


def grounded(claim: str, quote: str, english: English, is_plan: bool) -> str | None:
    """The stretch of the quote that the claim picks out, as a sentence. None if the claim is not a safe one."""
    text = english.bare(quote)
    tokens = list(_TOKEN.finditer(text))
    have = [token[0].lower() for token in tokens]
    wanted = [token.lower() for token in _TOKEN.findall(english.bare(claim))]
    start = next((index for index in range(len(have)) if have[index : index + len(wanted)] == wanted), None)
    if start is None or not english.content(claim):
        return None
    first, last = tokens[start].start(), tokens[start + len(wanted) - 1].end()
    before, kept, after = text[:first], text[first:last], text[last:]
    cut = f"{before} {after}"
    if english.hedge.search(cut) or english.negation.search(cut) or english.qualifier.search(cut):
        return None
    if before and not (is_plan and _ends_with_intent(before, english)) and not _CLAUSE_BREAK.search(before):
        return None
    if not (_REASON.match(after) or (_EVIDENCE.match(after) and not is_plan)):
        return None
    if 2 * len(english.content(kept)) < len(english.content(text)) - 1:
        return None
    return _as_sentence(kept, asks=text.endswith("?"))


def plain_claim(quote: str, english: English, is_plan: bool) -> str:
    """The walker's own sentence, less its fillers, and a plan's "I'll"."""
    text = english.bare(quote)
    while is_plan and (intent := english.intent.match(text)) and english.content(rest := text[intent.end() :]):
        text = english.bare(rest.lstrip(" ,:"))
    return _as_sentence(text.rstrip(" ,;:.!?-—"), asks=quote.endswith("?"))


def _ends_with_intent(before: str, english: English) -> bool:
    return any(not before[match.end() :].strip(" ,") for match in english.intent.finditer(before))


def _as_sentence(text: str, asks: bool) -> str:
    return capitalized(re.sub(r"\bi(?='[a-z]| (?:think|guess|thought|am)\b)", "I", text)) + ("?" if asks else ".")
