"""What a failed check got and what it wanted, and the way in which the two differ."""

import ast
import math
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from duckwalk_agent.desk.hunting.facts import calls_to, operand

_MAX_CHARACTERS = 400
_GOT_FIRST = (
    r"(?i)\bgot:? (.+?)[,;]? +(?:but )?(?:want(?:ed)?|expected):? (.+)",
    r"\) = (.+?)[,;] want:? (.+)",
    r"^\s*actual: (.+?),?\n\s*expected: (.+?),?$",
    r"\bexpected (.+?) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: //.*)?$",
)
_EXPECTED_FIRST = (
    r"(?i)^\s*expected(?: length)? *: +(.+)\n\s*(?:received|actual|got|but was)(?: length)? *: +(.+)",
    r"\bexpected: ?<(.*?)> but was: ?<(.*)>",
    r"(?i)\b(?:expected|want):? (.+?)[,;]? +(?:but )?got:? (.+)",
)
# Node and jest print one value over several lines, with a sign on those that only one side has.
_DIFF = re.compile(
    r"(?:\+ actual - expected|\+ Received +\+ \d+)\n((?: *[+-] .*\n){2}(?! *[\]}+-]|.*,\n)|(?:.*\n){1,30}? *[\]}]$)",
    re.MULTILINE,
)
_EITHER = (
    r"^E +(?:AssertionError: )?assert (.+?) (?:==|is) (?!not )(.+?)(?: ± \S+)?$",
    r"^\W*AssertionError: (?:\w+ differ: )?(.+?) != (.+)",
    r"^\s*left: `?(.+?)`?,?\n\s*right: `?(.+?)`?(?:',.*)?$",
    r"^\s*(\S.*) !== (\S.*)",
)
_PYTHONIC = {"true": "True", "false": "False", "null": "None", "nil": "None", "undefined": "None", "NaN": "None"}
_WANTED = re.compile(r"\)? ?(?:===?|is|\.to(?:Be|Equal|StrictEqual)\(|\.equals\() ?(?:JSON\.stringify\()?(.+)")
_COUNT = re.compile(r"\blen\(|\.(?:length|size|len)\b|toHaveLength")
_EMPTY = re.compile(r"""^[\w.]+\((?:\[\]|\{\}|""|''|vec!\[\]|[\w<> .(]+(?:\.of|asList)\(\))""")
_OPPOSITE = {"true": "false", "false": "true", "True": "False", "False": "True"}
_UNKNOWN = object()


class Outcome(NamedTuple):
    """Each is as it was written, or empty if it is not known."""

    call: str
    got: str
    expected: str
    difference: str
    """The name of a trouble in troubles.toml."""


def outcome(failure: str, tested: str, statements: Sequence[str]) -> Outcome:
    """`statements` are the check that failed, then the assignments above it, the nearest first."""
    check = statements[0]
    call, subject = _call(failure, tested, statements)
    mention = re.search(rf"(?<!\w){re.escape(subject)}(?!\w)", check) if subject else None
    before, after = (check[: mention.start()], check[mention.end() :]) if mention else ("", "")
    got, expected = _compared(failure, check)
    if "==" in check and expected in _OPPOSITE and expected not in check:
        got = expected = ""  # they are only the truth of the comparison
    if _COUNT.search(check) and got.isdecimal() and expected.isdecimal():
        return Outcome(call, "", "", "short" if float(got) < float(expected) else "long")
    expected = expected or _wanted(before, after)
    got = got or _OPPOSITE.get(expected, "")
    is_whole = mention and not re.match(r"\[|\.(?!equals)", after)
    difference = _difference(got, expected) or "empty" * bool(_EMPTY.search(call))
    # pytest cuts a long list short, and then says how the two differ.
    is_on_the_left = "==" not in before
    if not difference and (longer := re.search(r"^E +(Left|Right) contains \w+ more item", failure, re.MULTILINE)):
        difference = "long" if (longer[1] == "Left") == is_on_the_left else "short"
    elif not difference and (item := re.search(r"^E +At index \d+ diff: (.+) != (.+)", failure, re.MULTILINE)):
        (got, expected), difference = item.groups()[:: 1 if is_on_the_left else -1], "item"
    # A check on one part of the result does not say what the call itself gave.
    return Outcome(call if is_whole else "", got, expected, difference)


def _call(failure: str, tested: str, statements: Sequence[str]) -> tuple[str, str]:
    """The call, and what stands for it in the check: itself, or the variable that it was put in."""
    # pytest and Go print it with its values, which is better than the test's own variables.
    printed = map("".join, re.findall(r"^E .*where .+? = ([^<\n]+)$|: (\w+\(.*\)) = ", failure, re.MULTILINE))
    best = [call for text in printed for call in calls_to(tested, text) if "..." not in call]
    checked = re.findall(r"\w+", statements[0])
    for at, statement in enumerate(statements if tested else ()):
        for call in calls_to(tested, statement):
            names = re.findall(r"\w+", re.split("[:=]", statement)[0]) if at else []
            return [*best, call][0], next((name for name in reversed(names) if name in checked), call)
    return "", ""


def _wanted(before: str, after: str) -> str:
    """What the check itself says that it wants, from its text on either side of the call."""
    if wanted := _WANTED.match(after):
        return operand(wanted[1]).strip()
    if (asserted := re.fullmatch(r"assert\w*[ !]?\(?(not |!)?", before)) and not after.strip(" );"):
        truth = str(not (asserted[1] or "False" in before))
        return truth.lower() if "(" in before else truth
    return ""


def _compared(failure: str, check: str) -> tuple[str, str]:
    """Got, and expected. Where a tool says only left and right, the one that the check spells out was expected."""
    text = "\n".join(line[:_MAX_CHARACTERS] for line in failure.split("\n") if line.strip())
    if diff := _DIFF.search(text):
        rows = re.findall(r"(?m)^ *([+-] )?(.*)", diff[1])
        got, expected = (" ".join(row.strip() for mark, row in rows if mark != other) for other in ("- ", "+ "))
        return _tight(got), _tight(expected)
    for patterns in (_EITHER, _EXPECTED_FIRST, _GOT_FIRST):
        for pattern in patterns:
            if match := re.search(pattern, text, re.MULTILINE):
                first, second = match[1].strip(), match[2].strip()
                is_swapped = patterns is _EITHER and _opens_with(check, first)
                return (second, first) if is_swapped or patterns is _EXPECTED_FIRST else (first, second)
    return "", ""


def _tight(value: str) -> str:
    return re.sub(r",? (?=\])|(?<=\[) |^Array ", "", value).strip()


def _difference(got: str, expected: str) -> str:
    have, want = _value(got), _value(expected)
    if have is None and want is not None:
        return "nothing"
    if isinstance(have, bool) or isinstance(want, bool):
        return "flipped"
    if _UNKNOWN in (have, want):
        return ""
    if isinstance(have, int | float) and isinstance(want, int | float):
        return _of_numbers(have, want)
    if type(have) is not type(want):
        return "other_type" if str(have).strip("[]()") == str(want).strip("[]()") else ""
    if isinstance(have, str) and "".join(have.lower().split()) == "".join(want.lower().split()):
        return "spelling"
    if isinstance(have, list | tuple | str):
        haves, wants = Counter(map(repr, have)), Counter(map(repr, want))
        return "order" if haves == wants else "short" if haves < wants else "long" if haves > wants else ""
    return ""


def _of_numbers(have: float, want: float) -> str:
    if not max(abs(have), abs(want)) < 1e30:
        return ""
    if have == -want:
        return "sign"
    if abs(have - want) == 1 and isinstance(have - want, int):
        return "off_by_one"
    if math.isclose(have, want, rel_tol=1e-3, abs_tol=0.011) or have in (round(want), math.floor(want)):
        return "rounding"
    # Per cent, milliseconds, minutes, hours and kibibytes.
    is_scaled = any(
        math.isclose(have * unit, want) or math.isclose(have, want * unit) for unit in (60, 100, 1000, 1024, 3600)
    )
    return "scale" if is_scaled else ""


def _opens_with(check: str, value: str) -> bool:
    check, value = (re.sub(r"\s|vec!", "", text).replace('"', "'") for text in (check, value))
    return bool(re.match(rf"(?:assert|[\w.!]+\(){re.escape(value)}[,=]", check))


def _value(text: str) -> Any:
    pythonic = re.sub(r"\w+", lambda word: _PYTHONIC.get(word[0], word[0]), text)
    if re.fullmatch(r"\[[\d .-]+\]", pythonic):  # Go leaves the commas out
        pythonic = re.sub(r"(?<=\d) ", ",", pythonic)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(pythonic) if "..." not in text else _UNKNOWN
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return _UNKNOWN
