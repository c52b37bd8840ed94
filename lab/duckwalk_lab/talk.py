"""The duck on this computer: its sound card for a body, Enter for the button, and no link, since the laptop is here."""

import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import msgspec
from gpiozero.pins.mock import MockFactory

from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Walk
from duckwalk.reports import Report, until_stopped
from duckwalk.settings.config import load_config
from duckwalk.settings.folders import Folders
from duckwalk.text import typed_lines
from duckwalk_agent.desk.breadcrumb import make_breadcrumb
from duckwalk_agent.desk.repository import project_root
from duckwalk_agent.display import brief_text
from duckwalk_agent.store import open_laptop_store
from duckwalk_agent.walks import find_walk, keep_final_brief, keep_walk
from duckwalk_appliance.assembly import assemble
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.walk import Event, Phase
from duckwalk_firmware.body import Body
from duckwalk_firmware.pins import Pins
from duckwalk_firmware.sound_card import open_sound_card
from duckwalk_lab.story import Story
from duckwalk_models.engines.loading import Engines


def talk(folders: Folders, profile: str | None) -> None:
    config, story = load_config(folders), Story()
    sound_card = open_sound_card(config.body)
    body = Body(Pins(config.body, MockFactory()), None, *sound_card)
    has_asked = threading.Event()

    def report(news: Report) -> None:
        story.follow(news)
        if news.event == "listening":
            has_asked.set()

    def press_on_enter(duck: Duck) -> None:
        for _ in typed_lines():
            if has_asked.is_set():  # an earlier Enter was meant to start the walk, which needs none
                duck.inbox.later(duck.happen)(Event.PRESSED)

    engines = Engines.configured(folders, profile)
    with closing(open_laptop_store(folders)) as store, assemble("talk", body, engines, config.walk, report) as parts:
        duck = parts.duck
        parts.journal.keep_breadcrumb(breadcrumb := make_breadcrumb(store, project_root(Path.cwd()), time.time()))
        story.chapter("Talk when the duck has finished. Press Enter to end the walk.")
        story.line("where", breadcrumb.note)
        threading.Thread(target=press_on_enter, args=[duck], daemon=True).start()
        duck.resume()
        if duck.state.phase == Phase.IDLE:
            duck.happen(Event.HELD)
        stopping = until_stopped()
        while duck.state.phase != Phase.IDLE:
            duck.tick()
            if stopping():
                duck.happen(Event.PRESSED)
        _hand_over(parts.mailbox, store)
        story.chapter("Your brief")
        story.line("", brief_text(find_walk(store, None)))


def _hand_over(outbox: Mailbox, store: sqlite3.Connection) -> None:
    """The draft is final here: the laptop's own model wrote it."""
    for sequence in outbox.waiting(time.time()):
        walk = msgspec.json.decode(outbox.body(sequence), type=Walk)
        keep_walk(store, walk, time.time())
        keep_final_brief(store, walk.id, walk.draft)
        outbox.acknowledge(sequence)
