"""Random tokens, and the codes that people read out or type."""

import hashlib
import re
import secrets

# No 0, O, 1, I or L.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"


def token(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(16)}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def readable(length: int = 12) -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(length))


def normalised(code: str) -> str:
    return re.sub(r"[\s-]", "", code).upper()


def grouped(code: str) -> str:
    plain = normalised(code)
    return "-".join(plain[start : start + 4] for start in range(0, len(plain), 4))
