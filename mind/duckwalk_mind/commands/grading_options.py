"""What the graded evaluations share: a folder that keeps their answers, and a sheet of those with no grade."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def add_grading(parser: ArgumentParser, answers: str) -> None:
    parser.add_argument("--work", type=Path, metavar="DIR", help=f"keep {answers} here, and reuse those that are")
    parser.add_argument("--grades", action="append", type=Path, default=[], metavar="FILE", help="more grades")


@contextmanager
def work_folder(arguments: Namespace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        yield work


def hand_over(sheet: str, arguments: Namespace, answers: str) -> None:
    if path := arguments.work and arguments.work / "sheet.md":
        path.write_text(sheet, encoding="utf-8")
    if sheet:
        where = f"They are in {path}." if path else "Use --work to get a sheet of them."
        print(f"Some {answers} have no grade. {where}", file=sys.stderr)
