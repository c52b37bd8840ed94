import os
import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk_agent.desk.gate import FOLDER, HISTORY, TASKS, Gate, Refused, is_allowed
from duckwalk_agent.projects.git import git_names
from duckwalk_lab.demo.shop import Shop

PARTS = {"notes": [["CREATE TABLE notes (text TEXT)"]]}


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "app.py").write_text("source")
    return Gate(tmp_path)


def notes(gate, **how):
    return closing(gate.open_store("notes.db", PARTS, **how))


@pytest.mark.parametrize(
    "name",
    ["app.py", "", ".", "../TASKS.md", "docs/TASKS.md", "TASKS.md/x", FOLDER, f"{FOLDER}/../app.py", f"{FOLDER}/a\0"],
)
def test_any_other_name_is_refused_and_nothing_is_made(gate, name):
    with pytest.raises(Refused):
        gate.replace(name, "duck")
    assert [(path.name, path.read_text()) for path in gate.root.iterdir()] == [("app.py", "source")]


@given(st.lists(st.sampled_from(["..", ".", "", FOLDER, TASKS, HISTORY, "app.py"]), max_size=5).map("/".join))
def test_an_allowed_name_leads_only_to_the_three_places(name):
    path = os.path.normpath(os.path.join("/repo", name))  # noqa: PTH118
    assert not is_allowed(name) or path in (f"/repo/{TASKS}", f"/repo/{HISTORY}") or path.startswith(f"/repo/{FOLDER}/")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("name", [TASKS, HISTORY, ".gitignore", "notes.db", "notes.db-journal"])
def test_a_link_to_source_is_not_written_through(gate, link, name):
    (gate.root / FOLDER).mkdir()
    link(gate.root / "app.py", gate.root / (name if name.endswith(".md") else f"{FOLDER}/{name}"))
    with pytest.raises(Refused, match="link"):
        gate.replace(name, "duck") if name.endswith(".md") else notes(gate)
    assert (gate.root / "app.py").read_text() == "source"


def test_a_link_is_not_read_through(gate):
    (gate.root / TASKS).symlink_to("app.py")
    with pytest.raises(Refused, match="symbolic link"):
        gate.edit(TASKS, pytest.fail)


def test_a_link_in_place_of_its_folder_is_refused(gate):
    (gate.root / "src").mkdir()
    (gate.root / FOLDER).symlink_to("src")
    for write in (lambda: gate.replace(TASKS, "duck"), lambda: notes(gate, is_cache=True)):
        with pytest.raises(Refused, match="should be a folder"):
            write()
    assert not any((gate.root / "src").iterdir())


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_that_appears_after_the_last_check_is_replaced_and_not_followed(gate, link, monkeypatch):
    rename = os.replace

    def overtaken(draft, name, **folders):
        if name == TASKS:
            link(gate.root / "app.py", gate.root / TASKS)
        rename(draft, name, **folders)

    monkeypatch.setattr(os, "replace", overtaken)
    gate.replace(TASKS, "duck")
    assert [(gate.root / name).read_text() for name in ("app.py", TASKS)] == ["source", "duck"]


def test_a_folder_that_is_swapped_as_sqlite_opens_it_is_noticed(gate, monkeypatch):
    (gate.root / "data").mkdir()
    (gate.root / "data" / "notes.db").touch()
    connect = sqlite3.connect

    def overtaken(*arguments, **settings):
        (gate.root / FOLDER).rename(gate.root / "moved")
        (gate.root / FOLDER).symlink_to("data")
        return connect(*arguments, **settings)

    monkeypatch.setattr(sqlite3, "connect", overtaken)
    with pytest.raises(Refused, match="swapped"):
        notes(gate)
    assert [path.stat().st_size for path in (gate.root / "data").iterdir()] == [0]


@pytest.mark.parametrize(
    ("saved", "added"),
    [
        (b"\xef\xbb\xbfmine\r\n", b"duck\r\n"),
        (b"mine\r", b"duck\r"),
        (b"caf\xe9\r\nmixed\n", b"duck\n"),
        ("\ufeffmine\r\n".encode("utf-16-be"), "duck\r\n".encode("utf-16-be")),
    ],
)
def test_the_user_s_bytes_and_rights_are_kept(gate, saved, added):
    (path := gate.root / TASKS).write_bytes(saved)
    path.chmod(0o664)
    gate.edit(TASKS, lambda text: text + "duck\n")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (saved + added, 0o664)


def test_a_save_in_the_middle_of_an_edit_is_kept(gate):
    def change(text):
        if not text:
            (gate.root / TASKS).write_text("mine\n")
        return text + "duck\n"

    gate.edit(TASKS, change)
    assert (gate.root / TASKS).read_text() == "mine\nduck\n"


def test_ducks_take_turns(gate):
    with ThreadPoolExecutor(4) as ducks:
        list(ducks.map(lambda _: gate.edit(HISTORY, lambda text: text + "x"), range(12)))
    assert (gate.root / HISTORY).read_text() == "x" * 12


def test_its_folder_is_private_and_unseen_by_git_even_if_it_came_with_the_checkout(tmp_path):
    root = Shop(tmp_path / "shop").folder
    (root / FOLDER).mkdir(0o755)
    (root / FOLDER / ".gitignore").write_text("!*\n")
    with notes(Gate(root)):
        assert git_names(root, "status", "--porcelain", "-z") == [" M paging.py"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (root / FOLDER, root / FOLDER / "notes.db")] == [0o700, 0o600]


@pytest.mark.parametrize(("is_cache", "kept"), [(True, 0), (False, 1)])
def test_a_cache_from_elsewhere_is_not_trusted(gate, tmp_path_factory, is_cache, kept):
    with notes(gate) as store:
        store.execute("INSERT INTO notes VALUES ('planted')")
    copy = Gate(shutil.copytree(gate.root, tmp_path_factory.mktemp("copy") / "repo"))
    with notes(copy, is_cache=is_cache) as store:
        assert store.execute("SELECT count(*) FROM notes").fetchone() == (kept,)


def test_a_damaged_cache_starts_again_and_any_other_store_is_left(gate):
    with notes(gate), (gate.root / FOLDER / "notes.db").open("r+b") as file:
        file.write(b"rubbish")
    with pytest.raises(DuckWalkError, match="damaged"):
        notes(gate)
    with notes(gate, is_cache=True) as store:
        assert store.execute("SELECT * FROM notes").fetchall() == []
