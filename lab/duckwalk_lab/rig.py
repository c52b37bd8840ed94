"""A laptop and a duck on one machine: two homes with one key, and a radio between them."""

import json
import shutil
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from duckwalk.link.keys import load_keys
from duckwalk.reports import Reporter
from duckwalk.sound import Sound
from duckwalk_firmware.sound.files import write_file
from duckwalk_lab.program import Program
from duckwalk_lab.radio import Radio, free_port

Settings = Mapping[str, Mapping[str, object]]

_NO_OTHER_PROGRAMS = {"activitywatch_port": 0}


class Rig(ExitStack):
    """Leaving it stops everything that it started."""

    def __init__(self, folder: Path, settings: Settings, broker_port: int | None = None) -> None:
        """With `broker_port`, both ends use the broker that is there, and the agent runs none."""
        super().__init__()
        self.folder = folder
        self.module = "duckwalk"
        self.wrapper: Sequence[str] = ()
        """What runs the two programs, and a command that execs each."""
        self.laptop_home, self.duck_home = folder / "laptop", folder / "duck"
        self.broker_port = port = broker_port or free_port()
        self.radio = self.enter_context(closing(Radio(port)))
        laptop_link = {"broker": f"127.0.0.1:{port}"} if broker_port else {"port": port}
        settings = {**settings, "walk": {"notice": "never", **settings.get("walk", {})}}  # its walks are for talking
        write_config(self.laptop_home, {**settings, "link": laptop_link, "agent": _NO_OTHER_PROGRAMS})
        write_config(self.duck_home, {**settings, "link": {"broker": f"127.0.0.1:{self.radio.port}"}})
        load_keys(self.laptop_home)
        shutil.copy2(self.laptop_home / "keys.json", self.duck_home)

    def start_agent(self, on_report: Reporter = lambda _: None) -> Program:
        return self._start(self.laptop_home, ["agent"], on_report)

    def start_duck(
        self,
        hurry: bool = True,
        on_report: Reporter = lambda _: None,
        wrapper: Sequence[str] = (),
        keeps_sound: bool = True,
    ) -> Program:
        arguments = ["duck", "--simulate", *["--save", str(self.folder / "sound")] * keeps_sound, *["--hurry"] * hurry]
        return self._start(self.duck_home, arguments, on_report, wrapper)

    def let_time_pass(self, minutes: float) -> None:
        """At the desk: all that the agent has seen so far becomes that much older."""
        with closing(sqlite3.connect(self.laptop_home / "laptop.db", timeout=10)) as store, store:
            store.execute(
                "UPDATE signals SET t = t - ?1, body = CAST(json_set(CAST(body AS TEXT), '$.t', t - ?1) AS BLOB)",
                (minutes * 60,),
            )

    def say(self, duck: Program, sound: Sound) -> None:
        (path := self.folder / "walker.wav").unlink(missing_ok=True)  # the duck may still be reading the last
        write_file(path, sound)
        duck.tell(f"say {path}")

    def _start(self, home: Path, arguments: list[str], on_report: Reporter, wrapper: Sequence[str] = ()) -> Program:
        program = Program(home, *arguments, on_report=on_report, wrapper=[*self.wrapper, *wrapper], module=self.module)
        return self.enter_context(closing(program))


def write_config(home: Path, settings: Settings) -> None:
    home.mkdir(parents=True, exist_ok=True)
    lines = [
        f"{name}.{key} = {json.dumps(value, ensure_ascii=False)}"
        for name, table in settings.items()
        for key, value in table.items()
    ]
    (home / "config.toml").write_text("\n".join(["version = 1", *lines, ""]), encoding="utf-8")
