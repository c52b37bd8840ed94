"""A duck with two laptops, neither of which is there."""

import time

import pytest
from msgspec import json
from msgspec.structs import replace

from duckwalk.link.keys import all_keys, new_keys, save_keys
from duckwalk.messages import Breadcrumb, Brief, Message, Walk
from duckwalk.pairing.code import read_code, spoken
from duckwalk.pairing.errands import Unpair
from duckwalk.settings.config import Config
from duckwalk.settings.folders import Folders
from duckwalk.sound import HEARING_HZ
from duckwalk_appliance.assembly import assemble
from duckwalk_appliance.listening.recognition import recognise
from duckwalk_appliance.speaking.pronunciation import load_lines, pronounce
from duckwalk_appliance.walk import Event
from duckwalk_firmware.simulation.puppet import Puppet
from duckwalk_models.engines.loading import Engines

WORK, PLAY = (replace(new_keys(), is_paired=True) for _ in range(2))


def test_parting_erases_one_laptops_things_and_never_a_walk_unasked(home):
    def unpair(discard_walks=False):
        parts.setup.run_errand(WORK.duck, Unpair("errand", discard_walks))
        outcome = json.decode(mailbox.body(mailbox.waiting(time.time())[-1]), type=Message)
        return outcome.ok, outcome.line

    def stored():
        parts.journal.card.tick(time.monotonic())
        return b"".join(path.read_bytes() for path in home.glob("duck.db*"))

    save_keys(home, [WORK, PLAY])
    config = Config()
    body, engines = Puppet(config.body, print, True, None).body, Engines.configured(Folders.from_environment(), "zero2")
    with assemble("duck", body, engines, config, lambda _: None) as parts:
        mailbox = parts.journal.mailbox
        parts.journal.keep_breadcrumb(Breadcrumb("at work"), WORK.duck)
        for laptop, text in ((WORK, "at work"), (PLAY, "at play")):
            mailbox.post(Walk(laptop.duck, None, (), Brief(text), 1), recipient=laptop.duck)

        assert unpair() == (False, "I have 1 walk to deliver.")
        parts.duck.happen(Event.PRESSED)
        assert unpair(discard_walks=True) == (False, "I'm busy just now. Try again when I'm idle.")
        parts.duck.happen(Event.PRESSED)
        assert (all_keys(home), b"at work" in stored()) == ((WORK, PLAY), True)
        assert unpair(discard_walks=True) == (True, "I've forgotten this laptop, and 1 walk that I had for it.")
        assert (all_keys(home), b"at work" in stored(), b"at play" in stored()) == ((PLAY,), False, True)


@pytest.mark.parametrize("code", ["012345", "678905"])
def test_a_recogniser_makes_out_the_spoken_code(engines, code):
    lines = load_lines(None)
    sound = engines.voice(steady=True).speak(pronounce(lines.line("pairing.code", **spoken(code)), lines))
    assert read_code(recognise(engines.hearing(), sound.at(HEARING_HZ), ()).lower().partition("digits")[2]) == code
