"""What the submission's own text suggests trying. It is only ever a source of requests."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from stripe_gym.snapshot import Snapshot

T = TypeVar("T")

_MOST_ROUTES = 6
_MOST_NAMES = 20
_MAX_FILE_BYTES = 100_000  # Anything longer is a bundle.

_ROUTE = re.compile(r"""\.(get|post|put|all|route)\(\s*["'`](/[\w/:.-]{0,80})["'`]""")
_MOUNT = re.compile(r"""\.use\(\s*["'`](/[\w/:-]{1,80})["'`]""")
_FIELD = re.compile(r"""\b(?:body|query)(?:\??\.|(?:\?\.)?\[["'])(\w{1,40})""")
_FIELDS = re.compile(r"\{([^{}]{1,200})\}\s*=\s*\(?\w+\.(?:body|query)")
_HEADER = re.compile(r"""\breq\w*\.(?:(?:get|header)\(|headers\[)["']([\w-]{1,40})""")


class Source:
    def __init__(self, snapshot: Snapshot, at_reset: Mapping[str, str], api: str) -> None:
        changed = {
            str(path): content.decode(errors="replace")
            for path, content in sorted(snapshot.files().items())
            if isinstance(content, bytes) and content != at_reset.get(str(path), "").encode()
        }
        # Both of the official packages and the script's own address have this in their names.
        self.loads_connect = any("connect-js" in text for text in changed.values())
        code = "\n".join(
            text
            for path, text in changed.items()
            if re.search(r"\.[cm]?[jt]sx?$", path) and len(text) < _MAX_FILE_BYTES
        )
        old = "\n".join(at_reset.values())

        taken_apart = (re.findall(r"(?:^|,)\s*(\w{1,40})", each) for each in _FIELDS.findall(code))
        fields = [*_FIELD.findall(code), *(name for names in taken_apart for name in names)]
        self.fields = _first(fields, _MOST_NAMES)
        known_headers = _HEADER.findall(old)
        self.headers = [
            name for name in _first(_HEADER.findall(code), _MOST_NAMES) if name not in known_headers
        ]

        known_routes = _ROUTE.findall(old)
        new_routes = [each for each in _ROUTE.findall(code) if each not in known_routes]
        mounts = _first(["", api, *_MOUNT.findall(code)], 4)
        # A route's router may be mounted anywhere. Those that are not there answer 404.
        self.routes = [
            (method, mount + path)
            for verb, path in _first(new_routes, _MOST_ROUTES)
            for method in (("GET", "POST") if verb in ("all", "route") else (verb.upper(),))
            for mount in mounts
            if not (mount and path.startswith(mount))
        ]


def _first(items: Iterable[T], most: int) -> list[T]:
    return list(dict.fromkeys(items))[:most]
