"""Brokers to test against, the ends that join them, and a client that says exactly the bytes it is given."""

import datetime
import os
import pwd
import socket
import subprocess
from contextlib import closing, contextmanager, suppress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from msgspec.structs import replace

from duckwalk.link.keys import new_keys
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from tests.support.world import program, server

PAIRED = replace(new_keys(), is_paired=True)


@contextmanager
def joining(config, keys, end):
    """A transport, with all that it receives in `heard`."""
    with closing(MqttTransport(config, Topics(keys.duck, end), keys)) as transport:
        transport.heard = []
        transport.open(lambda *message: transport.heard.append(message))
        yield transport


def certificate(folder, name, issuer=None, days=(-1, 30)):
    """Writes NAME.pem and NAME.key, for the host `name`. Without an issuer it is a CA. Gives what signs others."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    signer, signing_key = issuer or (subject, key)
    span = [datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=day) for day in days]
    draft = x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number(), *span)
    extension = x509.SubjectAlternativeName([x509.DNSName(name)]) if issuer else x509.BasicConstraints(True, None)
    signed, pem = draft.add_extension(extension, False).sign(signing_key, hashes.SHA256()), serialization.Encoding.PEM
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.pem").write_bytes(signed.public_bytes(pem))
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / f"{name}.key").write_bytes(private)
    return subject, key


def guarded_mosquitto(folder, listeners, passwords, acl):
    """`listeners` has the lines of config for each port."""
    (folder / "passwords").write_text("".join(f"{user}:{password}\n" for user, password in passwords.items()))
    subprocess.run([program("mosquitto_passwd"), "-U", folder / "passwords"], check=True, capture_output=True)
    (folder / "acl").write_text(acl)
    lines = [
        f"user {pwd.getpwuid(os.geteuid()).pw_name}",
        f"password_file {folder}/passwords",
        f"acl_file {folder}/acl",
    ]
    for port, settings in listeners.items():
        lines += [f"listener {port} 127.0.0.1", *settings]
    (folder / "mosquitto.conf").write_text("\n".join([*lines, ""]))
    return server([program("mosquitto"), "-c", folder / "mosquitto.conf"], port)


def field(text):
    data = text.encode() if isinstance(text, str) else text
    return len(data).to_bytes(2) + data


def framed(first_byte, body=b"", length=None):
    """Written apart from the product's own, so that each checks the other."""
    left, digits = len(body) if length is None else length, []
    while left > 127:
        digits.append(left & 127 | 128)
        left >>= 7
    return bytes([first_byte, *digits, left]) + body


def connect(username="", password="", will="", name="", keepalive_s=0):
    flags = 0x02 | 0xC0 * bool(username) | 0x24 * bool(will)
    fields = [name, *[will, "gone"] * bool(will), *[username, password] * bool(username)]
    return framed(0x10, field("MQTT") + bytes([4, flags]) + keepalive_s.to_bytes(2) + b"".join(map(field, fields)))


def publish(topic, payload=b"x", retain=False):
    return framed(0x30 | retain, field(topic) + payload)


def subscribe(*filters):
    return framed(0x82, b"\0\1" + b"".join(field(topics) + b"\0" for topics in filters))


PING, PONG, WELCOME = b"\xc0\0", b"\xd0\0", b"\x20\2\0\0"


class Wire(socket.socket):
    def __init__(self, port, host="127.0.0.1", source=""):
        super().__init__()
        self.settimeout(10)
        if source:
            self.bind((source, 0))
        self.connect((host, port))

    def ask(self, data=b""):
        """All that comes up to the answer to a ping, or else until the other side hangs up, which adds `END`."""
        answer = b""
        with suppress(ConnectionError):
            self.sendall(data + PING)
            while more := self.recv(65536):
                if (answer := answer + more).endswith(PONG):
                    return answer.removesuffix(PONG)
        return answer + b"END"

    def is_hung_up_on(self):
        """Waits for it, saying nothing."""
        with suppress(ConnectionError):
            while self.recv(65536):
                pass
        return True
