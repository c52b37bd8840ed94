"""Reads off a function the things that a question can name. They are plain patterns, which most languages share."""

import re
from collections import Counter
from collections.abc import Iterator

from duckwalk_agent.desk.hunting.code import Function, indent

_NAME = r"(?:self\.|this\.)?[A-Za-z_$][\w$]*"
_GROWS = re.compile(
    rf"(?<![\w.])({_NAME})(?:\[[^\]]*\])? ?(?:[-+*/%|&^]=|//=|\+\+|--(?!\w)"
    r"|\.(?:append|push|push_back|push_str|add|insert|extend|put|set|pop|remove|delete)\()"
)
_ASSIGNED = re.compile(rf"(?<![\w.])({_NAME})(?:\[[^\]]*\])?(?:: ?[\w<>\[\], ]+?)? ?:?=(?![=>])")
_LOOP = re.compile(r"^\W*(?:for|while|loop|do)\b|\.(?:for_?[eE]ach|each)\b")
_CONDITION = re.compile(r"^\W*(?:else |el)?if ?(.+?)(?::|\s*\{.*|(?<=\)) *(?:return|continue|break|throw)\b.*)?$")
_FILTER = re.compile(r"(?:\S.*\bfor .+ in .+ if |\.filter\((?:\(?\w+\)? ?[=-]>|\|[^|]*\|) ?(?!\{))(.+)")
_RETURN = re.compile(r"\breturn (.+?);?$")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""")


def facts_of(function: Function) -> dict[str, str]:
    """troubles.toml says what each one is."""
    body = function.body if function.name else []
    loops = [(number, text) for number, text in body if _LOOP.search(text)]
    conditions = [match[1] for number, _ in body if (match := _CONDITION.match(_as_written(function, number)))]
    returns = [match[1] for number, _ in body if (match := _RETURN.search(_as_written(function, number)))]
    filters = [match[1] for number, _ in body if (match := _FILTER.search(_as_written(function, number)))]
    variable, is_in_loop = _variable(body, loops, returns)
    return {
        "parameter": next(_parameters(function), ""),
        "variable": variable,
        "loop": str(loops[0][0]) if is_in_loop else "",
        "condition": _unwrapped(conditions[0]) if len(conditions) == 1 else "",
        "filter": operand(filters[0], ends=",;") if len(filters) == 1 and not conditions else "",
        "formula": returns[0] if len(returns) == 1 and re.search(r"[\w)] ?[-+*/%<>=]+ ?[\w(]|\w\(", returns[0]) else "",
    }


def last_assignment(function: Function, name: str, before: int) -> int:
    """The line, or 0. A loop's heading gives its variable a value too."""
    assigns = re.compile(rf"(?<![\w.]){re.escape(name)}(?:, ?\w+)*(?:: ?[^=]+)? ?(?::?=(?![=>])|\b(?:in|of) )")
    lines = (number for number, text in reversed(function.numbered) if assigns.search(text))
    return next((number for number in lines if function.line < number < before), 0)


def calls_to(name: str, text: str) -> Iterator[str]:
    """Each whole call as it is written. A method with no arguments keeps its object, which is then all its input."""
    for match in re.finditer(rf"(?<!\w)(?:\w+\.(?=\w+\(\)))?{re.escape(name)}\(", text):
        end = match.end() + len(operand(text[match.end() :], ends=""))
        if text[end : end + 1] == ")":
            yield text[match.start() : end + 1]


def operand(text: str, ends: str = ",;#") -> str:
    """The text up to one of `ends` outside all brackets, or up to a bracket that it did not open."""
    waiting: list[str] = []
    for token in _TOKEN.finditer(text):
        if token[0] in _CLOSERS:
            waiting.append(_CLOSERS[token[0]])
        elif waiting and token[0] == waiting[-1]:
            waiting.pop()
        elif not waiting and token[0] in {*ends, *_CLOSERS.values()}:
            return text[: token.start()]
    return text


def _as_written(function: Function, line: int) -> str:
    return re.sub(r"\s{2}#.*|(?<=[;{]) *//.*", "", function.lines[line - function.line]).strip()


def _variable(body: list[tuple[int, str]], loops: list[tuple[int, str]], returns: list[str]) -> tuple[str, bool]:
    """The one that carries the work: what changes most, and is returned. And whether a loop is what changes it."""
    weights: Counter[str] = Counter()
    looped = set()
    for number, text in body:
        if (number, text) not in loops or not text.lstrip().startswith("for"):
            is_argument = text.endswith(",")  # by keyword, like one that follows a bracket
            names = [*_GROWS.findall(text) * 2, *_ASSIGNED.findall(text.partition("(")[0])[: not is_argument]]
            weights.update(names)
            looped |= set(names) if loops and _is_inside(loops[0], number, body) else set()
    returned = set(re.findall(_NAME, " ".join(returns[-1:] or [text for _, text in body[-2:]])))
    best = max(weights, key=lambda name: (name in looped, name in returned, weights[name]), default="")
    return best, best in looped


def _is_inside(loop: tuple[int, str], line: int, body: list[tuple[int, str]]) -> bool:
    start, heading = loop
    between = [text for number, text in body if start < number <= line and text.strip() != "{"]
    return line >= start and all(indent(text) > indent(heading) for text in between)


def _parameters(function: Function) -> Iterator[str]:
    """The name comes before a colon, first in Go, and otherwise last."""
    heading = function.statement(function.line).partition(function.name or "\n")[2]
    rest = heading.partition("(")[2]
    while parameter := operand(rest):
        names = re.findall(r"[A-Za-z_$]\w*", re.split(r"=|(?<!:):(?!:)", parameter)[0])
        if names and (name := names[0 if function.file.endswith(".go") else -1]) not in ("self", "cls", "void"):
            yield name
        rest = rest[len(parameter) + 1 :] if rest[len(parameter) :].startswith(",") else ""


def _unwrapped(condition: str) -> str:
    return (
        operand(condition[1:], ends="")
        if condition.startswith("(") and not re.search(r"\) (?:and|or|[&|<>=])", condition)
        else condition
    )
