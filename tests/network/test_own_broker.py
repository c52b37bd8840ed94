"""A broker of the user's own: Mosquitto with passwords, TLS, and the ACL that docs/network.md gives."""

import re
import ssl

import pytest
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.network.trust import read_ca
from duckwalk.link.topics import Topics
from duckwalk.settings.config import load_config
from duckwalk.settings.folders import Folders
from duckwalk.settings.link_config import LinkConfig
from duckwalk_agent.broker import access
from duckwalk_lab.radio import free_port
from tests.support.brokers import PAIRED, Wire, certificate, connect, guarded_mosquitto, joining, publish
from tests.support.world import ROOT, until

under = Topics(PAIRED.duck, "duck").under
PASSWORDS = {"laptop": "pässword one", "duck": "two", "guest": "three"}


@pytest.fixture(scope="module")
def mosquitto(tmp_path_factory):
    """`mosquitto(listener, **settings)` is the laptop's config for that listener."""
    folder = tmp_path_factory.mktemp("mosquitto")
    ca, listeners, ports = certificate(folder, "ca"), {}, {}
    certificate(folder, "other-ca")
    certificate(folder, "client", ca)
    for name, days in {"good": (-1, 30), "expired": (-9, -1), "early": (5, 30), "mutual": (-1, 30)}.items():
        certificate(folder / name, "localhost", ca, days)
        files = [f"certfile {folder}/{name}/localhost.pem", f"keyfile {folder}/{name}/localhost.key"]
        strictness = f"require_certificate {str(name == 'mutual').lower()}"
        listeners[ports.setdefault(name, free_port())] = [f"cafile {folder}/ca.pem", *files, strictness]
    listeners[ports.setdefault("plain", free_port())] = []
    acl = re.search(r"(?s)```\n(user laptop\n.*?)```", (ROOT / "docs/network.md").read_text())[1]

    def config(listener, url="mqtts://localhost", **settings):
        settings = {"username": "laptop", "password": PASSWORDS["laptop"], "ca_file": "ca.pem"} | settings
        settings |= {name: file and str(folder / file) for name, file in settings.items() if name.endswith("_file")}
        return LinkConfig(f"{url}:{ports[listener]}", **settings)

    config.ports, config.folder = ports, folder
    with guarded_mosquitto(folder, listeners, PASSWORDS, acl.replace("duck-3f9a1c", PAIRED.duck)):
        yield config


@pytest.mark.parametrize(
    ("listener", "settings"),
    [("good", {}), ("plain", {"url": "MQTT://127.0.0.1", "ca_file": ""}), ("good", {"ca_file": "good/localhost.pem"})],
)
def test_a_duck_with_no_config_reaches_its_laptop_by_what_pairing_sent(mosquitto, listener, settings):
    config = mosquitto(listener, listen="127.0.0.1", duck_username="duck", duck_password="two", **settings)
    keys = replace(PAIRED, broker=access.access_for_duck(config, Folders.from_environment()))
    assert (keys.broker.username, keys.broker.password) == ("duck", "two")
    with joining(config, PAIRED, "laptop") as laptop, joining(LinkConfig(), keys, "duck") as duck:
        until(lambda: laptop.connected and duck.connected, 10)
        duck.publish(under("to-laptop"), b"walk")
        laptop.publish(under("to-duck"), b"nudge")
        until(lambda: (under("to-laptop"), b"walk") in laptop.heard and (under("to-duck"), b"nudge") in duck.heard, 10)


def test_the_systems_roots_and_a_client_certificate_serve(mosquitto, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(mosquitto.folder / "ca.pem"))
    with joining(
        mosquitto("mutual", ca_file="", cert_file="client.pem", key_file="client.key"), PAIRED, "laptop"
    ) as end:
        until(lambda: end.connected, 10)


@pytest.mark.parametrize(
    ("listener", "settings", "words"),
    [
        ("good", {"password": "wrong"}, "not authorized. Check `username` and `password`"),
        ("good", {"ca_file": ""}, "not trusted: .* Set `ca_file`"),
        ("good", {"ca_file": "other-ca.pem"}, "not trusted: .* Set `ca_file`"),
        ("good", {"ca_file": "nowhere.pem"}, "Cannot read .* Correct `ca_file`"),
        ("good", {"ca_file": "ca.key"}, "holds no certificate"),
        ("good", {"url": "mqtts://127.0.0.1"}, "for another name"),
        ("early", {}, "not valid yet by the clock here, which says .* Set the clock"),
        ("expired", {}, "has expired .* Renew it"),
        ("mutual", {}, "a client certificate, set `cert_file`"),
        ("mutual", {"cert_file": "client.pem", "key_file": "ca.key"}, "will not load"),
        ("good", {"url": "localhost", "ca_file": ""}, "with mqtts://"),
        ("plain", {}, "TLS fails .* its port for TLS"),
        ("good", {"username": "guest", "password": "three"}, "Nothing under duckwalk/.* the rights in"),
    ],
)
def test_each_refusal_is_one_line_with_its_remedy(mosquitto, monkeypatch, listener, settings, words):
    monkeypatch.setattr("duckwalk.link.mqtt.ANSWER_S", 0.2)
    with joining(config := mosquitto(listener, **settings), PAIRED, "laptop") as laptop:
        line = until(lambda: laptop.refusal, 10)
    assert re.fullmatch(f".*{words}.*", line)
    assert not laptop.connected
    assert config.password not in line


def test_a_giant_is_cut_short_and_what_follows_a_retained_one_arrives(mosquitto):
    with Wire(mosquitto.ports["plain"]) as duck:
        duck.ask(connect("duck", "two") + publish(under("to-laptop"), b"x" * 1_900_000, retain=True))
        with joining(mosquitto("good"), PAIRED, "laptop") as laptop:
            until(lambda: laptop.connected, 10)
            duck.ask(publish(under("to-laptop"), b"x" * 1_900_000) + publish(under("to-laptop"), b"", retain=True))
            until(lambda: (under("to-laptop"), b"") in laptop.heard, 10)
    assert 1_500_000 < max(len(payload) for _, payload in laptop.heard) < 1_502_000


def test_a_ca_file_reads_the_same_however_it_was_saved_and_is_found_beside_the_config(mosquitto, home):
    pem = (mosquitto.folder / "ca.pem").read_text()
    saved = [
        f"\ufeffMy CA\n\n{pem}\n".replace("\n", " \r\n").encode(),
        pem.encode("utf-16"),
        ssl.PEM_cert_to_DER_cert(pem),
    ]
    for content in saved:
        (home / "ca.crt").write_bytes(content)
        assert read_ca("ca.crt") == pem


def test_a_broker_on_localhost_is_another_address_to_the_duck(monkeypatch):
    def for_duck(**settings):
        found = access.access_for_duck(LinkConfig("localhost", **settings), Folders.from_environment())
        return found.url, found.addresses

    monkeypatch.setattr(access, "lan_addresses", lambda: {"192.0.2.7": 2})
    assert for_duck() == ("localhost", (("192.0.2.7", 1883),))
    assert for_duck(duck_broker="desk.example") == ("desk.example", ())
    monkeypatch.setattr(access, "lan_addresses", dict)
    with pytest.raises(DuckWalkError, match="`duck_broker`"):
        for_duck()


@pytest.mark.parametrize(
    "setting",
    [
        'broker = "ws://a"',
        'broker = "mqtts://:b@a"',
        'broker = "a..b"',
        'broker = "my broker"',
        f'broker = "a/{"b" * 300}"',
        'duck_broker = "a:b"',
        'duck_broker = "a"',
        'key_file = "client.key"',
        'cert_file = "client.pem"\nbroker = "a"',
        'listen = "eth0"',
        'password = "b"',
        'ca_file = "ca.pem"\nbroker = "a"',
    ],
)
def test_a_bad_setting_is_named(home, setting):
    (home / "config.toml").write_text(f"[link]\n{setting}")
    with pytest.raises(DuckWalkError, match=f"`link.{setting.split()[0]}`"):
        load_config(Folders.from_environment())
