import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Fact
from duckwalk_mind.noticing import Noticer
from duckwalk_mind.noticing.missions import KINDS
from duckwalk_mind.wording import load_wording


def fact(quote, thing, place=""):
    return Fact("A zebra, in diary prose.", quote, thing, place)


ROBIN = fact("I saw a robin on the fence.", "a robin", "on the fence")
HEDGED = fact("Maybe a wren in the hedge.", "a wren", "in the hedge")
UNKNOWN_PLACE = fact("A jay by the gravel pit.", "A jay", "by the gravel pit")
BARRED = {
    "kestrel": fact("I didn't see the kestrel.", "the kestrel"),
    "badger": fact("I hoped for a badger.", "a badger"),
    "heron": fact("A heron by the river.", "A heron", "by the river"),
    "blackberries": fact("Some blackberries.", "Some blackberries"),
    "woman": fact("A woman with a cello.", "A woman"),
    "sunset": fact("The sunset was pink.", "The sunset"),
    "owl": fact("I saw a squirrel.", "an owl"),
    "crow": fact("A crow, no, a jackdaw.", "A crow"),
    "ardilla": fact("No vi una ardilla.", "una ardilla"),
}


@pytest.mark.parametrize(
    ("mission", "fault"),
    [
        ("Find a leaf you like and count the birds.", "not one task"),
        ("Find a leaf you like. Notice the sky.", "not one task"),
        ("Find a leaf, will you?", "not one task"),
        ("Find a " + "very " * 27 + "old leaf you like.", "too long"),
        ("Find a leaf.", "not said to you"),
        ("Draw a leaf you like.", "no allowed verb"),
        ("Look across the road from you.", "risky"),
        ("Look into the pond near you.", "risky"),
        ("Find a tree you can climb.", "risky"),
        ("Find a leaf you can taste.", "risky"),
        ("Find an animal you can stroke.", "risky"),
        ("Watch a stranger near you.", "risky"),
        ("Notice your shadow this evening.", "a time of day"),
        ("Look for your shadow at 5 pm.", "a time of day"),
        ("Look for a zebra near you.", "a word from no fact and no list"),
        ("Look for the kestrel near you.", "a word from no fact and no list"),
    ],
)
def test_each_rule_is_checked(plain, mission, fault):
    assert fault in plain.missions.faults(mission, [ROBIN, *BARRED.values()])


@pytest.mark.parametrize("kind", KINDS)
def test_every_shipped_mission_passes(plain, kind):
    wording = load_wording("missions")
    seen = "the robin that you thought you might have noticed on the fence"
    missions = wording.all(f"{kind}.general") + [form.format(seen=seen) for form in wording.all(f"{kind}.from_facts")]
    assert {mission: faults for mission in missions if (faults := list(plain.missions.faults(mission, [ROBIN])))} == {}


@settings(max_examples=40)
@given(
    st.sampled_from(KINDS),
    st.lists(st.sampled_from([ROBIN, HEDGED, UNKNOWN_PLACE, *BARRED.values()]), max_size=8),
    st.integers(),
)
def test_missions_keep_the_rules_and_do_not_repeat(plain, kind, facts, seed):
    last = []
    for _ in range(8):
        mission = plain.mission(kind, facts, last[-5:], seed)
        assert mission not in last[-5:]
        assert not list(plain.missions.faults(mission, facts))
        assert not any(word in mission.lower() for word in (*BARRED, "zebra", "gravel"))
        assert ("might" in mission) == ("wren" in mission)
        last.append(mission)


@pytest.mark.parametrize("kind", KINDS)
def test_missions_vary_and_often_build_on_a_fact(plain, kind):
    missions = [plain.mission(kind, [ROBIN], [], seed) for seed in range(60)]
    assert len(set(missions)) > 12
    assert 20 <= sum("the robin that you noticed on the fence" in mission for mission in missions) <= 40


def test_a_nature_walk_builds_only_on_living_things(plain):
    assert not any("lamp" in plain.mission("nature", [fact("A lamp.", "A lamp")], [], seed) for seed in range(20))


def test_wording_that_leaves_no_mission_is_named(tmp_path):
    (tmp_path / "missions.toml").write_text('[walk]\ngeneral = ["Climb a tree you like."]')
    with pytest.raises(DuckWalkError, match=r"walk\.general"):
        Noticer(None, tmp_path).mission("walk", [], [], 0)
