"""Reads DuckWalk's own installed code for every call that can change a file or start a program."""

import ast
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

_PACKAGES = ("duckwalk", *(f"duckwalk_{name}" for name in ("models", "mind", "firmware", "appliance", "agent", "lab")))
_WRITING_FUNCTIONS = re.compile(
    r"os\.(?:remove\w*|rename\w*|replace|makedirs|link|symlink|mkfifo|mknod|\w?truncate|\w?chmod|\w?chown|utime)"
    r"|shutil\.(?!which|disk_usage|get_terminal_size|ignore_patterns|copyfileobj)\w+|tempfile\.(?!gettempdir)\w+"
    r"|sqlite3\.connect|filelock\.\w*Lock|(?:dbm|shelve)\.open|logging\..*FileHandler|fileinput\.\w+"
    r"|soundfile\.write|gguf\.GGUFWriter|urllib\.request\.urlretrieve|readline\.(?:write|append)_history_file"
    r"|duckwalk\.storage\.(?:database\.(?:open_store|only_one)|files\.write_whole)"
    r"|duckwalk_agent\.installation\.steps\.write"
)
_WRITING_METHODS = re.compile(
    r"write_(?:text|bytes)|mkdir|rmdir|unlink|rename|touch|l?chmod|(?:sym|hard)link_to|tofile|extractall"
    r"|save(?:z|z_compressed|txt|_model|_file|_pretrained)?|llama_model_quantize"
)
_OPENERS = ("open", "ZipFile", "GzipFile", "FileIO", "SoundFile", "memmap")
_WRITING_MODE = re.compile(r"'[rbt]{0,2}[wax+][bt+]{0,2}(?::\w+)?'")
_STARTERS = re.compile(
    r"subprocess\.(?:run|Popen|call|check_\w+|get\w*output)|os\.(?:system|popen|exec\w+|\w*spawn\w*|fork\w*)"
    r"|asyncio\.create_subprocess_\w+|pty\.(?:spawn|fork)|webbrowser\.open\w*"
)


class Site(NamedTuple):
    module: str
    line: int
    call: str
    kind: Literal["writes", "starts"]


def installed_sites() -> Iterator[Site]:
    for package in _PACKAGES:
        spec = find_spec(package)
        for folder in map(Path, (spec and spec.submodule_search_locations) or ()):
            for path in sorted(folder.rglob("*.py")):
                module = ".".join(path.relative_to(folder.parent).with_suffix("").parts)
                yield from sites_in(module, path.read_bytes())


def sites_in(module: str, source: bytes) -> Iterator[Site]:
    nodes = list(ast.walk(ast.parse(source)))
    imported: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            imported |= {alias.asname or alias.name: origin + alias.name for alias in node.names}
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    # A function is looked for wherever it is named, since it may be called under another name.
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute):
            name = _dotted(node, imported)
            if _STARTERS.fullmatch(name):
                yield Site(module, node.lineno, name, "starts")
            elif _writes(name, calls.get(node)):
                yield Site(module, node.lineno, name.lstrip("."), "writes")


def _dotted(node: ast.expr, imported: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value, imported)}.{node.attr}"
    return imported.get(node.id, node.id) if isinstance(node, ast.Name) else ""


def _writes(name: str, call: ast.Call | None) -> bool:
    _, dot, method = name.rpartition(".")
    written = ast.unparse(call) if call and (method in (*_OPENERS, "connect", "save")) else ""
    if re.search(r"':memory:'|os\.devnull|io\.BytesIO\(", written):
        return False
    if _WRITING_FUNCTIONS.fullmatch(name) or not call:
        return bool(_WRITING_FUNCTIONS.fullmatch(name))
    if name == "os.open":
        return bool(re.search(r"O_(?:WRONLY|RDWR|CREAT|TRUNC|APPEND)|^(?!.*O_RDONLY)", written))
    if method in _OPENERS:
        modes = [*call.args[name == "open" :], *(one.value for one in call.keywords if one.arg == "mode")]
        is_unknown = name == "open" and any(not isinstance(mode, ast.Constant) for mode in modes[:1])
        return is_unknown or any(_WRITING_MODE.fullmatch(ast.unparse(mode)) for mode in modes)
    if method == "replace":  # a path's takes one argument, a string's two, and a dataclass's takes keywords
        return len(call.args) == 1 and not call.keywords and not isinstance(call.args[0], ast.Starred)
    return bool(dot and _WRITING_METHODS.fullmatch(method))
