from contextlib import closing

import pytest

from duckwalk.link import mailbox
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Brief, Entry, Fact
from duckwalk_appliance.noticing import memory
from duckwalk_appliance.noticing.requests import Request, Requests
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_appliance.storage import tables
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.storage.timeline import Timeline

PARTS = {"link": mailbox.MIGRATIONS, "journal": tables.MIGRATIONS, "memory": memory.MIGRATIONS}
REQUESTS = Requests(load_lines(None))


def opened(home):
    card = Card(home / "duck.db", PARTS, {**mailbox.SHAPES, **tables.SHAPES, **memory.SHAPES})
    return Journal(card, Mailbox(card.store, "duck"), Timeline())


@pytest.fixture
def duck(home):
    with closing((diary := opened(home)).card):
        yield diary


def entry(thing):
    return Entry(f"Chatter. I saw {thing}.", f"Prose on {thing}.", (Fact(f"I saw {thing}.", f"I saw {thing}", thing),))


def set_off(duck, mission, *things):
    duck.begin()
    duck.turn_to_notice("walk")
    duck.set_mission("nature", mission)
    for thing in things:
        duck.add_entry(entry(thing))


def walked(duck, laptop, mission, *things):
    set_off(duck, mission, *things)
    walk = duck.file(Brief(""))
    duck.mailbox.acknowledge(duck.mailbox.waiting(0)[-1], laptop)
    duck.erase_delivered(walk, laptop)
    return walk.id


def things(duck):
    return [fact.thing for fact in duck.memory.facts()]


def test_only_facts_and_five_missions_outlive_delivery_and_they_are_bounded(duck, home):
    for number in range(memory.WALKS + 2):
        walked(duck, "home", f"Mission {number}.", f"stone {number}")
    assert things(duck) == [f"stone {number}" for number in range(2, memory.WALKS + 2)]
    assert duck.memory.missions() == [f"Mission {number}." for number in range(memory.WALKS - 3, memory.WALKS + 2)]
    duck.card.tick(0)
    stored = b"".join(path.read_bytes() for path in home.glob("duck.db*"))
    assert (b"Chatter" in stored, b"Prose" in stored, duck.last_entry()) == (False, False, None)


def test_a_laptop_corrects_and_forgets_its_own_walks_and_the_missions_built_on_them(duck):
    first = walked(duck, "home", "Look up.", "a heron", "a gate")
    second = walked(duck, "home", "Look again at the heron.", "a kite")
    walked(duck, "work", "Listen.", "a crane")
    duck.memory.amend("work", first, [])
    assert len(things(duck)) == 4
    duck.memory.amend("home", first, [entry("a gate")])
    assert (things(duck), duck.memory.missions()) == (["a gate", "a kite", "a crane"], ["Look up.", "Listen."])
    duck.forget("home", second)
    assert things(duck) == ["a gate", "a crane"]
    duck.forget("home")
    assert (things(duck), duck.memory.missions()) == (["a crane"], ["Listen."])


def test_with_no_laptop_the_diary_stays_and_can_be_read(duck):
    set_off(duck, "Look up.", "a heron")
    duck.file(Brief(""))
    duck.forget("the keys from before any pairing")
    assert (duck.last_entry(), things(duck), duck.memory.has_ever_delivered()) == (entry("a heron"), ["a heron"], False)


def test_reading_back_passes_over_a_note_with_nothing_in_it_and_a_dropped_one_is_wiped(duck, home):
    set_off(duck, "Look up.", "a heron")
    duck.file(Brief(""))
    set_off(duck, "Look down.", "a beetle")
    assert [duck.drop_entry(), duck.drop_entry()] == [True, False]
    duck.add_entry(Entry("Okay, bye.", "You went for a walk, and noted nothing."))
    duck.card.tick(0)
    assert duck.last_entry() == entry("a heron")
    assert b"beetle" not in b"".join(path.read_bytes() for path in home.glob("duck.db*"))


def test_a_mission_that_two_walks_share_counts_once_among_the_last_five(duck):
    for mission in "ABCDEEE":
        walked(duck, "home", mission, "a stone")
    assert duck.memory.missions() == list("ABCDE")


def test_entries_that_were_salvaged_without_their_walk_go_on_as_one(home):
    with closing((duck := opened(home)).card):
        duck.keep_breadcrumb(Breadcrumb("at work"))
        set_off(duck, "Look up.", "a heron")
        duck.card.store.execute("DELETE FROM walk")
    with closing((duck := opened(home)).card):
        walk = duck.file(Brief(""))
    assert (walk.notice, walk.draft.text, walk.breadcrumb) == ("walk", "Prose on a heron.", None)


@pytest.mark.parametrize(
    ("said", "request_made", "is_stuck"),
    [
        ("A nature walk.", Request.NATURE, False),
        ("Okay, let's go on an exploring walk, please.", Request.EXPLORE, False),
        ("Give me another mission.", Request.WALK, False),
        ("What was my mission again?", Request.MISSION, False),
        ("Read it back to me.", Request.READ_BACK, False),
        ("Duck, what do you remember?", Request.REMEMBERED, False),
        ("Sorry, scratch that.", Request.SCRATCH, False),
        ("And the walk,", Request.END, False),
        ("I'm finished with the hedge and I'm at the pond.", None, False),
        ("A nature walk is what the sign called it.", None, False),
        ("I'm stuck.", None, True),
        ("Actually, I'm stuck on the export job.", None, True),
        ("Can we talk something through?", None, True),
        ("I'm stuck behind a tractor.", None, False),
        ("I've got a bug on my sleeve.", None, False),
    ],
)
def test_requests_are_told_from_notes(said, request_made, is_stuck):
    assert (REQUESTS.made_by(said), REQUESTS.wants_to_talk(said)) == (request_made, is_stuck)


def test_a_script_keeps_its_vowels_when_it_is_read_aloud():
    assert pronounce("मैंने एक चिड़िया देखी", load_lines(None)) == "मैंने एक चिड़िया देखी"
