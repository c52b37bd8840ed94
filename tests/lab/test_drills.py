"""The short form of each drill and of the soak, and proof that their verdicts can go the other way."""

import json
import mmap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from duckwalk_lab.drills.catalogue import DRILLS
from duckwalk_lab.drills.staging.evidence import Arrival, audit
from duckwalk_lab.drills.staging.walker import Outing
from duckwalk_lab.drills.verdict import Verdict
from duckwalk_lab.soak.growth import Growth
from tests.support.world import duckwalk, printed, refusal

AT_ONCE = 4
"""A drill spends most of its time waiting."""


def test_the_short_form_of_each_drill_and_of_the_soak_passes():
    commands = [("drill", "--short", *list(DRILLS)[first::AT_ONCE]) for first in range(AT_ONCE)]
    commands.append(("soak", "--walks", "7", "--seed", "1"))
    with ThreadPoolExecutor(len(commands)) as pool:
        runs = list(pool.map(lambda command: duckwalk(*command, "--json"), commands))
    verdicts = [json.loads(line) for done in runs for line in done.stdout.splitlines()]
    assert [verdict for verdict in verdicts if verdict["outcome"] == "failed"] == []
    assert [(done.returncode, done.stderr) for done in runs] == [(0, "")] * len(runs)
    assert {verdict["name"] for verdict in verdicts} == {*DRILLS, "soak"}


def test_a_duck_that_keeps_its_turns_only_in_memory_fails_its_drill(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'duck' in sys.orig_argv:\n"
        "    from duckwalk_appliance.storage import tables\n"
        "    tables.MIGRATIONS[0].append('CREATE TRIGGER lose AFTER INSERT ON turns"
        " BEGIN UPDATE turns SET body = CAST(json_set(CAST(body AS TEXT), \\'$.heard\\', \\'\\') AS BLOB); END')\n"
    )
    done = duckwalk("drill", "Duck Killed", "--short", PYTHONPATH=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "duck-killed: failed"), done.stderr
    assert "FAILED  committed turns lost, doubled or out of order: 2" in done.stdout


def test_the_drills_are_listed_and_a_wrong_name_or_number_is_refused():
    assert [line["name"] for line in printed(duckwalk("drill", "--list", "--json"))] == list(DRILLS)
    assert "duck-killed" in refusal(duckwalk("drill", "duck-kiled"))
    assert "--walks" in refusal(duckwalk("soak", "--walks", "0"))


def arrival(name, *turns):
    return Arrival(name, [{"heard": heard, "reply": reply} for heard, reply in turns], {}, 0, 0)


ONE, TWO, THREE = ("It is slow.", "Since when?"), ("Since Monday.", "What changed?"), ("The cache is old.", "Why?")
DIARY = [Outing(0, *[[turn[side] for turn in turns] for side in (0, 0, 1)]) for turns in ([ONE, TWO], [THREE])]
FIRST, SECOND = arrival("a", ONE, TWO), arrival("b", THREE)


@pytest.mark.parametrize(
    ("arrived", "briefed", "fault"),
    [
        ([FIRST, SECOND], "ab", None),
        ([FIRST], "a", "walks lost"),
        ([FIRST, SECOND, SECOND], "ab", "walks lost"),
        ([SECOND, FIRST], "ab", "committed turns"),
        ([arrival("a", ONE), SECOND], "ab", "committed turns"),
        ([arrival("a", TWO, ONE), SECOND], "ab", "committed turns"),
        ([arrival("a", ONE, ONE, TWO), SECOND], "ab", "committed turns"),
        ([arrival("a", ONE, (TWO[0], "")), SECOND], "ab", "committed turns"),
        ([arrival("a", ONE, TWO, ("Thanks for watching.", "")), SECOND], "ab", "turns that are not"),
        ([FIRST, replace(SECOND, final=None)], "a", "briefs missing"),
        ([FIRST, SECOND], "abb", "briefs doubled"),
    ],
)
def test_the_audit_names_each_kind_of_loss(arrived, briefed, fault):
    found = [name for name, times in audit(DIARY, arrived, briefed).items() if times]
    assert found[0].startswith(fault) if fault else not found


def test_a_process_that_leaks_is_not_flat(tmp_path):
    growth, verdict, leaked = Growth(), Verdict("leak"), []
    for _ in range(12):
        leaked += [mmap.mmap(-1, 2**21, mmap.MAP_PRIVATE), (tmp_path / "file").open("w")]
        leaked[-2].write(b"x" * 2**21)
        growth.sample("tester", [psutil.Process()])
    for one in leaked:
        one.close()
    growth.judge(verdict)
    assert [claim for claim, holds in verdict.checks.items() if not holds] == [
        "the tester's memory is flat",
        "the tester's files are flat",
    ]
