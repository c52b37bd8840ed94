"""TLS to a broker: whom to trust, and what to say when the broker is not that one."""

import hashlib
import os
import re
import socket
import ssl
import time
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import Address
from duckwalk.settings.folders import Folders
from duckwalk.text import decode

_PEM = re.compile(r"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----")
_DER_START = b"\x30\x82"
_MAX_FILE_BYTES = 2**20
_NOT_YET_VALID, _EXPIRED, _WRONG_NAME = 9, 10, (62, 64)
"""OpenSSL's X509_V_ERR codes."""
_PROBE_S = 1


def fingerprint(certificate_der: bytes) -> str:
    return hashlib.sha256(certificate_der).hexdigest()


def read_ca(ca_file: str) -> str:
    """As clean PEM, from PEM or DER."""
    if not ca_file:
        return ""
    try:
        with (path := _named(ca_file)).open("rb") as file:
            content = file.read(_MAX_FILE_BYTES)
        if content.startswith(_DER_START):
            pem = ssl.DER_cert_to_PEM_cert(content)
        else:
            bodies = ["\n".join(body.split()) for body in _PEM.findall(decode(content))]
            pem = "".join(f"{ssl.PEM_HEADER}\n{body}\n{ssl.PEM_FOOTER}\n" for body in bodies)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        raise DuckWalkError(f"{ca_file} holds no certificate. Set `ca_file` under [link] to the broker's CA.") from None
    except OSError as error:
        raise DuckWalkError(f"Cannot read {path}: {error.strerror}. Correct `ca_file` under [link].") from None
    return pem


class PinnedTls:
    """One certificate and no other. Neither its dates nor its name matter, so nor does the duck's clock."""

    def __init__(self, pin: str) -> None:
        self._pin = pin
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._context.minimum_version = ssl.TLSVersion.TLSv1_3
        self._context.check_hostname, self._context.verify_mode = False, ssl.CERT_NONE

    def __call__(self, plain: socket.socket) -> ssl.SSLSocket:
        secured = self._context.wrap_socket(plain)
        if fingerprint(secured.getpeercert(binary_form=True) or b"") != self._pin:
            secured.close()
            raise DuckWalkError(
                "A broker answered with a certificate that is not the paired laptop's, and was told nothing. "
                "If the laptop was set up afresh, run there: duckwalk pair"
            )
        return secured


class CheckedTls:
    """A certificate for `host`, from `ca` or else from the system's roots."""

    def __init__(self, host: str, ca: str, cert_file: str, key_file: str) -> None:
        # Not the default context: since Python 3.13 it refuses the CAs that the usual Mosquitto recipes make.
        self._host, self._context = host, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        try:
            if ca:
                self._context.load_verify_locations(cadata=ca)
            else:
                self._context.load_default_certs()
            if cert_file:
                # With no password given, OpenSSL would ask for one on the terminal.
                self._context.load_cert_chain(_named(cert_file), _named(key_file or cert_file), password="")
        except (OSError, ValueError):
            raise DuckWalkError(
                "A certificate or its key will not load. "
                "Set `cert_file` and `key_file` under [link] to readable PEM files that match, with no passphrase."
            ) from None

    def __call__(self, plain: socket.socket) -> ssl.SSLSocket:
        try:
            return self._context.wrap_socket(plain, server_hostname=self._host)
        except ssl.SSLCertVerificationError as error:
            raise DuckWalkError(self._doubt(error)) from None

    def _doubt(self, error: ssl.SSLCertVerificationError) -> str:
        subject, clock = (
            f"The certificate of {self._host}",
            f"by the clock here, which says {time.strftime('%Y-%m-%d')}",
        )
        if error.verify_code == _NOT_YET_VALID:
            return f"{subject} is not valid yet {clock}. Set the clock, or let this machine reach a time server."
        if error.verify_code == _EXPIRED:
            return f"{subject} has expired {clock}. Renew it, or set the clock."
        if error.verify_code in _WRONG_NAME:
            return f"{subject} is for another name. Use that name in `broker` under [link]."
        return f"{subject} is not trusted: {error.verify_message}. Set `ca_file` under [link] to the CA that signed it."


def speaks_tls(address: Address) -> bool:
    try:
        with socket.create_connection(address, _PROBE_S) as plain:
            PinnedTls("no certificate has this")(plain)
    except DuckWalkError:
        return True
    except OSError:
        pass
    return False


def _named(file: str) -> Path:
    """A relative name is in the config folder, since a service has no working folder to speak of."""
    return Folders.from_environment().config / os.path.expanduser(file.strip())  # noqa: PTH111 (never raises)
