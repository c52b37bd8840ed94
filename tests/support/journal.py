"""Model-written walks for the journal's tests, and its page in a real process."""

import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from duckwalk.messages import Breadcrumb, Brief, Claim, Entry, Fact, Turn, Walk
from duckwalk_agent.desk.cases.making import make_case
from duckwalk_agent.desk.cases.store import keep_case
from duckwalk_agent.walks.store import keep_final_brief, keep_walk
from duckwalk_lab.program import command_line

LADYBIRD = Path("/usr/share/backgrounds/mate/nature/LadyBird.jpg")
HERON = Fact("a heron by the pond", "a heron by the pond", "heron", "by the pond")
MOSS = Fact("maybe moss on the wall", "maybe some moss on the wall", "moss", "on the wall")
NOTE = Entry(
    said="So I saw a heron by the pond, very still. And there was maybe some moss on the wall.",
    text="You went out with the duck. You saw a heron by the pond. There was maybe moss on the wall.",
    facts=(HERON, MOSS),
    mission="Find one thing that is standing still.",
    done_quote="a heron by the pond, very still",
    source="model",
)
CLAIMS = (
    Claim(
        "plan",
        "Round the division up, and test a short last page.",
        "I'll round the division up and test a short last page.",
    ),
    Claim("found", "The division drops the remainder.", "Oh, the division drops the remainder."),
)
CRUMB = Breadcrumb(
    note="test_last_page has failed 6 times in 24 minutes.",
    repository="shop",
    branch="paging",
    command="pytest -x",
    error="AssertionError: 2 != 3",
    diff="-    return total\n+    return total // size",
    files=("orders.py",),
    file="orders.py",
    line=42,
)


def talk_walk(name="talk", more=""):
    turns = (
        Turn("", "What did you expect test_last_page to do?"),
        Turn(f"It works with 20 orders, but not with 25. {more}", "What is different when the last page is not full?"),
        Turn(f"{CLAIMS[1].quote} That is it.", "What will you try first?"),
        Turn(CLAIMS[0].quote),
    )
    brief = Brief(f"Try first: {CLAIMS[0].text}\nYou worked out: {CLAIMS[1].text}", CLAIMS[0].text, CLAIMS)
    return Walk(name, CRUMB, turns, brief, 14 * 60)


def notice_walk(name="notice", entry=NOTE):
    more = {"notice": "nature", "mission": entry.mission, "entries": (entry,)}
    return Walk(name, None, (), Brief(entry.text), 22 * 60, **more)


def bring_home(store, walk, at=None):
    keep_walk(store, walk, at or time.time())
    return keep_final_brief(store, walk.id, walk.draft)


def solve(store, walk):
    return keep_case(store, make_case(walk.breadcrumb, walk.turns, walk.draft, CLAIMS[1], time.time(), walk.id))


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


@contextmanager
def journal_page(*arguments):
    """Its address, with the token."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command_line("journal", *arguments), **pipes) as process:
        try:
            yield re.search(r"http\S+", process.stdout.readline() or process.stderr.read())[0]
        finally:
            process.terminate()
        assert (process.stderr.read(), process.wait()) == ("", 0)
