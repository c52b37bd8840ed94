import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Entry, Fact
from duckwalk_agent.journal.edits import corrected, with_fact_corrected, without_fact
from duckwalk_mind.language.english import English
from duckwalk_mind.wording import load_wording
from tests.support.journal import HERON, MOSS, NOTE

ENGLISH = English(load_wording("words"))
BOTH = "A robin and a wren were in the hedge"
ROBIN, WREN = (Fact(f"a {bird} in the hedge", BOTH, bird, "in the hedge") for bird in ("robin", "wren"))
EGRET = Fact("白鷺", "白鷺", "白鷺")
SHARED = Entry(f"{BOTH}. Robins are loud.", "You saw a robin and a wren in the hedge.", (ROBIN, WREN))


def everything(entry):
    return msgspec.json.encode(entry).decode().lower()


def assert_grounded(entry):
    for fact in entry.facts:
        assert fact.quote in entry.said
        assert fact.thing.lower() in fact.quote.lower()
        assert fact.place.lower() in fact.quote.lower()


@pytest.mark.parametrize(
    ("entry", "fact", "gone", "text"),
    [
        (NOTE, HERON, ["heron", "pond"], "You went out with the duck. There was maybe moss on the wall."),
        (NOTE, MOSS, ["moss", "wall"], "You went out with the duck. You saw a heron by the pond."),
        (
            Entry(NOTE.said, "Sam walked and noted: I saw a heron by the pond. Maybe moss on the wall.", NOTE.facts),
            HERON,
            ["heron"],
            "Sam walked and noted: Maybe moss on the wall.",
        ),
        (SHARED, ROBIN, ["robin"], "A wren in the hedge."),
        (Entry("川で白鷺と亀を見た", "川で白鷺と亀を見た", (EGRET, Fact("亀", "亀", "亀"))), EGRET, ["白鷺"], "亀."),
    ],
)
def test_a_deleted_fact_takes_its_words_and_leaves_the_others(entry, fact, gone, text):
    left = without_fact(entry, fact, ENGLISH)
    assert [word for word in gone if word in everything(left)] == []
    assert (left.text, len(left.facts)) == (text, 1)
    assert_grounded(left)


def test_an_entry_of_one_fact_goes_with_it():
    assert without_fact(Entry("A heron by the pond.", "You saw a heron.", (HERON,)), HERON, ENGLISH) is None


@pytest.mark.parametrize(
    ("old", "new", "facts"),
    [
        ("went out", "strolled", [HERON.text, MOSS.text]),
        ("a heron", "a crane", ["a crane by the pond", MOSS.text]),
        ("You saw a heron by the pond. ", "", [MOSS.text]),
        ("a heron", "no heron", [MOSS.text]),
        ("You saw", "Maybe you saw", ["Maybe you saw a heron by the pond.", MOSS.text]),
        (" by the pond", "", ["You saw a heron.", MOSS.text]),
    ],
)
def test_facts_follow_a_corrected_entry(old, new, facts):
    entry = corrected(NOTE, NOTE.text.replace(old, new), ENGLISH)
    assert [fact.text for fact in entry.facts] == facts
    assert entry.said == entry.text
    assert_grounded(entry)


def test_a_corrected_fact_is_corrected_wherever_it_was_said():
    entry = with_fact_corrected(NOTE, HERON, "crane", "by the lake", ENGLISH)
    assert entry.text == NOTE.text.replace("heron by the pond", "crane by the lake")
    assert "heron" not in everything(entry)


def test_a_place_that_two_facts_share_changes_for_one_alone():
    entry = with_fact_corrected(SHARED, ROBIN, "robin", "on the gate", ENGLISH)
    assert {fact.thing: fact.place for fact in entry.facts} == {"wren": "in the hedge", "robin": "on the gate"}
    assert_grounded(entry)


@pytest.mark.parametrize("typed", ["", " \r\n", "?!", "long " * 500])
def test_a_correction_needs_some_words_and_not_too_many(typed):
    with pytest.raises(DuckWalkError, match="An entry"):
        corrected(NOTE, typed, ENGLISH)


PHRASES = st.lists(st.sampled_from(["heron", "Moss", "the", "pond.", "no", "by", "鳥", "\\1", "wren's"]), min_size=1)


@settings(max_examples=150)
@given(st.sampled_from([NOTE, SHARED]), st.lists(st.tuples(st.integers(0, 2), PHRASES.map(" ".join)), max_size=4))
def test_facts_quote_the_transcript_after_any_run_of_edits(entry, edits):
    for kind, typed in edits:
        if kind == 0 or not entry.facts:
            entry = corrected(entry, typed, ENGLISH)
        elif kind == 1:
            entry = with_fact_corrected(entry, entry.facts[0], typed[:60], "", ENGLISH)
        else:
            entry = without_fact(entry, entry.facts[-1], ENGLISH) or NOTE
        assert_grounded(entry)
