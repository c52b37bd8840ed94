"""The demo's scratch repository: a real bug, a real test, and a key that was pasted where it should not be."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk_lab.program import command_line, environment

TEST_COMMAND = f"{Path(sys.executable).name} -m unittest"
WALKER_LINES = (
    "There are twenty five orders, with ten on each page, so I should get three pages. But I only get two.",
    "It works with twenty orders and with thirty. It only goes wrong when the last page is not full.",
    "It's not the database, because the test uses a plain list. Maybe the division is losing something.",
    "Oh, wait. I've got it.",
    "I'll round the division up, and add a test for a short last page.",
)

_WORKING = """\
def count_pages(orders, per_page):
    return len(range(0, len(orders), per_page))
"""
_BROKEN = """\
SHOP_API_KEY = "{key}"


def count_pages(orders, per_page):
    return len(orders) // per_page
"""
_TEST = """\
import unittest

from paging import count_pages


class PagingTest(unittest.TestCase):
    def test_full_pages(self):
        self.assertEqual(count_pages(list(range(20)), 10), 2)

    def test_order_history(self):
        self.assertEqual(count_pages(list(range(25)), 10), 3)
"""


class Shop:
    def __init__(self, folder: Path, fill: Callable[[], None] = lambda: None) -> None:
        """`fill` may add files before the first commit."""
        self.folder = folder
        self.key = secrets.token_hex(12)
        folder.mkdir()
        (folder / "paging.py").write_text(_WORKING)
        (folder / "test_paging.py").write_text(_TEST)
        fill()
        self._git("init", "--initial-branch=tidy-paging")
        self._git("add", ".")
        self._git(
            "-c", "user.name=DuckWalk", "-c", "user.email=", "commit", "--quiet", "--message=Page the order history"
        )
        (folder / "paging.py").write_text(_BROKEN.format(key=self.key))

    def run_tests(self, laptop_home: Path) -> subprocess.CompletedProcess[str]:
        command = command_line("run", "--", sys.executable, *TEST_COMMAND.split()[1:])
        settings = environment(laptop_home) | {"PYTHONDONTWRITEBYTECODE": "1", "NO_COLOR": "1"}
        return subprocess.run(command, cwd=self.folder, env=settings, capture_output=True, text=True, check=False)

    def _git(self, *arguments: str) -> None:
        """Without the user's own config, whose hooks and signing keys have no business here."""
        settings = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        settings |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        try:
            subprocess.run(["git", *arguments], cwd=self.folder, env=settings, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            raise DuckWalkError("The demo could not run git. Install git 2.28 or later.") from None
