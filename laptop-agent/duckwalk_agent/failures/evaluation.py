"""How often an excerpt overlaps the lines that people labelled as a build's failure, beside `tail` and `grep`."""

import gzip
import io
import re
import zlib
from collections import Counter
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.json_lines import read_rows
from duckwalk_agent.failures.excerpt import MAX_CHARACTERS, excerpt

_MIN_SHARED = 12
"""Characters of a whole line. Anything shorter, such as a lone brace, matches by luck."""
_IGNORED = re.compile(r"\x1b?\[[0-9;]*[mK]|\d{4}-\d\d-\d\dT[\d:.]+Z|[\s<>\x00-\x1f]")


def evaluate(folder: Path) -> dict[str, Counter[str]]:
    """The patterns were written while looking at half of the projects, so the other half is reported apart."""
    halves: dict[str, Counter[str]] = {"unseen": Counter(), "tuned on": Counter()}
    try:
        for row in read_rows(folder / "labels.jsonl"):
            log = gzip.decompress((folder / row["file"]).read_bytes())
            text = log.decode(errors="replace")
            hits = "\n".join(line for line in text.split("\n") if re.search("(?i)error|fail|fatal|exception", line))
            picks = {
                "excerpt": excerpt(io.BytesIO(log)),
                "tail": text[-MAX_CHARACTERS:],
                "grep": hits[-MAX_CHARACTERS:],
            }
            half = halves["unseen" if zlib.crc32(row["project"].encode()) % 2 else "tuned on"]
            half.update({"logs": 1} | {name: int(_overlaps(pick, row["chunk"])) for name, pick in picks.items()})
    except (ValueError, LookupError, TypeError, EOFError) as error:
        raise DuckWalkError(
            f"{folder} does not hold labelled logs: {error!r}. See `duckwalk eval failure --help`."
        ) from None
    return halves


def _overlaps(picked: str, labelled: str) -> bool:
    def has_a_line_of(whole: str, other: str) -> bool:
        bare, lines = _IGNORED.sub("", whole), (_IGNORED.sub("", line) for line in other.split("\n"))
        return any(len(line) >= _MIN_SHARED and line in bare for line in lines)

    return has_a_line_of(picked, labelled) or has_a_line_of(labelled, picked)
