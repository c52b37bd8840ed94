"""What you can ask of a paired duck: another network, a headset, a new broker, or to part."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import load_keys, new_keys, save_keys
from duckwalk.pairing.errands import MAX_NAME_CHARACTERS, JoinWifi, Outcome, PairHeadset, Unpair, UseBroker
from duckwalk.pairing.network import Network
from duckwalk.text import printable
from duckwalk_agent.broker.access import access_for_duck
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.link.reach import duck_is_there
from duckwalk_agent.pairing.errands import NoAnswer, new_id, send_errand

_QUICK_S = 20
"""For an errand that waits on no radio."""
_PAIR_AGAIN = "Pairing again does it over Bluetooth: duckwalk pair"


def add_wifi(laptop: Laptop, ask_network: Callable[[], Network | None]) -> None:
    duck = _reachable_duck(laptop, _PAIR_AGAIN)
    if (network := ask_network()) is None:
        raise DuckWalkError("No network was named. Type its name, or give it after --add-wifi.")
    print("Asking the duck.")
    tell(send_errand(laptop, duck, JoinWifi(new_id(), network)), "Try again; if it is somewhere else, with --later.")


def add_headset(laptop: Laptop, name: str) -> None:
    if len(name) > MAX_NAME_CHARACTERS:
        raise DuckWalkError(f"No headset's name has over {MAX_NAME_CHARACTERS} characters. Give any part of it.")
    duck = _reachable_duck(laptop)
    print("The duck is looking for a headset. Put yours in pairing mode, close to it.")
    tell(send_errand(laptop, duck, PairHeadset(new_id(), printable(name))), "Then run: duckwalk pair --headset [NAME]")


def send_broker(laptop: Laptop) -> None:
    duck, broker = _reachable_duck(laptop, _PAIR_AGAIN), access_for_duck(laptop.config.link, laptop.folders)
    tell(send_errand(laptop, duck, UseBroker(new_id(), broker), _QUICK_S))


def unpair(laptop: Laptop, is_forced: bool) -> None:
    """The duck's name is kept, so that pairing again replaces what a missing duck has, and brings its walks home."""
    keys = load_keys(laptop.folders.config)
    if not keys.is_paired:
        print("This laptop has no duck.")
        return
    outcome = None
    if not is_forced:
        duck = _reachable_duck(laptop, "It may hold walks. If it is lost, run: duckwalk unpair --force")
        outcome = send_errand(laptop, duck, Unpair(new_id()), _QUICK_S)
        tell(outcome, "Try again in a moment, or part all the same with: duckwalk unpair --force")
    elif duck_is_there(laptop):
        with suppress(NoAnswer):
            outcome = send_errand(laptop, keys.duck, Unpair(new_id(), discard_walks=True), _QUICK_S)
    save_keys(laptop.folders.config, [replace(new_keys(), duck=keys.duck)])
    if outcome and outcome.ok:
        print("Unpaired, at both ends. Your walks are still on this laptop.")
        return
    print("Unpaired here, and the duck is shut out. It was not told, and keeps any walk that it has not delivered.")
    print("If it turns up, pairing again brings those home.")
    if laptop.config.link.broker:
        print("If it is lost, change the password that it has for your broker.")


def tell(outcome: Outcome, remedy: str = "") -> None:
    line = f"The duck says: {printable(outcome.line)}"
    if not outcome.ok:
        raise DuckWalkError(f"{line} {remedy}")
    print(line)


def _reachable_duck(laptop: Laptop, otherwise: str = "") -> str:
    if not (keys := load_keys(laptop.folders.config)).is_paired:
        raise DuckWalkError("This laptop has no duck yet. Run: duckwalk pair")
    if not duck_is_there(laptop):
        raise DuckWalkError(f"The duck is not connected. Check that it and the agent are running. {otherwise}")
    return keys.duck
