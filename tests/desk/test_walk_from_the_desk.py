"""`/walk`, with the agent and a whole duck running."""

from duckwalk_agent.walks.store import find_walk
from duckwalk_lab.rig import Rig
from tests.support.asking import SHOP, put
from tests.support.desk import get_stuck, open_store
from tests.support.world import duckwalk, printed, until

PROBLEM = "page_count gives 2 for 25 orders, and the last page is missing."
GUESS = "Maybe the division is wrong."


def test_the_duck_goes_on_from_the_desk_though_another_project_has_just_failed(tmp_path, walker):
    shop, other = tmp_path / "shop", tmp_path / "other"  # neither is under git
    put(shop, SHOP)
    other.mkdir()
    with Rig(tmp_path, {"mind": {"profile": "zero2"}}) as rig:
        here = {"cwd": shop, "DUCKWALK_HOME": rig.laptop_home}
        duck, agent = rig.start_duck(), rig.start_agent()
        duck.wait_for("ready")
        until(lambda: printed(duckwalk("status", "--json", **here))[0]["duck_online"])
        get_stuck(rig.laptop_home, other)
        duck.wait_for("buzzed")
        done = duckwalk("ask", "--seance", "cobol", stdin=f"{PROBLEM}\n{GUESS}\n/walk\n".encode(), **here)
        assert "is buzzing" in done.stdout, done.stderr
        duck.wait_for("buzzed")
        duck.tell("hold")
        opening = duck.wait_for("turn").content["reply"]
        duck.wait_for("attentive")
        rig.say(duck, walker("I will print the total before the division."))
        duck.wait_for("turn")
        duck.wait_for("attentive")
        duck.tell("press")
        agent.wait_for("brief")
        with open_store(rig.laptop_home) as store:
            walk = find_walk(store, None)
    breadcrumb = walk.walk.breadcrumb
    assert (breadcrumb.repository, breadcrumb.seance) == ("shop", "cobol")
    assert [turn.heard for turn in breadcrumb.earlier] == ["", PROBLEM, GUESS]
    assert "division" in opening
    assert ("print the total" in walk.brief.next_step.lower(), GUESS in walk.brief.text) == (True, True)
