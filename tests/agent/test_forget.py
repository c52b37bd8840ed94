import time

import pytest

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Instant, Turn, Walk
from duckwalk_agent.notices import leave_at_prompt
from duckwalk_agent.walks.dating import date_of, is_forgotten, set_duck_clock
from duckwalk_agent.walks.store import keep_final_brief, keep_walk
from tests.support.desk import get_stuck, open_store
from tests.support.world import duckwalk, printed, refusal


@pytest.fixture
def store(home):
    """It stays open, as the agent's does, so closing the command's connection wipes nothing by itself."""
    with open_store(home) as opened:
        for word in ("quince", "damson", "medlar"):
            keep_walk(opened, Walk(f"id-{word[0]}", None, (Turn(f"{word} " * 2000),), Brief(word), 60), time.time())
            keep_final_brief(opened, f"id-{word[0]}", Brief(word))
        leave_at_prompt(home, "brief", "medlar")
        yield opened


def on_disk(home):
    return b"".join(path.read_bytes() for path in home.iterdir() if path.is_file())


@pytest.mark.parametrize(("name", "gone"), [("2", b"damson"), ("ID-Q", b"quince"), (" Last", b"medlar")])
def test_one_walk_leaves_no_trace_and_the_others_stay(home, store, name, gone):
    assert printed(duckwalk("forget", name, "--json")) == [{"walks": 1, "duck_told": False}]
    assert [word for word in (b"quince", b"damson", b"medlar") if word not in on_disk(home)] == [gone]
    assert (home / "prompt-brief").exists() == (gone != b"medlar")


def test_everything_takes_the_signals_and_the_waiting_breadcrumb_too(home, store, tmp_path):
    get_stuck(home, tmp_path / "mulberry")
    Mailbox(store, "laptop").post(Breadcrumb("greengage"))
    before = time.time()
    assert "3 walks" in duckwalk("forget", "--all", "--yes").stdout
    assert not any(word in on_disk(home) for word in (b"quince", b"medlar", b"mulberry", b"greengage", b"KeyError"))
    assert "no walks yet" in refusal(duckwalk("brief"))
    now = time.time()
    assert [is_forgotten(store, ended_at, now) for ended_at in (before, now)] == [True, False]
    assert not is_forgotten(store, before - 3600, now - 3600)


@pytest.mark.parametrize("command", ["brief", "journal"])
def test_every_command_knows_the_last_walk(store, command):
    assert '"id": "id-m"' in duckwalk(command, "last", "--json").stdout


@pytest.mark.parametrize(("arguments", "remedy"), [((), "--all"), (("--all",), "--yes"), (("9",), "The last is 3")])
def test_nothing_is_deleted_by_a_slip(home, store, arguments, remedy):
    assert remedy in refusal(duckwalk("forget", *arguments))
    assert store.execute("SELECT count(*) FROM walks").fetchone() == (3,)


@pytest.mark.parametrize(
    ("instant", "date"),
    [
        (Instant("a", 50), 9050),
        (Instant("b", 2), 19992),
        (Instant("b", 9e9), 30000),
        (Instant("c", 5), 30000),
        (None, 30000),
    ],
)
def test_a_walk_is_dated_by_the_boot_that_it_ended_in(store, instant, date):
    set_duck_clock(store, Instant("a", 1000), 10000)
    set_duck_clock(store, Instant("b", 10), 20000)
    assert date_of(store, instant, 30000) == date


def test_a_large_store_is_not_read_whole_by_a_command_but_is_mended_when_damage_is_met(home):
    with open_store(home) as store:
        keep_walk(store, Walk("cut", None, (), Brief("cut"), 60), time.time())
        keep_walk(store, Walk("long", None, (Turn("word " * 500_000),), Brief("whole"), 60), time.time())
        store.execute("UPDATE walks SET walk = substr(walk, 1, 20) WHERE id = 'cut'")
    assert (duckwalk("brief").stderr, list(home.glob("*.damaged-*"))) == ("", [])
    met = duckwalk("brief", "1")
    assert (met.returncode, "Run it again" in met.stderr, "Traceback" in met.stderr) == (2, True, False)
    assert printed(duckwalk("brief", "--json"))[0]["text"] == "whole"
