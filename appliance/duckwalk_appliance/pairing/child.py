"""A process for one job on the radios. They block, and their libraries must not stay in the duck's memory."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from duckwalk_appliance.child import start_child
from duckwalk_appliance.inbox import Inbox
from duckwalk_appliance.pairing.notes import Job, Note


class Child:
    def __init__(self, job: Job, config_folder: Path, inbox: Inbox, noted: Callable[[Note | None], None]) -> None:
        """`noted` is called on the duck's thread until `stop`, and with None if the process dies."""
        self._noted, self._is_stopped = noted, False
        self._process, self._pipe = start_child("duckwalk_appliance.pairing.worker")
        self.answer((job, config_folder))
        threading.Thread(target=self._listen, args=[inbox.later(self._pass_on)], daemon=True).start()

    def answer(self, reply: object) -> None:
        with suppress(OSError):  # its death is on its way to `noted`
            self._pipe.send(reply)

    def stop(self) -> None:
        """BlueZ withdraws whatever a process had offered, however it ends."""
        self._is_stopped = True
        self._process.kill()

    def _listen(self, post: Callable[[Note | None], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                post(self._pipe.recv())
        self._process.wait()
        post(None)

    def _pass_on(self, note: Note | None) -> None:
        if not self._is_stopped:
            self._noted(note)
