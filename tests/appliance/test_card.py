import resource
from contextlib import closing, contextmanager

from duckwalk.link import mailbox
from duckwalk_appliance.storage import journal, tables
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.timeline import Timeline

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


def test_numbers_that_were_used_in_memory_are_not_used_again_after_a_power_cut(tmp_path):
    def boot():
        card = Card(tmp_path / "duck.db", {"link": mailbox.MIGRATIONS, "journal": tables.MIGRATIONS})
        return card, journal.Journal(card, mailbox.Mailbox(card.store, "duck"), Timeline()).mailbox

    def next_id():
        sequence = card.write(box.next_sequence)
        return box.sender, sequence

    card, box = boot()
    used = [next_id()]
    with full_card():
        used.append(next_id())
    card.store.close()
    card, box = boot()
    assert next_id() not in used
