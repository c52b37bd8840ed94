"""Takes secrets out of text, before it is stored, sent or put in a prompt.

Our own patterns go first, since they know commands, URLs and speech. Then come the maintained rules of detect-secrets.
"""

import re
from functools import cache
from pathlib import Path

from duckwalk.known_secrets import known_secrets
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


def redact(text: str) -> str:
    shapes, assignment, flag = _patterns()
    for shape in shapes:
        text = shape.sub(_hide_shape, text)
    text = flag.sub(_hide_value, assignment.sub(_hide_value, text))
    pieces, reached = [], 0
    for start, end in sorted(known_secrets(text)):
        pieces += [text[reached:start], REDACTED] if start >= reached else []
        reached = max(reached, end)
    return "".join([*pieces, text[reached:]])


@cache
def _patterns() -> tuple[list[re.Pattern[str]], re.Pattern[str], re.Pattern[str]]:
    table = read_toml(Path(__file__).with_name("secret_patterns.toml"))
    name = rf"(?P<name>[\w.-]{{0,60}}?{table['names']['secret']})"
    sign = r"""\\?["']?(?:\[\d*)?\]?(?:: ?&?\w{1,12}(?= =))?"""  # the name's closing quote, or its type
    sign += r"""(?P<sign>[ \t]{0,40}(?::=|=>|===?|=|:(?!:))[ \t]{0,40}|(?<=["']), ?(?=["']))"""
    return (
        [re.compile(pattern) for pattern in table["shapes"].values()]
        + [
            re.compile(form.replace("NAME", table["names"]["secret"]), re.IGNORECASE)
            for form in table["named"].values()
        ],
        re.compile(rf"""(?i)(?<![\w.-]){name}{sign}(?:[bfr]?{_QUOTED}|["']?(?P<bare>[^\s"'`]+))"""),
        re.compile(
            rf"(?i)(?<![\w.-])(?:--|ENV |set (?:\S{{1,60}} )??){name}(?P<sign> )(?:{_QUOTED}|(?P<bare>[^\s=-]\S*))"
        ),
    )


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


def redact_source(text: str) -> str:
    return redact(text)
