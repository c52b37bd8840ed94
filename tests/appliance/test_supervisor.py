import os
import queue
import signal
import threading
import time
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from duckwalk.messages import Turn
from duckwalk_appliance.engines.jobs import Reply, Say, Talk
from duckwalk_appliance.engines.supervisor import Supervisor, Ticket, Urgency
from tests.support.world import until

REPLY = Reply(Talk(None, (Turn("The export job times out every night."),)), tries=3)
LONG = "This goes on and on, and then it goes on some more. " * 5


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


def done(supervisor, job, part=lambda *_: None):
    results = queue.SimpleQueue()
    supervisor.submit(Ticket(job, Urgency.THINKING, results.put, part))
    return results.get(timeout=120)


def test_a_model_that_hangs_gives_way_to_prepared_questions_until_the_next_walk(supervisor, reports):
    os.kill(worker().pid, signal.SIGSTOP)
    turn = done(supervisor, REPLY)
    assert (turn.source, turn.reply[-1]) == ("prepared", "?")
    assert "hung" in turn.fallback
    assert "prepared questions" in next(report.line for report in reports if report.line)
    supervisor.rouse(retry_language=True)
    assert done(supervisor, Reply(Talk(None, (Turn(""),)), tries=3)).fallback == ""


def test_a_worker_that_dies_is_replaced_and_the_job_is_done(supervisor, reports):
    worker().kill()
    parts = []
    assert done(supervisor, Say("Still here."), lambda _, part: parts.append(part)) is None
    assert sum(part.duration_s for part in parts) > 0.4
    assert [report for report in reports if report.line] == []


def test_work_in_spare_time_gives_way_and_is_begun_again_and_a_cancelled_job_is_never_finished(supervisor):
    log = queue.SimpleQueue()

    def part(number, _sound):
        if number == 0:
            log.put("begun")

    def cancel(*_):
        cancelled.cancelled = True

    supervisor.submit(Ticket(Say(LONG), Urgency.SPARE_TIME, lambda _: log.put("spare"), part))
    assert log.get(timeout=60) == "begun"
    cancelled = Ticket(Say(LONG * 100), Urgency.SPEAKING, lambda _: log.put("cancelled"), cancel)
    supervisor.submit(cancelled)
    supervisor.submit(Ticket(Say("Now."), Urgency.SPEAKING, lambda _: log.put("urgent")))
    assert [log.get(timeout=60) for _ in range(3)] == ["urgent", "begun", "spare"]


@pytest.mark.skipif(not psutil.LINUX, reason="it reads the worker's mappings")
@pytest.mark.parametrize("frugal", [True, False])
def test_between_walks_the_models_are_let_go_or_paged_out_and_come_back(engines, frugal):
    def is_resident():
        return any(mapping.rss for mapping in worker().memory_maps() if mapping.path.endswith(".gguf"))

    with closing(Supervisor(replace(engines, profile=replace(engines.profile, frugal=frugal)), print)) as supervisor:
        done(supervisor, REPLY)
        assert is_resident()
        until(lambda: supervisor.rest(time.monotonic() + 60) or not is_resident())
        supervisor.rouse()
        assert (done(supervisor, REPLY).source != "prepared", is_resident()) == (True, True)


def test_closing_leaves_no_thread_behind(engines):
    before = set(threading.enumerate())
    Supervisor(engines, lambda _: None).close()
    until(lambda: set(threading.enumerate()) <= before, 10)
