"""Reads a command line: which job it is, and whether its exit status says anything about the work."""

import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.settings.wording import Wording

_MAX_CHARACTERS = 4000
_NOT_FOUND = (126, 127)
_STOPPED = {128 + number for number in (signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGTERM, signal.SIGTSTP)}
_INTERRUPTED = re.compile(rb"^\^C|^KeyboardInterrupt\s*$|! KeyboardInterrupt !|signal: interrupt", re.MULTILINE)
_PIECES = re.compile(r"""(?:\\.|"(?:\\.|[^"\\])*"|'[^']*'|[<>]&|&>|[^;&|\n])+|&&|\|\||\|&|[;&|\n]""", re.DOTALL)
_PIPES = ("|", "|&")
_SELECTORS = ("-k", "-t", "-run", "--filter", "--tests")
_PATH = re.compile(r"(?![-\d]*[-<>&]|[\d.]+$)[^=]*[./:].*")
_MAX_TARGETS = 20


@dataclass(frozen=True)
class Outcome:
    job: str
    status: int
    targets: tuple[str, ...] = ()


class Commands:
    def __init__(self, config_folder: Path | None = None) -> None:
        wording = Wording(Path(__file__).with_name("programs.toml"), config_folder)
        self._errands, self._one_means_no, self._runners = (
            frozenset(" ".join(wording.all(f"lists.{name}")).split()) for name in ("errands", "one_means_no", "runners")
        )
        try:
            self._launchers = re.compile(rf"(?:(?:{'|'.join(wording.all('patterns.launchers'))})(?: +|$))*")
        except re.error as error:
            raise DuckWalkError(
                f"`launchers` in programs.toml is not a regular expression: {error}. Mend it."
            ) from None

    def outcome(self, line: str, statuses: Sequence[int], output: bytes = b"", chosen: bool = False) -> Outcome | None:
        """None for an errand, a typo or Ctrl-C.

        `statuses` are those of the line's last pipeline. If the user has `chosen` it with `duckwalk run`, an errand
        counts too.
        """
        pieces = [piece.strip(" \t") for piece in _PIECES.findall(line.strip().rstrip(";")[:_MAX_CHARACTERS])]
        jobs = [(index, self._words(piece)) for index, piece in enumerate(pieces) if piece.strip(";&|\n")]
        work = [(index, words) for index, words in jobs if words and (chosen or words[0] not in self._errands)]
        if not (work and statuses) or pieces[-1] == "&" or pieces[0].startswith("#"):
            return None
        index, words = work[0]
        after = [piece for piece in pieces[work[-1][0] :] if piece in ("&&", "||", ";", "\n", "&")]
        if set(after) - {"&&"}:
            return None  # the status is that of the errand which came after
        # In `pytest | tail`, it is pytest's status that counts.
        stage = sum(piece in _PIPES for piece in pieces[work[-1][0] :])
        status = statuses[-1 - stage] if not after and stage < len(statuses) else statuses[-1]
        is_typo = status in _NOT_FOUND and not chosen and words[0] not in self._runners and "./" not in pieces[index]
        is_answer = status == 1 and words[0] in self._one_means_no and len(words) > 1
        if status in _STOPPED or is_typo or is_answer or (status and _INTERRUPTED.search(output[-2000:])):
            return None
        task = [word for word in words[1:] if not word.startswith("-") and word != "run"] or words[1:2]
        job = words[:1] + task[: words[0] in self._runners]
        return Outcome(" ".join(job), status, _targets([word for word in words if word not in job]))

    def _words(self, command: str) -> list[str]:
        launched = self._launchers.match(command)
        words = command[launched.end() if launched else 0 :].split() or [""]
        program, *rest = (word.strip("'\"()\\") for word in words)
        name = re.sub(r"(?<=^python)[\d.]+$", "", program.rpartition("/")[2])
        return [name, *rest] if name else []


def _targets(arguments: list[str]) -> tuple[str, ...]:
    """Each is the start of whatever it covers: `./...` is the start of everything."""
    named = [
        word.removesuffix("...").removeprefix("./")
        for before, word in pairwise(["", *arguments])
        if before in _SELECTORS or (_PATH.fullmatch(word) and not before.endswith(">"))
    ]
    return () if {"", "."} & set(named) or len(named) > _MAX_TARGETS else tuple(named)
