"""The file on the card's boot partition, which pairs a duck with no Bluetooth."""

import json
from base64 import b64encode
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import Keys
from duckwalk.pairing.network import Network
from duckwalk.settings.toml_files import FORMAT_VERSION, Table, flattened, read_toml, refuse_unknown

FILE_NAME = "duckwalk-pairing.toml"
_HEADING = f"""\
# Pairs a duck with a laptop. The duck reads this as it starts, and then wipes it. Until then, keep it secret.
version = {FORMAT_VERSION}
"""
_WIFI_EXAMPLE = '\n# [wifi]\n# name = "My network"\n# password = ""\n'
_ESCAPES = {code: f"\\u{code:04x}" for code in (0x7F, 0xA0)}
"""TOML forbids the one, and our reader takes a bare no-break space for a space."""
_SETTINGS = [
    *(f"wifi.{name}" for name in Network.__struct_fields__),
    *(f"laptop.{name}" for name in ("duck", "key_id", "secret", "only")),
    *(f"broker.{name}" for name in BrokerAccess.__struct_fields__),
]


class _Laptop(Keys, frozen=True):
    only: bool = False


class _Sections(Struct):
    wifi: Network | None = None
    laptop: _Laptop | None = None
    broker: BrokerAccess | None = None


class CardFile(Struct, frozen=True):
    keys: Keys | None
    """A file without them only adds a network."""
    network: Network | None
    is_only: bool = False


def card_text(keys: Keys, network: Network | None, is_only: bool) -> str:
    laptop = {"duck": keys.duck, "key_id": keys.key_id, "secret": b64encode(keys.secret).decode(), "only": is_only}
    wifi = _section("wifi", asdict(network)) if network else _WIFI_EXAMPLE
    return _HEADING + wifi + _section("laptop", laptop) + _section("broker", asdict(keys.broker or BrokerAccess()))


def read_card_file(path: Path) -> CardFile:
    """No error quotes a value, since it is written where anyone can read it."""
    table = read_toml(path)
    refuse_unknown(flattened(table), _SETTINGS, path)
    for key in ("name", "password"):
        if not isinstance(table.get("wifi", {}).get(key, ""), str):
            raise DuckWalkError(f"`{key}` under [wifi] in {path} is not text. Put it in double quotes.")
    try:
        saved = msgspec.convert(table, _Sections, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "").replace(" - at ", ", for ")
        raise DuckWalkError(f"Bad setting in {path}: {cause}. Mend it, or run again: duckwalk pair --card") from None
    if (laptop := saved.laptop) is None:
        if saved.broker or not saved.wifi:
            raise DuckWalkError(f"{path} has no [laptop] section. Write it again with: duckwalk pair --card")
        return CardFile(None, saved.wifi)
    keys = Keys(laptop.duck, laptop.key_id, laptop.secret, is_paired=True, broker=saved.broker or BrokerAccess())
    return CardFile(keys, saved.wifi, laptop.only)


def _section(name: str, settings: Table) -> str:
    """JSON's strings, lists and booleans are TOML's too."""
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
    return "\n".join(["", f"[{name}]", *lines, ""]).translate(_ESCAPES)
