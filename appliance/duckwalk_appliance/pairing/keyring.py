"""Changes the duck's keys, erases what belonged to a laptop that has gone, and has the links follow."""

import math
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import Keys, all_keys, save_keys
from duckwalk.messages import Walk
from duckwalk.pairing.errands import Outcome
from duckwalk.pairing.roster import admitted
from duckwalk.reports import Report, Reporter
from duckwalk.text import counted
from duckwalk_appliance.outside.laptops import Laptops
from duckwalk_appliance.storage.journal import Journal

_LAST_WORDS_S = 10
"""An old link stays open so long, for the outcome of the errand that ends it."""


class Keyring:
    def __init__(self, config_folder: Path, journal: Journal, laptops: Laptops, report: Reporter) -> None:
        self._folder, self._journal, self._laptops, self._report = config_folder, journal, laptops, report
        self._changed_s = math.inf
        self._gone: set[str] = set()

    @property
    def known(self) -> tuple[Keys, ...]:
        return all_keys(self._folder)

    def walks_for(self, laptop: str) -> int:
        return self._journal.card.write(partial(self._journal.mailbox.count, Walk, laptop))

    def admit(self, keys: Keys, is_only: bool) -> None:
        self._save(admitted(self.known, keys, is_only), erase_walks=is_only)

    def use_broker(self, laptop: str, broker: BrokerAccess) -> None:
        self._save([replace(keys, broker=broker) if keys.duck == laptop else keys for keys in self.known])

    def part_from(self, laptop: str) -> None:
        self._save([keys for keys in self.known if keys.duck != laptop], erase_walks=True)

    def tick(self, now_s: float) -> None:
        if self._changed_s == math.inf:
            return
        card, mailbox = self._journal.card, self._journal.mailbox
        if now_s - self._changed_s >= _LAST_WORDS_S or not card.write(partial(mailbox.count, Outcome)):
            self._changed_s = math.inf
            self._laptops.open()
            while self._gone:
                card.write(partial(mailbox.withdraw, Outcome, laptop := self._gone.pop()))
                self._journal.forget(laptop)  # a breadcrumb may have come in the meantime

    def _save(self, kept: Sequence[Keys], erase_walks: bool = False) -> None:
        """Walks that are not erased wait for their laptop to pair again, which it does under the same name."""
        gone = {keys.duck for keys in self.known} - {keys.duck for keys in kept}
        try:
            save_keys(self._folder, kept)
        except OSError as error:
            raise DuckWalkError(f"The duck cannot save its keys: {error.strerror}. Check its card.") from None
        self._changed_s, waiting = time.monotonic(), self._journal.undelivered
        self._gone |= gone
        for laptop in gone:
            if erase_walks:
                self._journal.card.write(partial(self._journal.mailbox.withdraw, Walk, laptop))
            self._journal.forget(laptop)
        if erased := waiting - self._journal.undelivered:
            self._report(Report("erased", f"Erased {counted(erased, 'undelivered walk')}, as asked."))
