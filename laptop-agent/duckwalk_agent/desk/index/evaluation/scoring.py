"""Asks each question of an installed package, through the real index and through plain BM25 over whole files."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.settings.toml_files import read_toml
from duckwalk.text import decode
from duckwalk_agent.desk.index.index import open_index
from duckwalk_agent.projects.privacy import Privacy

TOP = 3
_RANKS = 20


@dataclass(frozen=True)
class Result:
    package: str
    question: str
    file: str
    rank: int | None
    """Of the right file, if it is among the first twenty."""
    plain_rank: int | None


def ask_all(questions: str, left_out: list[str]) -> Iterator[Result]:
    """What cannot be asked of the installed versions is described in `left_out`. No file is written."""
    packages = read_toml(Path(__file__).with_name(f"{questions}.toml"))["packages"]
    for name, package in packages.items():
        wanted = f"{package['distribution']} {package['version']}"
        try:
            installed = distribution(package["distribution"])
        except PackageNotFoundError:
            left_out.append(f"{wanted} is not installed")
            continue
        root = Path(str(installed.locate_file(name)))
        with open_index(root, Privacy(), write=False, afresh=True) as index:
            index.refresh()
            texts = {file: decode((root / file).read_bytes()) for file in index.files()}
            with closing(_plain_index(texts)) as plain:
                for question, file, evidence in package["questions"]:
                    if evidence not in texts.get(file, ""):
                        left_out.append(f"{name}/{file} in {installed.version} is not as it was in {wanted}")
                        continue
                    ours = [place.file for place in index.search(question, limit=_RANKS)]
                    yield Result(name, question, file, _rank(file, ours), _rank(file, _plain_search(plain, question)))


def shares(results: list[Result]) -> dict[str, dict[str, float]]:
    if not results:
        raise DuckWalkError('None of the packages that the questions are about is installed. Install ".[agent,dev]".')
    ranks = {"duckwalk": [one.rank for one in results], "plain_bm25": [one.plain_rank for one in results]}
    return {
        way: {
            name: round(sum(rank is not None and rank <= top for rank in found) / len(found), 3)
            for name, top in (("first", 1), ("top_three", TOP))
        }
        for way, found in ranks.items()
    }


def _plain_index(texts: dict[str, str]) -> sqlite3.Connection:
    plain = sqlite3.connect(":memory:")
    plain.execute("CREATE VIRTUAL TABLE files USING fts5 (path UNINDEXED, body)")
    plain.executemany("INSERT INTO files VALUES (?, ?)", texts.items())
    return plain


def _plain_search(plain: sqlite3.Connection, question: str) -> list[str]:
    query = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", question))
    return [path for (path,) in plain.execute("SELECT path FROM files(?) ORDER BY rank LIMIT ?", (query, _RANKS))]


def _rank(file: str, files: list[str]) -> int | None:
    return files.index(file) + 1 if file in files else None
