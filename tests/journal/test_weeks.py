import time
from datetime import date
from pathlib import Path

import pytest

from duckwalk_agent.journal.history import history_between, note_greens, note_moment
from duckwalk_agent.journal.photos.store import Picture, keep_guesses, keep_photo
from duckwalk_agent.journal.weeks import weeks_until
from duckwalk_agent.signals.kinds import Break, Run
from duckwalk_agent.signals.store import expire, record
from tests.support.desk import NOON, Desk, get_stuck, open_store
from tests.support.journal import bring_home, notice_walk, talk_walk
from tests.support.world import duckwalk, printed, until


@pytest.mark.parametrize(
    ("job", "project", "minutes", "green"),
    [
        ("pytest", "shop", 12, 12),
        ("pytest", "shop", 61, None),
        ("ruff", "shop", 12, None),
        ("pytest", "blog", 12, None),
    ],
)
def test_a_walk_is_followed_by_green_only_if_what_failed_passes_soon(store, job, project, minutes, green):
    bring_home(store, talk_walk("then"), NOON)
    bring_home(store, notice_walk("also"), NOON)
    record(store, Path("shop"), Run(NOON - 1800, False, job="pytest"))
    record(store, None, Break(NOON))
    record(store, Path(project), Run(NOON + 60 * minutes, True, job=job))
    note_greens(store)
    expire(store, time.time())
    week = weeks_until(store, date.fromtimestamp(NOON))[0]
    assert {outing.walk: outing.green_after_min for outing in week.outings} == {3: green, 4: None}
    assert [day.minutes for day in week.days] == [0, 0, 36, 0, 0, 0, 0]


def test_only_a_new_height_is_written(store):
    note_moment(store, NOON, 0.5, nudged=False)
    changes = store.total_changes
    for now, score in ((NOON + 60, 0.4), (NOON + 600, 0)):
        note_moment(store, now, score, nudged=False)
    assert store.total_changes == changes
    assert history_between(store, NOON, NOON + 3600).scores == {NOON: 0.5}


def test_the_agent_keeps_its_scores(home, tmp_path):
    get_stuck(home, tmp_path)
    desk = Desk(home).start()
    try:
        weeks = lambda: printed(duckwalk("journal", "--weeks", "--json"))[0]["weeks"]  # noqa: E731
        scores = until(lambda: [score for week in weeks() for day in week["days"] for _, score in day["scores"]], 20)
    finally:
        desk.close()
    assert max(scores) > 0.7


def test_history_and_photos_outlive_a_damaged_store(home):
    def contents(store):
        return {
            name: store.execute(f"SELECT * FROM {name}").fetchall() for name in ("days", "photos", "memory", "cases")
        }

    with open_store(home) as store:
        bring_home(store, talk_walk())
        record(store, None, Run(NOON, True))
        note_moment(store, NOON, 0.8, nudged=True)
        keep_guesses(store, keep_photo(store, home, "talk", Picture(b"", 4, 3)).number, ("bird",))
        before = contents(store)
    with (home / "laptop.db").open("r+b") as file:
        file.write(bytes(4096))
    with open_store(home) as store:
        assert contents(store) == before
