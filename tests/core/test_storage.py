import pytest

from duckwalk.errors import DuckWalkError
from duckwalk.storage.database import only_one, open_store, transaction

FIRST = ["CREATE TABLE notes (text TEXT)"]
SECOND = ["ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"]


def test_a_store_is_durable_private_and_migrated_with_its_rows(home):
    open_store(home / "a.db", {"notes": [FIRST]}).execute("INSERT INTO notes VALUES ('kept')")
    store = open_store(home / "a.db", {"notes": [FIRST, SECOND]})
    assert store.execute("SELECT * FROM notes").fetchall() == [("kept", 3)]
    assert [store.execute(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")] == ["wal", 2]
    assert all(path.stat().st_mode & 0o077 == 0 for path in home.glob("a.db*"))


def test_a_newer_or_damaged_store_is_refused_and_left_alone(home):
    open_store(home / "new.db", {"notes": [FIRST, SECOND]}).close()
    (home / "bad.db").write_bytes(b"not a database" * 100)
    for name, complaint in (("new.db", "newer DuckWalk"), ("bad.db", "damaged")):
        before = (home / name).read_bytes()
        with pytest.raises(DuckWalkError, match=complaint):
            open_store(home / name, {"notes": [FIRST]})
        assert (home / name).read_bytes() == before


def test_a_failure_undoes_an_inner_transaction_too(home):
    store = open_store(home / "a.db", {"notes": [FIRST]})

    def half_done():
        with transaction(store):
            with transaction(store):
                store.execute("INSERT INTO notes VALUES ('lost')")
            raise KeyError

    with pytest.raises(KeyError):
        half_done()
    assert store.execute("SELECT * FROM notes").fetchall() == []


def test_a_program_does_not_run_twice(home):
    with only_one("duck", home), pytest.raises(DuckWalkError, match="already running"), only_one("duck", home):
        pass
