"""Takes secrets out of text, before it is stored, sent or put in a prompt.

Our own patterns go first, since they know commands, URLs and speech. Then come the maintained rules of detect-secrets.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from duckwalk.redaction.known_secrets import known_secrets
from duckwalk.settings.toml_files import read_toml

REDACTED = "[redacted]"


_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:\\.|[^\n\\]){1,4096}?)(?P=quote)"""
_NOT_A_SECRET = re.compile(
    r"(?i:none|null|nil|true|false|undefined|str|string|int|bool|bytes|required|missing|invalid|expired|await|new|yes|no|include|omit|same-origin)\W*"
    r"|[A-Z]\w+<.*|\$\{?[A-Z_{].*|\{\{.*|<[\w -]+>|\*+|\[redacted\].*"
)
_CODE = re.compile(r"[A-Za-z_][\w.:]*[(\[](?:.*[)\],;])?|[a-z_]+(?:\.[A-Za-z_]+)+\W*")
_PARSER_WORD = re.compile(r"(?i)(?:expected|unknown|missing) token$")
_PLAIN_WORD = re.compile(r"[A-Za-z_]{1,19}\W*")
# These end like a secret's name, and are not one.
_HARMLESS = re.compile(r"(?i)(?:by|com|sur|tres)pass$|^(?-i:(?:OLD)?PWD)$|(?:primary|foreign|sort|cache|public)_key$")


class Rule(NamedTuple):
    name: str
    pattern: re.Pattern[str]
    hide: Callable[[re.Match[str]], str]
    has_secret_name: bool


def redact(text: str) -> str:
    for rule in rules():
        text = rule.pattern.sub(rule.hide, text)
    return hide_spans(text, known_secrets(text))


def hide_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, reached = [], 0
    for start, end in sorted(spans):
        pieces += [text[reached:start], REDACTED] if start >= reached else []
        reached = max(reached, end)
    return "".join([*pieces, text[reached:]])


@cache
def rules() -> list[Rule]:
    """Our own, in the order of trying."""
    table = read_toml(Path(__file__).with_name("secret_patterns.toml"))
    secret = table["names"]["secret"]
    name = rf"(?P<name>[\w.-]{{0,60}}?{secret})"
    sign = r"""\\?["']?(?:\[\d*)?\]?(?:: ?&?\w{1,12}(?= =))?"""  # the name's closing quote, or its type
    sign += r"""(?P<sign>[ \t]{0,40}(?::=|=>|===?|=|:(?!:))[ \t]{0,40}|(?<=["']), ?(?=["']))"""
    valued = {
        "assignment": rf"""(?i)(?<![\w.-]){name}{sign}(?:[bfr]?{_QUOTED}|["']?(?P<bare>[^\s"'`]+))""",
        "flag": rf"(?i)(?<![\w.-])(?:--|ENV |set (?:\S{{1,60}} )??){name}(?P<sign> )(?:{_QUOTED}|(?P<bare>[^\s=-]\S*))",
    }
    return [
        *(Rule(key, re.compile(shape), _hide_shape, False) for key, shape in table["shapes"].items()),
        *(
            Rule(key, re.compile(form.replace("NAME", secret), re.IGNORECASE), _hide_shape, "NAME" in form)
            for key, form in table["named"].items()
        ),
        *(Rule(key, re.compile(form), _hide_value, True) for key, form in valued.items()),
    ]


def _hide_shape(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return REDACTED
    return match[0] if _NOT_A_SECRET.fullmatch(match["secret"]) else _hidden(match, "secret")


def _hide_value(match: re.Match[str]) -> str:
    group = "quoted" if match["quoted"] else "bare"
    value = match[group]
    if _HARMLESS.search(match["name"]) or _NOT_A_SECRET.fullmatch(value):
        return match[0]
    if group == "bare" and _is_code(match["name"], match["sign"], value):
        return match[0]
    if group == "bare" and _is_prose(match):
        return match[0]
    if group == "quoted" and "token" in match["name"].lower() and len(value) < 6:
        return match[0]
    return _hidden(match, group)


def _is_prose(match: re.Match[str]) -> bool:
    """ "failed to refresh token: context deadline exceeded" is an error message."""
    before, after = match.string[max(0, match.start() - 2) : match.start()], match.string[match.end() : match.end() + 2]
    in_a_sentence = re.fullmatch(r"[a-z] ", before) and re.fullmatch(r" [a-z]", after)
    is_of_a_parser = _PARSER_WORD.search(match.string, max(0, match.start() - 12), match.end("name"))
    return bool(
        (in_a_sentence or is_of_a_parser) and match["sign"] == ": " and re.fullmatch(r"[a-z]{2,12}", match["bare"])
    )


def _is_code(name: str, sign: str, value: str) -> bool:
    """`token = lexer.next()` and `--- PASS: TestSum` must survive, or the breadcrumb says nothing."""
    is_shell = name.isupper() and sign == "="
    if (
        (_CODE.fullmatch(value) and not is_shell)
        or (name in ("PASS", "pass", "Pass") and ":" in sign)
        or value[0] in "{[("
    ):
        return True
    if name.lower().endswith("token") and not name.isupper() and len(value) < 6:
        return True
    same_name = value.strip(",;)").lower() == name.rpartition(".")[2].lower()
    is_variable = bool(_PLAIN_WORD.fullmatch(value)) and sign.strip() in ("=", ":=", "==", "===") and sign[0] == " "
    return same_name or (is_variable and name.lower().endswith(("token", "key")))


def _hidden(match: re.Match[str], group: str) -> str:
    start, end = (position - match.start() for position in match.span(group))
    return match[0][:start] + REDACTED + match[0][end:]
