import os
import queue
import signal
from contextlib import closing

import psutil
import pytest

from duckwalk.messages import Turn
from duckwalk.sound import Sound
from duckwalk_appliance.engines.jobs import Reply, Say
from duckwalk_appliance.engines.supervisor import Supervisor

REPLY = Reply(None, (Turn("The export job times out every night."),))


def worker():
    (found,) = [
        child for child in psutil.Process().children() if "duckwalk_appliance.engines.worker" in child.cmdline()
    ]
    return found


@pytest.fixture
def reports():
    return []


@pytest.fixture
def supervisor(engines, reports):
    with closing(Supervisor(engines, reports.append, reply_deadline_s=4)) as running:
        yield running


def done(supervisor, job):
    results = queue.SimpleQueue()
    supervisor.submit(job, results.put)
    return results.get(timeout=120)


def test_a_model_that_hangs_gives_way_to_prepared_questions_until_the_next_walk(supervisor, reports):
    os.kill(worker().pid, signal.SIGSTOP)
    turn = done(supervisor, REPLY)
    assert (turn.source, turn.reply[-1]) == ("prepared", "?")
    assert "hung" in turn.fallback
    assert "prepared questions" in reports[0].line
    supervisor.try_language_again()
    assert done(supervisor, Reply(None, (Turn(""),))).fallback == ""


def test_a_worker_that_dies_is_replaced_and_the_job_is_done(supervisor, reports):
    worker().kill()
    assert isinstance(done(supervisor, Say("Still here.")), Sound)
    assert reports == []
