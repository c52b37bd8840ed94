"""The embedded broker's self-signed certificate, which a duck pins at pairing. It is kept with its key."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from duckwalk.errors import DuckWalkError
from duckwalk.link.network.trust import fingerprint
from duckwalk.storage.files import write_whole

FILE_NAME = "broker.pem"
_ALWAYS = datetime(1970, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
"""The second is RFC 5280's "no expiry". Nor do they tell when the laptop was paired."""


def server_tls(config_folder: Path) -> tuple[ssl.SSLContext, str]:
    """The listener's context, and its certificate's fingerprint. The certificate is made on first use."""
    if not (path := config_folder / FILE_NAME).exists():
        with suppress(FileExistsError):  # the agent and `pair` may both be here
            write_whole(path, _new_pem(), replace=False)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version, context.num_tickets = ssl.TLSVersion.TLSv1_3, 0
    try:
        context.load_cert_chain(path, password="")
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (OSError, ValueError):
        raise DuckWalkError(f"{path} is damaged or unreadable. Delete it, and run: duckwalk pair") from None
    return context, fingerprint(certificate.public_bytes(serialization.Encoding.DER))


def _new_pem() -> bytes:
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=duckwalk")
    draft = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *_ALWAYS)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + draft.sign(key, hashes.SHA256()).public_bytes(pem)
