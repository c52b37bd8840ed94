import resource
from contextlib import closing, contextmanager

from duckwalk_appliance.storage.card import Card

PARTS = {"walks": [["CREATE TABLE walks (name TEXT)"]]}


@contextmanager
def full_card():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def keep(card, name):
    card.write(lambda: card.store.execute("INSERT INTO walks VALUES (?)", (name,)))
    return [name for (name,) in card.store.execute("SELECT name FROM walks")]


def test_a_duck_that_boots_on_a_full_card_works_and_never_writes_over_what_is_there(tmp_path):
    with closing(Card(tmp_path / "duck.db", PARTS)) as card:
        keep(card, "unsent")
    with full_card():
        card = Card(tmp_path / "duck.db", PARTS)
        kept = keep(card, "in memory")
    assert (card.is_failing, kept) == (True, ["in memory"])
    card.close()
    with closing(Card(tmp_path / "duck.db", PARTS)) as card:
        assert keep(card, "later") == ["unsent", "later"]
