"""Java reads the authorities that it trusts from a key store, and not from a PEM file."""

import hashlib
import re
import ssl
import struct
from pathlib import Path

IN_THE_SANDBOX = "/run/cacerts"

_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)
_MAGIC, _VERSION, _TRUSTED_ENTRY = 0xFEEDFEED, 2, 2
# Java's usual password, and the phrase that the JKS format adds to it.
_SEAL = "changeit".encode("utf-16-be") + b"Mighty Aphrodite"


def trusting(pem: str) -> bytes:
    """A JKS file of each certificate in the text."""
    certificates = dict.fromkeys(map(ssl.PEM_cert_to_DER_cert, _CERTIFICATE.findall(pem)))
    store = struct.pack(">III", _MAGIC, _VERSION, len(certificates))
    for number, der in enumerate(certificates):
        store += struct.pack(">I", _TRUSTED_ENTRY) + _text(f"authority{number}")
        store += struct.pack(">Q", 0) + _text("X.509") + struct.pack(">I", len(der)) + der
    return store + hashlib.sha1(_SEAL + store, usedforsecurity=False).digest()


def this_machines_authorities() -> str:
    """Those that OpenSSL trusts, which `SSL_CERT_FILE` and `SSL_CERT_DIR` can name."""
    cafile, capath, *_ = ssl.get_default_verify_paths()
    files = [*([Path(cafile)] if cafile else ()), *(Path(capath).glob("*.0") if capath else ())]
    return "".join(path.read_text(errors="replace") for path in files if path.is_file())


def _text(text: str) -> bytes:
    return struct.pack(">H", len(text)) + text.encode()
