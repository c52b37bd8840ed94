"""The drill in which the agent and the duck are sent rubbish."""

import json
import logging
import random
import re
import socket
import threading
from contextlib import suppress

from paho.mqtt.publish import multiple

from duckwalk.link.envelope import MAX_BYTES, seal
from duckwalk.link.keys import Keys, load_keys, new_keys
from duckwalk.link.network.ways import device_login
from duckwalk.link.topics import End, Topics
from duckwalk_agent.editors.endpoint import ROUTE, SOCKET_NAME
from duckwalk_lab.drills.staging.evidence import count, rows
from duckwalk_lab.drills.staging.scene import Scene

_REASONS = {"garbage", "oversized", "stranger", "forged", "newer", "repeat"}
_ENDS: tuple[End, End] = ("duck", "laptop")
_NUDGE = b'{"type": "nudge", "reason": "", "score": 1}'
_SIGNALS = (b"{", b"[" * 100_000, b"\xff\xfe\x00", b'{"kind": "run", "folder": "/", "command": 7, "status": 1e999}')


def malformed(scene: Scene) -> None:
    """Garbage, forged, oversized and replayed messages go to both ends, and bad signals to the agent."""
    scene.prepare()
    scene.start()
    scene.walk()
    scene.settle()
    # If the rubbish kills the agent, and so its broker, paho tries again for ever.
    (sending := threading.Thread(target=_send_rubbish, args=[scene], daemon=True)).start()
    scene.until("the broker to take the rubbish", lambda: not sending.is_alive())
    with (scene.rig.laptop_home / "spool").open("ab") as spool:
        spool.write(random.Random(0).randbytes(100_000) + b"\x1e1\0" + b"9" * 5000 + b"\0\0\x1d")
    scene.verdict.check("each bad signal was refused", {_post(scene, signal) for signal in _SIGNALS} == {b"400"})
    scene.until("the agent to count each kind of bad message", lambda: _dropped(scene) >= _REASONS)
    scene.walk()
    scene.finish()
    scene.verdict.check("no bad signal was kept", not count(scene.laptop_store, "signals WHERE kind != 'break'"))
    scene.verdict.check("no bad message was applied", not count(scene.duck_store, "applied"))


def _send_rubbish(scene: Scene) -> None:
    logging.getLogger("paho").addHandler(logging.NullHandler())  # it complains of its own goodbye
    keys = load_keys(scene.rig.laptop_home)
    replays = re.findall(rb'\{"version":1,"sender":"duck-.*?\}', bytes(scene.radio.carried))
    for end in _ENDS:
        topic, login = Topics(keys.duck, end).outgoing, device_login(keys, end)
        messages = [(topic, payload, 1, False) for payload in _rubbish(keys, topic) + replays]
        with suppress(OSError):  # the drill's own wait says why
            multiple(messages, "127.0.0.1", scene.rig.broker_port, auth=login._asdict())  # type: ignore[arg-type]


def _rubbish(keys: Keys, topic: str) -> list[bytes]:
    sealed = seal(_NUDGE, keys, topic, "someone", 1)
    return [
        b"",
        b"[" * 100_000,
        sealed[:-9],
        b" " * (MAX_BYTES + 1),
        sealed.replace(b'"sequence":1', b'"sequence":2'),
        seal(_NUDGE, new_keys(), topic, "someone", 1),
        seal(b'{"type": "from_a_later_release"}', keys, topic, "someone", 1),
        seal(b'{"type": "nudge", "reason": "\xff", "score": 1}', keys, topic, "someone", 1),
    ]


def _post(scene: Scene, body: bytes) -> bytes:
    """The answer's status."""
    with socket.socket(socket.AF_UNIX) as editor, suppress(OSError):
        editor.connect(str(scene.rig.laptop_home / SOCKET_NAME))
        editor.sendall(f"POST {ROUTE} HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        return editor.recv(12)[-3:]
    return b""


def _dropped(scene: Scene) -> set[str]:
    views = rows(scene.laptop_store, "SELECT body FROM memory WHERE name = 'AgentView'")
    return {reason for (view,) in views for reason in json.loads(view).get("dropped", {})}
