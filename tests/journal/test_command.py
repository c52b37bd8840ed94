import msgspec
import pytest
from PIL import Image

from duckwalk.messages import Amend, Entry
from duckwalk_agent.journal.history import note_moment
from duckwalk_agent.journal.search import Search
from duckwalk_agent.notices import leave_at_prompt
from duckwalk_agent.walks.final_brief import final_brief
from duckwalk_agent.walks.store import rewrite_walk
from tests.support.desk import NOON
from tests.support.journal import MOSS, NOTE, bring_home, notice_walk, on_disk
from tests.support.world import duckwalk, printed, refusal


def test_each_written_form_has_the_latest_walk_first_and_keeps_text_as_text(store):
    bring_home(store, notice_walk("odd", Entry("said", "# <b>[a](b)</b> \x1b[31mred")))
    text, markdown = (duckwalk("journal", form).stdout for form in ("--text", "--markdown"))
    assert text.index("# <b>[a](b)</b> red") < text.index("Try first") < text.index("heron") < text.index("Case 1")
    assert r"\# \<b\>\[a\](b)\</b\> red" in markdown
    assert "“Oh, the division drops the remainder.”" in markdown
    [found] = printed(duckwalk("journal", "--json", "--search", "HERONS"))
    assert [[fact["thing"] for fact in walk["entries"][0]["facts"]] for walk in found["walks"]] == [["heron", "moss"]]


def test_a_notice_walk_shows_its_entry_and_needs_no_model(store, monkeypatch, tmp_path):
    monkeypatch.setenv("DUCKWALK_MODELS", str(tmp_path))
    assert final_brief(notice_walk()) == (notice_walk().draft, "")
    shown = " ".join(duckwalk("brief", "1").stdout.split())
    assert shown.startswith(NOTE.text)
    assert shown.endswith("22 minutes, a nature walk)")


def test_a_deleted_fact_is_in_no_file_and_the_duck_is_told(home, store):
    store.execute("DELETE FROM walks WHERE number = 2")
    leave_at_prompt(home, "brief", NOTE.text)
    assert "Fact 1: maybe moss" in duckwalk("journal", "--entry", 1, "--fact", 1, "--delete").stdout
    assert b"heron" not in on_disk(home)
    [(body,)] = store.execute("SELECT body FROM outbox")
    order = msgspec.json.decode(body, type=Amend)
    assert (order.id, [entry.facts for entry in order.entries]) == ("notice", [(MOSS,)])


@pytest.mark.parametrize("what", [["1"], ["--all", "--yes"]])
def test_forgetting_takes_photos_and_waiting_corrections_too(home, store, tmp_path, what):
    Image.new("RGB", (8, 8)).save(photo := tmp_path / "photo.png")
    note_moment(store, NOON, 0.9, nudged=True)
    duckwalk("journal", 1, "--photo", photo, "--no-labels")
    duckwalk("journal", 1, "--entry", 1, "--correct", "You saw a bittern.")
    assert all(mark in on_disk(home) for mark in (b"bittern", b"jfif"))
    duckwalk("forget", *what)
    assert not any(mark in on_disk(home) for mark in (b"bittern", b"jfif"))
    assert store.execute("SELECT count(*) FROM days").fetchone() == (what == ["1"],)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--delete", "--entry N"),
        ("1 --entry 0 --delete", "journal 1 --text"),
        ("1 --entry 1 --fact 3 --delete", "has 2 facts"),
        ("1 --delete-photo 1", "no photo 1"),
        ("--port 70000", "Give another"),
    ],
)
def test_a_slip_changes_nothing(store, arguments, remedy):
    assert remedy in refusal(duckwalk("journal", *arguments.split()))
    assert not store.execute("SELECT * FROM outbox").fetchall()


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("remainder", [("case", 1), ("walk", 2)]),
        ("Pond HER", [("walk", 1)]),
        ("pond remainder", []),
        ("cafe", [("walk", 3)]),
        ("白鷺", [("walk", 3)]),
        ('"moss* (wall', [("walk", 1)]),
        ("text: NEAR( OR - ^ \x00", []),
        ("", []),
    ],
)
def test_search_finds_what_has_every_word_and_knows_no_syntax(store, query, found):
    bring_home(store, notice_walk("abroad", Entry("Au café.", "川で白鷺を見た")))
    assert [(hit.kind, hit.number) for hit in Search(store).find(query)] == found


def test_search_follows_the_store(store):
    search = Search(store)
    for bird, other in (("heron", "crane"), ("crane", "heron")):
        rewrite_walk(store, notice_walk(entry=Entry(bird, bird)))
        assert (len(search.find(bird)), len(search.find(other))) == (1, 0)
    store.execute("DELETE FROM walks")
    assert search.find("crane") == []
