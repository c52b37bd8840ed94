"""The two ways to pair: over Bluetooth, and by a file on the duck's card."""

import getpass
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import load_keys, save_keys
from duckwalk.pairing.card_file import FILE_NAME, card_text
from duckwalk.pairing.channel import Gone
from duckwalk.pairing.errands import Outcome
from duckwalk.pairing.exchange import Proposal, pair_with_duck
from duckwalk.pairing.network import Network
from duckwalk.storage.files import write_whole
from duckwalk_agent.bluetooth.pairing import find_pairing_duck
from duckwalk_agent.broker.access import access_for_duck
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.pairing.questions import ask_code
from duckwalk_agent.pairing.requests import tell
from duckwalk_agent.shell.spool import agent_is_running

_LOOKING_S = 90
_MOUNTS = ("/Volumes", "/media/{}", "/run/media/{}")


def pair(laptop: Laptop, ask_network: Callable[[], Network | None], card: str | None, is_only: bool) -> None:
    """`card` is None for Bluetooth, or else the boot partition's folder, or empty to look for it."""
    folder, boot_folder = laptop.folders.config, None if card is None else _boot_partition(card)
    keys, broker = load_keys(folder), access_for_duck(laptop.config.link, laptop.folders)
    if keys.is_paired:
        print("This laptop is paired already. If this is another duck, part from the old one first: duckwalk unpair")
    proposal = Proposal(keys, broker, ask_network(), is_only)
    if boot_folder:
        print(f"Wrote {_by_card(proposal, folder, boot_folder)}. The duck reads it as it starts, and then wipes it.")
        is_card = (boot_folder / "config.txt").exists()
        print("Eject the card, and start the duck." if is_card else "Move it to the card, beside config.txt.")
    elif outcome := _over_bluetooth(proposal, folder):
        tell(outcome, "To try a network again, run: duckwalk pair --add-wifi")
    else:
        print("Paired, but the duck did not say how its Wi-Fi went. If it did not join, run: duckwalk pair --add-wifi")
    if not agent_is_running(laptop.folders.state):
        print("The agent is not running. Start it with: duckwalk setup")


def _over_bluetooth(proposal: Proposal, config_folder: Path) -> Outcome | None:
    print("Looking for the duck. If you have not yet, press its button five times.")
    with ExitStack() as radio:
        try:
            channel = radio.enter_context(find_pairing_duck(_LOOKING_S))
        except DuckWalkError as error:
            raise DuckWalkError(f"{error} (Without Bluetooth: duckwalk pair --card)") from None
        with suppress(Gone):
            ask_press = partial(print, "That is its code. Press its button once to accept.")
            return pair_with_duck(channel, proposal, ask_code, ask_press, lambda keys: save_keys(config_folder, [keys]))
    raise DuckWalkError("The duck has gone, or has stopped pairing, and nothing has changed here. Try again.")


def _by_card(proposal: Proposal, config_folder: Path, boot_folder: Path) -> Path:
    """The laptop keeps its secret, so a card that is never booted undoes no pairing."""
    keys, path = replace(proposal.keys, is_paired=True), boot_folder / FILE_NAME
    write_whole(path, card_text(replace(keys, broker=proposal.broker), proposal.network, proposal.is_only).encode())
    save_keys(config_folder, [keys])
    return path


def _boot_partition(given: str) -> Path:
    """Where it is given, or else where desktops mount Raspberry Pi OS's."""
    mounted = (f"{mount.format(getpass.getuser())}/bootfs" for mount in _MOUNTS)
    for folder in map(Path, [os.path.expanduser(given)] if given else mounted):  # noqa: PTH111 (never raises)
        if folder.is_dir():
            return folder
    cause = f"{given} is not a folder" if given else "No card named bootfs is mounted"
    raise DuckWalkError(f"{cause}. Put the duck's card in, and give --card the folder that has its config.txt.")
