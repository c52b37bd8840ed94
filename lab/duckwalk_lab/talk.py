"""The duck on this computer: its sound card for a body, Enter for the button, and no link, since the laptop is here."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import msgspec
from gpiozero.pins.mock import MockFactory

from duckwalk.messages import Notice, Walk
from duckwalk.reports import Report, until_stopped
from duckwalk.text import typed_lines
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.nudging import policy
from duckwalk_agent.nudging.current import answer
from duckwalk_agent.walks.display import brief_text, unseen_failure
from duckwalk_agent.walks.setting_off import breadcrumb_here, end_handover
from duckwalk_agent.walks.store import find_walk, keep_final_brief, keep_walk, latest_notice_walks, mark_shown
from duckwalk_agent.walks.traces import Traces
from duckwalk_appliance.assembly import assemble
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.noticing.memory import WALKS
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.walk import ON_NOTICE, Event, Phase
from duckwalk_firmware.body import Body
from duckwalk_firmware.pins import Pins
from duckwalk_firmware.sound.card import open_sound_card
from duckwalk_lab.story import Story
from duckwalk_models.engines.loading import Engines


def talk(laptop: Laptop, profile: str | None, notice: Notice = "") -> None:
    config, store, story = laptop.config, laptop.store, Story()
    sound_card = open_sound_card(config.body)
    body = Body(Pins(config.body, MockFactory()), None, *sound_card)
    has_asked, button = threading.Event(), body.pins.button

    def report(news: Report) -> None:
        story.follow(news)
        if news.event in ("listening", "telling"):
            has_asked.set()
        elif news.event in ("pondering", "closing"):
            button.pin.drive_high()  # a note has had its minute

    def enter(duck: Duck) -> None:
        """A key cannot be held, so one Enter puts the button down for a note, and the next lets it up."""
        if duck.state.phase not in ON_NOTICE:
            duck.happen(Event.PRESSED)
        elif button.is_pressed:
            button.pin.drive_high()
        else:
            button.pin.drive_low()

    def press(duck: Duck) -> None:
        if has_asked.is_set():  # an earlier Enter was meant to start the walk, which needs none
            duck.inbox.later(enter)(duck)

    engines = Engines.configured(laptop.folders, profile)
    with assemble("talk", body, engines, config, report) as parts, _on_enter(partial(press, parts.duck)):
        duck = parts.duck
        _remind(parts.journal, store)
        breadcrumb = breadcrumb_here(laptop, time.time())
        parts.journal.keep_breadcrumb(breadcrumb)
        answer(store, policy.Event.ACCEPTED, time.time(), config.agent)
        if notice:
            story.chapter("Press Enter, say what you noticed, and press Enter again. Ctrl-C ends the walk.")
        else:
            story.chapter("Talk when the duck has finished. Press Enter to end the walk.")
            story.line("where", "\n".join([breadcrumb.note, *unseen_failure(breadcrumb)]))
        duck.resume()
        if duck.state.phase == Phase.IDLE:
            duck.notebook.invite(notice)
            duck.happen(Event.PRESSED if notice else Event.HELD)
        stopping = until_stopped()
        while duck.state.phase != Phase.IDLE:
            duck.tick()
            if stopping():
                duck.happen(Event.PRESSED)
        with closing(Traces(config.tracing, report)) as traces:
            is_filed = _hand_over(parts.journal, store, traces)
        if is_filed:
            story.chapter("Your notes" if (latest := find_walk(store, None)).walk.notice else "Your brief")
            story.line("", brief_text(latest))
        elif not notice:
            story.chapter("Nothing was heard, so no walk was kept. If you did speak, run: duckwalk doctor")


@contextmanager
def _on_enter(act: Callable[[], object]) -> Iterator[None]:
    """The thread outlives the walk, so it lets go of the duck: soxr prints a screenful if it is still held at exit."""
    acts = {"enter": act}

    def read() -> None:
        for _ in typed_lines():
            acts.get("enter", lambda: None)()

    threading.Thread(target=read, daemon=True).start()
    try:
        yield
    finally:
        acts.clear()


def _remind(journal: Journal, store: sqlite3.Connection) -> None:
    """No link brings corrections here, so the duck's memory is filled from the laptop's walks, and emptied after."""
    journal.memory.forget_laptop("")
    for walk in latest_notice_walks(store, WALKS):
        journal.memory.keep(walk, "")


def _hand_over(journal: Journal, store: sqlite3.Connection, traces: Traces) -> bool:
    """Whether a walk was kept. Its draft is final here: the laptop's own model wrote it."""
    is_filed = False
    for sequence in journal.mailbox.waiting(time.time()):
        walk = msgspec.json.decode(journal.mailbox.body(sequence), type=Walk)
        if walk.notice or any(turn.heard for turn in walk.turns):  # a false start would hide the last real brief
            keep_walk(store, walk, time.time())
            traces.came_home(walk, time.time())
            keep_final_brief(store, walk.id, walk.draft)
            mark_shown(store, find_walk(store, walk.id).number)
            is_filed = True
        journal.mailbox.acknowledge(sequence)
        journal.erase_delivered(walk)
    journal.memory.forget_laptop("")
    journal.card.wipe_soon()
    journal.card.tick(time.monotonic())
    if is_filed:
        end_handover(store)
    return is_filed
