"""From the duck's signal to your breaks."""

import pytest

from duckwalk_agent.bluetooth.nearness import Nearness
from duckwalk_agent.presence.attendance import Attendance, NoDesktop
from duckwalk_agent.signals.kinds import Activity, Break
from duckwalk_agent.signals.store import recent, record
from tests.support.desk import NOON, open_store


@pytest.mark.parametrize(
    ("levels", "verdicts"),
    [
        ([-55, -55, -55, None, -55, -60, -95, -55], "??nnnnnn"),
        ([-55, -55, -55, -80, -84, -83, -88, -90, -80, -72, -75, -60, -60], "??nnnnnfffffn"),
        ([None, None, None, -50, None, None, -50, -50], "??fffffn"),
        ([-78] * 4, "????"),
    ],
)
def test_one_odd_scan_or_a_signal_between_the_thresholds_changes_nothing(levels, verdicts):
    nearness = Nearness()
    assert (
        "".join({None: "?", True: "n", False: "f"}[nearness.hear(one) or nearness.is_near] for one in levels)
        == verdicts
    )


class Desk(NoDesktop):
    is_shut, near, idle = False, None, None

    def idle_s(self):
        return self.idle

    def is_locked(self):
        return self.is_shut


def live(home, minutes, has_idle_time):
    """A letter a minute. The duck is near (n), far (f) or unknown (u); in capitals you type; (l) is near and locked.

    Gives whether you were present at the end of each minute, and the number of breaks.
    """
    desk, typed_at, presence = Desk(), NOON, ""
    with open_store(home) as store:
        attendance = Attendance(store, desk, 0, lambda: desk.near)
        for minute, letter in enumerate(minutes):
            desk.near, desk.is_shut = {"f": False, "u": None}.get(letter.lower(), True), letter == "l"
            for now in range(int(NOON) + 60 * minute, int(NOON) + 60 * minute + 60, 10):
                if letter.isupper():
                    record(store, None, Activity(typed_at := now, "shop.py"))
                desk.idle = now - typed_at if has_idle_time else None
                attendance.tick(now)
            presence += "-+"[attendance.is_present]
        return presence, sum(isinstance(signal, Break) for _, signal in recent(store, now))


@pytest.mark.parametrize(
    ("minutes", "with_idle_time", "with_none"),
    [
        pytest.param("NffffffnN", ("++-----++", 1), ("++-----++", 1), id="a walk"),
        pytest.param("NffffffFN", ("++-----++", 1), ("++-----++", 1), id="back, and typing before it is heard"),
        pytest.param("NfffnN", ("++--++", 0), ("++--++", 0), id="a short errand"),
        pytest.param("NFFFFFFFN", ("+++++++++", 0), ("+++++++++", 0), id="flat, or in another room"),
        pytest.param("NffFffffFN", ("++-++---++", 0), ("++-+++++++", 0), id="flat while you read"),
        pytest.param("NffffffFFFN", ("++-----++++", 1), ("++-----++++", 0), id="flat, and charged later"),
        pytest.param("Nuuuuuun", ("++------", 0), ("++++++++", 0), id="no Bluetooth"),
        pytest.param("Nffl", ("++--", 0), ("++--", 0), id="back at a locked screen"),
    ],
)
def test_going_out_with_the_duck_is_a_break_and_a_silent_duck_is_not(tmp_path, minutes, with_idle_time, with_none):
    for has_idle_time, expected in ((True, with_idle_time), (False, with_none)):
        (home := tmp_path / str(has_idle_time)).mkdir()
        assert live(home, minutes, has_idle_time) == expected, has_idle_time
