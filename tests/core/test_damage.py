"""Real files, really spoilt."""

import itertools
import sqlite3
import threading
import time
from contextlib import closing

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.link import mailbox
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Brief, Turn, Walk
from duckwalk.storage.damage.leaves import leaf_rows
from duckwalk.storage.damage.salvage import remove_set_aside, set_aside
from duckwalk.storage.damage.store import MendingStore

PAGE = 4096
PARTS = {"link": mailbox.MIGRATIONS, "volume": [["CREATE TABLE volume (step)", "INSERT INTO volume VALUES (0)"]]}
WALKS = [
    Walk(f"w{n}", None, (Turn(f"<{n}>" + "talk " * (2000 if n % 10 == 0 else 100)),), Brief(""), 1) for n in range(40)
]


def opened(path, said=None):
    return closing(MendingStore(path, PARTS, mailbox.SHAPES, ([] if said is None else said).append))


def walks_in(store):
    return [msgspec.json.decode(body, type=Walk) for (body,) in store.execute("SELECT body FROM outbox ORDER BY 1")]


def ids_in(store):
    return {walk.id for walk in walks_in(store)}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """The file's bytes, with one walk delivered, and the page from which the outbox hangs."""
    with opened(path := tmp_path_factory.mktemp("sound") / "duck.db") as store:
        outbox = Mailbox(store, "duck")
        delivered = outbox.post(Walk("delivered", None, (Turn("gone " * 3000),), Brief(""), 1))
        for walk in WALKS:
            outbox.post(walk)
        outbox.acknowledge(delivered)
        store.execute("UPDATE volume SET step = 2")
        (root,) = store.execute("SELECT rootpage FROM sqlite_master WHERE name = 'outbox'").fetchone()
    return path.read_bytes(), (root - 1) * PAGE


def over(file, at, junk):
    return file[:at] + junk + file[at + len(junk) :]


@pytest.mark.parametrize(
    ("spoil", "lost"),
    [
        (lambda file, root: over(file, 0, b"\xff" * 100), set()),
        (lambda file, root: over(file, 0, bytes(PAGE)), set()),
        (lambda file, root: over(file, root, b"\xa5" * PAGE), set()),
        (lambda file, root: file.replace(b"body BLOB", b"b\xffdy BLOB"), set()),
        (lambda file, root: file.replace(b'"<7>', b"\xff<7>"), {"w7"}),
        (lambda file, root: file.replace(b'"<8>', b'"\xff8>'), {"w8"}),
    ],
    ids=["header", "first page", "root page", "schema", "not JSON", "not UTF-8"],
)
def test_every_walk_that_is_still_on_the_disk_is_salvaged_and_no_deleted_one(sound, home, spoil, lost):
    (path := home / "duck.db").write_bytes(damaged := spoil(*sound))
    path.chmod(0o600)
    with opened(path, said := []) as store:
        assert sorted(walks_in(store), key=WALKS.index) == [walk for walk in WALKS if walk.id not in lost]
        Mailbox(store, "duck").post(Walk("new", None, (), Brief(""), 1))
        assert len(ids_in(store)) == len(WALKS) - len(lost) + 1
    assert ["was damaged" in line for line in said] == [True]
    assert [aside.read_bytes() for aside in set_aside(home)] == [damaged]
    assert all(file.stat().st_mode & 0o077 == 0 for file in home.iterdir())
    remove_set_aside(home)
    with opened(path, said) as store:
        assert (len(said), set_aside(home)) == (1, [])


def test_a_file_that_is_cut_short_keeps_its_first_walks_and_its_other_tables(sound, home):
    (home / "duck.db").write_bytes(sound[0][: len(sound[0]) * 3 // 4 + 7])
    with opened(home / "duck.db") as store:
        assert {"w1", "w2"} < ids_in(store)
        assert store.execute("SELECT step FROM volume").fetchall() == [(2,)]


def test_what_a_killed_program_left_in_the_wal_outlives_the_header(sound, home):
    (home / "duck.db").write_bytes(sound[0])
    with opened(home / "duck.db") as store:
        Mailbox(store, "duck").post(Walk("latest", None, (), Brief(""), 1))
        (home / "left.db-wal").write_bytes((home / "duck.db-wal").read_bytes())
    (home / "left.db").write_bytes(over(sound[0], 0, b"\xff" * 100))
    with opened(home / "left.db") as store:
        assert ids_in(store) == {"latest", *(walk.id for walk in WALKS)}


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 24), st.integers(0, 130) | st.integers(0, PAGE), st.binary(max_size=9)), max_size=4
    )
)
def test_whatever_is_spoilt_the_store_opens_and_works(sound, tmp_path_factory, spoilings):
    file, path = sound[0], tmp_path_factory.mktemp("spoilt") / "duck.db"
    for page, at, junk in spoilings:
        file = over(file, page * PAGE + at, junk)
    path.write_bytes(file)
    try:
        with opened(path) as store:
            Mailbox(store, "duck").post(Walk("new", None, (), Brief(""), 1))
            assert "new" in ids_in(store)
    except DuckWalkError as refusal:
        assert "newer DuckWalk" in str(refusal)  # noqa: PT017 - a spoilt version number is the one exception


@given(
    st.lists(
        st.tuples(st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.integers(0, 13_000)), max_size=6
    )
)
def test_rows_read_from_the_pages_are_those_that_sqlite_reads(values):
    with closing(sqlite3.connect(":memory:")) as store:
        store.execute("CREATE TABLE t (a, b, c, d, e)")
        store.executemany(
            "INSERT INTO t VALUES (?, ?, ?, 'é', NULL)", [(a, b, (bytes(range(251)) * 52)[:n]) for a, b, n in values]
        )
        rows = [(rowid, rest) for rowid, *rest in store.execute("SELECT rowid, * FROM t")]
        assert sorted(leaf_rows(store.serialize(), PAGE)) == rows


def test_a_command_that_finds_damage_has_a_running_program_let_go_and_neither_loses_a_write(sound, home):
    (path := home / "duck.db").write_bytes(sound[0])
    posted, has_begun, is_done = set(), threading.Event(), threading.Event()

    def keep_running():
        with opened(path) as store:
            store.execute("UPDATE outbox SET body = x'00' WHERE slot = 'walk/w3'")
            for number in itertools.count():
                is_last = is_done.is_set()
                with store.mending():
                    Mailbox(store, "duck").post(Walk(name := f"n{number}", None, (), Brief(""), 1))
                    posted.add(name)
                has_begun.set()
                if is_last:
                    return
                time.sleep(0.005)

    (running := threading.Thread(target=keep_running)).start()
    has_begun.wait()
    with opened(path) as store:
        is_done.set()
        running.join()
        assert ids_in(store) == posted | {walk.id for walk in WALKS} - {"w3"}
    assert len(set_aside(home)) == 1
