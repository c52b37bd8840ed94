"""A walker's turn with a running duck: says it, and waits until the duck has done with it."""

from duckwalk.sound import Sound
from duckwalk_lab.program import Program
from duckwalk_lab.rig import Rig

_MOODS = ("engaged", "attentive", "closing")
_NOTICE_S = 2.0


def take_turn(rig: Rig, duck: Program, line: Sound) -> bool:
    """False if that has ended the walk. A line with no words in it never rouses the duck."""
    start = len(duck.seen)
    rig.say(duck, line)
    duck.wait_for("said", timeout_s=line.duration_s + 60)
    while "closing" not in (moods := [report.event for report in duck.seen[start:] if report.event in _MOODS]):
        if moods[-1:] == ["engaged"]:
            duck.wait_for(*_MOODS)
        elif moods or not duck.look_for(*_MOODS, timeout_s=_NOTICE_S):
            return True
    return False
