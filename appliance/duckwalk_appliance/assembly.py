"""Puts the duck together, and runs it with its link."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from duckwalk.link import mailbox
from duckwalk.link.link import News
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Breadcrumb, Later, Nudge, Walk, WalkStarted
from duckwalk.pairing.errands import Request
from duckwalk.reports import Broadcast, Report, Reporter
from duckwalk.settings.config import Config
from duckwalk.storage.database import only_one
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.engines.supervisor import Supervisor
from duckwalk_appliance.noticing import memory
from duckwalk_appliance.outside.laptops import Laptops
from duckwalk_appliance.pairing.keyring import Keyring
from duckwalk_appliance.pairing.setup import Setup
from duckwalk_appliance.speaking import volume
from duckwalk_appliance.speaking.pronunciation import load_lines
from duckwalk_appliance.storage import tables
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.storage.timeline import Timeline
from duckwalk_appliance.upkeep.service import Service
from duckwalk_appliance.walk import Event
from duckwalk_firmware import cues
from duckwalk_firmware.body import Body
from duckwalk_models.engines.loading import Engines

_PARTS = {
    "link": mailbox.MIGRATIONS,
    "journal": tables.MIGRATIONS,
    "volume": volume.MIGRATIONS,
    "memory": memory.MIGRATIONS,
}


@dataclass(frozen=True)
class Assembly:
    duck: Duck
    journal: Journal
    engines: Supervisor
    laptops: Laptops
    setup: Setup
    report: Reporter


@contextmanager
def assemble(program: str, body: Body, engines: Engines, config: Config, log: Reporter) -> Iterator[Assembly]:
    """`program` names the store, so that `talk` and `duck` on one machine keep their walks apart."""
    folders, timeline = engines.folders, Timeline()
    report = Broadcast(log, timeline.follow)
    with (
        closing(body),
        only_one(program, folders.state),
        closing(
            Card(folders.state / f"{program}.db", _PARTS, {**mailbox.SHAPES, **tables.SHAPES, **memory.SHAPES})
        ) as card,
        closing(Supervisor(engines, report)) as supervisor,
    ):
        lines = load_lines(folders.config)
        diary, loudness = Journal(card, Mailbox(card.store, "duck"), timeline), volume.Volume(card, lines)
        duck = Duck(body, supervisor, diary, loudness, config.walk, engines.profile, lines, report)
        laptops = Laptops(duck, diary, loudness, folders.config, config.link, report)
        duck.housekeeping.has_a_laptop = laptops.are_expected
        report.listeners.append(laptops.follow)
        keyring = Keyring(folders.config, diary, laptops, report)
        with closing(Setup(duck, body, diary, keyring, folders.config, lines, report)) as setup:
            duck.performers.append(setup)
            yield Assembly(duck, diary, supervisor, laptops, setup, report)


def run_linked(parts: Assembly, stopping: Callable[[], bool]) -> None:
    duck, house, laptops, service = parts.duck, parts.duck.housekeeping, parts.laptops, Service()
    house.put_off = lambda: laptops.tell(Later())
    with closing(laptops):
        laptops.open()
        parts.report(Report("ready", "The duck is ready."))
        house.cue(cues.READY)
        duck.resume()
        service.ready()
        while not (stopping() or house.is_off):
            was_on_a_walk = parts.journal.is_open
            duck.tick()
            if not parts.engines.is_stuck:
                service.progress(time.monotonic())
            if parts.journal.is_open and not was_on_a_walk:
                laptops.tell(WalkStarted())
            for keys, news in laptops.poll(time.monotonic()):
                _take_in(keys.duck, news, parts, service)
            parts.setup.tick(time.monotonic())
            house.is_linked = laptops.any_online
    service.stopping()


def _take_in(laptop: str, news: News, parts: Assembly, service: Service) -> None:
    for change in news.changes:
        service.status(change.line)
        parts.report(change)
    for message in news.received:
        if isinstance(message, Nudge):
            parts.duck.notebook.invite(message.notice)
            if message.notice:  # or the press that is to start it would end a notice walk that was left open
                parts.duck.happen(Event.INVITED)
            parts.duck.happen(Event.NUDGED_GENTLY if message.gentle else Event.NUDGED)
        elif isinstance(message, Breadcrumb):
            parts.report(Report("breadcrumb", "A breadcrumb has arrived."))
        elif isinstance(message, Request):
            parts.setup.run_errand(laptop, message)
    for message in news.delivered:
        if isinstance(message, Walk):
            if not parts.journal.undelivered:  # one chirp for a backlog
                parts.duck.housekeeping.cue(cues.DELIVERED)
            parts.report(Report("delivered", f"The laptop has walk {message.id}.", {"id": message.id}))
