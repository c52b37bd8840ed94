from contextlib import closing

from duckwalk.link import mailbox
from duckwalk.settings.config import BodyConfig
from duckwalk_appliance.speaking import volume
from duckwalk_appliance.speaking.pronunciation import load_lines
from duckwalk_appliance.storage import tables
from duckwalk_appliance.storage.card import Card
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.storage.timeline import Timeline
from duckwalk_appliance.upkeep.housekeeping import Housekeeping
from duckwalk_firmware.simulation.puppet import Puppet
from tests.appliance.test_card import full_card

PARTS = {"link": mailbox.MIGRATIONS, "journal": tables.MIGRATIONS, "volume": volume.MIGRATIONS}


def test_a_full_card_is_warned_of_once_and_again_if_it_fills_after_being_well(home):
    lines, said, warned_s = load_lines(None), [], []
    body = Puppet(BodyConfig(), print, True, None).body
    with closing(body), closing(Card(home / "duck.db", PARTS)) as card:
        journal = Journal(card, mailbox.Mailbox(card.store, "duck"), Timeline())
        house = Housekeeping(body, journal, volume.Volume(card, lines), lines, said.append, lambda _: None)
        for now_s in (100, 200, 5000):
            house.tick(now_s - 10)
            assert not card.is_failing
            with full_card():
                journal.begin()
                house.tick(now_s)
            if house.needs_care:
                house.warn()
                warned_s.append(now_s)
    assert (warned_s, set(said)) == ([100, 5000], {lines.line("lines.full_card")})
