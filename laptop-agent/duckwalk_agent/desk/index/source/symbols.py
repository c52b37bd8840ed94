"""What a source file defines, by tree-sitter. A grammar is loaded when its first file is met."""

import math
import pkgutil
import time
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from duckwalk.settings.toml_files import read_toml

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Tree

MAX_PARSE_S = 2
"""Some grammars take quadratic time over broken code. The rest of the file is then searched as plain text."""
_UNTIMED_BYTES = 200_000
"""A parse that is timed holds up the other threads. So it is kept for long files, and for the grammars that need it."""
_PIECE_BYTES = 4096
_KINDS = ("function", "type", "value")
_NAME_FIELDS = ("name", "declarator", "left", "property", "type")
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_BARREN = frozenset(["string", "decorator", "parameters", "import_statement", "import_from_statement", "dictionary"])
"""Nothing inside these defines anything."""
_NESTING_LINES = 60
"""A function is searched for inner functions only if it is longer than this."""
_MAX_NAME = 120


class Symbol(NamedTuple):
    name: str
    owner: str
    """The definition that it is inside, if any."""
    kind: str
    line: int
    end_line: int

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def parse(file: str, text: str) -> "Tree | None":
    """None for a language that has no grammar here. Other threads run meanwhile."""
    if not (language := _language_of(file)):
        return None
    from tree_sitter import Parser

    parser, source = Parser(_grammar(language)), text.encode()
    if len(source) <= _UNTIMED_BYTES and not _languages()[language].get("can_be_slow"):
        return parser.parse(source)
    deadline = time.thread_time() + MAX_PARSE_S
    tree = parser.parse(lambda at, _: source[at : at + _PIECE_BYTES] if time.thread_time() < deadline else b"")
    deadline = math.inf  # the tree goes on asking, for the text of its nodes
    return tree


def find_symbols(file: str, tree: "Tree") -> list[Symbol]:
    """In the order of their first lines."""
    kinds, symbols = _kinds(_language_of(file)), []
    waiting = [(tree.root_node, "", False)]
    while waiting:
        node, owner, is_local = waiting.pop()
        if (kind := kinds.get(node.type)) and (name := _name(node)):
            if kind == "value" and (value := node.named_children[-1]).type in _FUNCTION_VALUES:
                kind, node = "function", value
            line, end_line = node.start_point[0] + 1, node.end_point[0] + 1
            if not (kind == "value" and is_local):
                symbols.append(Symbol(name, owner, kind, line, end_line))
            if kind != "type" and end_line - line < _NESTING_LINES:
                continue
            owner, is_local = name, kind != "type"
        elif is_local and node.start_point[0] == node.end_point[0]:
            continue
        inner = [child for child in node.named_children if child.child_count and child.type not in _BARREN]
        waiting += [(child, owner, is_local) for child in reversed(inner)]
    return symbols


def _name(node: "Node") -> str:
    """C wraps a name in declarators, C++ in scopes, and JavaScript in the object that it is assigned to."""
    if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
        return ""  # `struct point p;` defines no struct
    while node.child_count and (inner := next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)):
        node = inner
    if node.type == "reference_declarator":
        return _name(node.named_children[-1])
    name = (node.text or b"").decode(errors="replace")
    return name if len(name) <= _MAX_NAME and name.strip("#$~?!=").replace("-", "_").isidentifier() else ""


@cache
def _languages() -> dict[str, dict[str, list[str] | str]]:
    table = read_toml(Path(__file__).with_name("languages.toml"))["languages"]
    return {name: table.get(language.get("like"), {}) | language for name, language in table.items()}


@cache
def _endings() -> dict[str, str]:
    return {ending: name for name, language in _languages().items() for ending in language["endings"]}


def _language_of(file: str) -> str:
    return _endings().get(file.rpartition(".")[2].lower(), "") if "." in file else ""


@cache
def _grammar(language: str) -> "Language":
    from tree_sitter import Language

    return Language(pkgutil.resolve_name(str(_languages()[language]["grammar"]))())


@cache
def _kinds(language: str) -> dict[str, str]:
    return {node: kind for kind in _KINDS for node in _languages()[language].get(kind, ())}
