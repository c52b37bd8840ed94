"""A whole walk on real models, watched for what must never get out."""

import base64
import re
import shutil
import socket
import subprocess
import sys
import urllib.parse
import zlib
from contextlib import closing, suppress

import pytest

from duckwalk_lab.drills.staging.scene import Form, Scene
from duckwalk_lab.drills.verdict import Verdict
from duckwalk_lab.program import command_line
from duckwalk_lab.radio import Radio, free_port
from tests.support.otlp import otlp_receiver
from tests.support.world import duckwalk, mosquitto, printed, program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it watches system calls with strace")

MARKERS = SPOKEN, IN_DIFF, IN_ERROR = "strawberry", "zanzibarquokka", "vermilionwombat"
"""Words, since the recogniser has to hear one, and since redaction would take out what looks like a key."""


def disguises(marker):
    for word in (marker, marker.upper(), marker.title()):
        yield from (word.encode(encoding) for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le"))
        yield from (word.encode().hex().encode(), word.encode().hex().upper().encode())
        yield from ("".join(form % ord(letter) for letter in word).encode() for form in ("\\u%04x", "%%%02X"))
        for shift in range(3):  # the letters at either end depend on what is beside them
            for encode in (base64.b64encode, base64.urlsafe_b64encode):
                yield encode(bytes(shift) + word.encode()).rstrip(b"=")[shift + bool(shift) : -1]


def markers_in(data):
    layers = [bytes(data)]
    for start in re.finditer(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]", layers[0]):
        with suppress(zlib.error):
            layers.append(zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(layers[0][start.start() :]))
    return {marker for marker in MARKERS for form in disguises(marker) if any(form in layer for layer in layers)}


def markers_under(folder):
    """By file, read whole: free pages and the WAL too."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.name: found for path in files if (found := markers_in(path.name.encode() + path.read_bytes()))}


@pytest.mark.parametrize(
    "hide",
    [
        lambda text: base64.b64encode(b"a" + text.encode()),
        lambda text: base64.b64encode(b"ab" + text.upper().encode() + b"!"),
        lambda text: b"head" + zlib.compress(text.encode() * 9),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode().hex().encode(),
        lambda text: urllib.parse.quote(f"a {text}").encode(),
    ],
)
def test_the_search_sees_through_the_usual_encodings(hide):
    assert (markers_in(hide(f"the {SPOKEN} is")), markers_in(hide("the raspberry is"))) == ({SPOKEN}, set())


def strace(log, calls):
    """Each thread gets a file of its own, so that no call is cut in two by another's."""
    return [program("strace"), "-ff", "--seccomp-bpf", "-qq", "-s", "4096", "-e", f"trace={calls}", "-o", str(log)]


def calls_in(log):
    return "".join(path.read_text() for path in log.parent.glob(f"{log.name}.*"))


def test_a_marker_in_speech_a_diff_and_an_error_shows_nowhere_but_in_the_walk(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    with (
        mosquitto(port := free_port()),
        closing(Radio(port)) as broker,  # both ends go through it, so it carries all that the broker sees
        otlp_receiver() as traces,
        Scene(tmp_path, Form("zero2", is_short=False), Verdict("canary")) as scene,
    ):
        scene.prepare({"tracing": {"endpoint": traces.url}}, broker.port)
        laptop, duck, shop = scene.rig.laptop_home, scene.rig.duck_home, scene.shop
        scene.rig.wrapper = [*strace(calls := tmp_path / "calls", "execve,openat,creat"), "-D"]
        (shop.folder / "paging.py").write_text(
            f"def count_pages(orders, per_page):\n    {IN_DIFF} = 1\n    raise ValueError('{IN_ERROR[::-1]}'[::-1])\n"
        )
        scene.start()
        shop.run_tests(laptop)
        scene.duck.wait_for("breadcrumb")
        scene.walker.set_off(scene.duck)
        scene.radio.cut()
        scene.walker.take_turn(scene.duck, f"I will print the {SPOKEN} before the report runs.")
        scene.walker.come_home(scene.duck)
        assert set().union(*markers_under(duck).values()) == set(MARKERS)
        scene.radio.restore()
        scene.settle()
        scene.until("the duck to erase the walk", lambda: not markers_under(duck), timeout_s=30)

        walk = printed(duckwalk("brief", "--json", DUCKWALK_HOME=laptop))[0]
        travelled = [walk["text"], walk["breadcrumb"]["diff"], walk["breadcrumb"]["error"]]
        assert [marker in text.lower() for marker, text in zip(MARKERS, travelled, strict=True)] == [True] * 3
        private = [
            path for home in (laptop, duck) for path in home.iterdir() if re.search(r"\.db|keys|\.pem", path.name)
        ]
        assert {path.name: path.stat().st_mode & 0o077 for path in private if path.stat().st_mode & 0o077} == {}
        assert markers_under(laptop).keys() <= {"laptop.db", "laptop.db-wal", "prompt-brief"}
        (laptop / "laptop.db.damaged-1").write_text(SPOKEN)
        assert printed(duckwalk("forget", "--all", "--yes", "--json", DUCKWALK_HOME=laptop))[0]["walks"] == 1
        assert (markers_under(laptop), markers_under(duck)) == ({}, {})
        for running in (scene.duck, scene.agent):
            scene.stop(running)

    logs = "\n".join(
        [*(report.line for report in scene.agent.seen + scene.duck.seen), scene.agent.errors, scene.duck.errors]
    )
    watched = {
        "broker": broker.carried,
        "traces": traces.bytes,
        "logs": logs.encode(),
        "commands": calls_in(calls).encode(),
    }
    signs_of_life = {
        "broker": b"homeassistant/device",
        "traces": b"final_brief",
        "logs": b"come home",
        "commands": b"engines.worker",
    }
    assert {
        place: (signs_of_life[place] in data, markers_in(data)) for place, data in watched.items()
    } == dict.fromkeys(watched, (True, set()))
    assert (markers_under(temporary), markers_under(laptop), markers_under(duck)) == ({}, {}, {})
    written = set(re.findall(r'openat\(\w+, "([^"]+)", [^)\n]*O_(?:WRONLY|RDWR)', calls_in(calls)))
    assert str(scene.duck_store) in written
    assert {path for path in written if not path.startswith((f"{laptop}/", f"{duck}/", "/dev/null"))} == set()


def reached_for(log):
    """The addresses that were dialled; and those that no traced program listens on, with every look-up."""
    text = calls_in(log)
    place = r'sin6?_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"'
    own = set(re.findall(rf"\b(?:bind|getsockname)\b.*?{place}", text))
    dialled = set(re.findall(rf"\b(?:connect|sendto|sendmm?sg)\(.*?{place}", text))
    exposed = {(port, host) for port, host in own if host not in ("127.0.0.1", "::1")}
    lookups = set(re.findall(r'"(/etc/resolv\.conf|/etc/hosts|/run/systemd/resolve/[^"]*)"', text))
    return dialled, (dialled - own) | exposed | lookups | set(
        re.findall(r"AF_BLUETOOTH|AF_PACKET|IP_ADD_MEMBERSHIP", text)
    )


def test_a_walk_makes_no_connection_and_looks_up_no_name_that_was_not_configured(tmp_path):
    """Where it may, it runs in a network namespace, so that what it does try goes nowhere."""
    alone = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'PATH="$PATH:/usr/sbin"; ip link set lo up && exec "$@"',
        "-",
    ]
    is_allowed = shutil.which("unshare") and subprocess.run([*alone, "true"], capture_output=True).returncode == 0
    demo = command_line(
        "demo", "--json", "--profile", "zero2", "--say", "I will print the total before the report runs."
    )
    traced = [*strace(log := tmp_path / "calls", "%network,openat"), *demo]
    done = subprocess.run([*alone, *traced] if is_allowed else traced, capture_output=True, text=True)
    assert "total" in printed(done)[0]["brief"]["next_step"]
    dialled, unasked = reached_for(log)
    assert (len(dialled) >= 2, unasked) == (True, set())


def test_the_watch_sees_a_connection_and_a_datagram_from_native_code(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        ports = [str(one.getsockname()[1]) for one in (stream, datagrams)]
        script = "echo > /dev/tcp/127.0.0.1/{}; echo > /dev/udp/127.0.0.1/{}; : < /etc/hosts".format(*ports)
        subprocess.run([*strace(tmp_path / "calls", "%network,openat"), "bash", "-c", script], check=True)
    assert reached_for(tmp_path / "calls")[1] == {*((port, "127.0.0.1") for port in ports), "/etc/hosts"}
