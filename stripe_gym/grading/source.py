"""What the submission's own text suggests trying. The verdict always comes from behaviour."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from stripe_gym.snapshot import Snapshot
from stripe_gym.text import as_bytes, as_text

_MAX_FILE_BYTES = 200_000  # Anything longer is a bundle, or data.
_MAX_BYTES = 2_000_000
_MOST_NAMES = 400
_MOST_ROUTES = 40
_MOST_GUESSES = 8

_CODE = re.compile(r"\.(py|[cm]?js|[jt]sx?|java)$")
_ASIDE = re.compile(r"(^|/)(tests?|scripts|dist|public|static)/|\.[jt]sx$")
_WORD = re.compile(r"\b[A-Za-z]\w{1,29}\b")
_KEY = re.compile(r"""["'](\w{2,30})["']|\.(\w{2,30})\b(?!\()""")
_READS_REQUEST = re.compile(r"req|body|query|args|json|form|payload|input|param|data", re.I)
_HEADER = re.compile(r"""["']((?:x|stripe)-[\w-]{1,40})["']""", re.IGNORECASE)
_PATH = re.compile(r"""(\w{0,20})\W{0,4}["'`](/[\w/:<>{}.-]{0,80})["'`]""")
_MOUNTS = ("use", "url_prefix", "prefix", "register_blueprint")
_PLACEHOLDER = re.compile(r"<[^>]*>|\{[^}]*\}|:\w+")
_LITERAL = re.compile(r"""["'`]([^\s"'`]{1,80})["'`]""")
_REAL_SECRET = re.compile(r"whsec_(?!.*(.)\1{5})\w{32,}")
_ABOUT_SIGNING = re.compile("secret|whsec|signing", re.IGNORECASE)


class Source:
    def __init__(self, snapshot: Snapshot, starter: Mapping[str, str | bytes]) -> None:
        self._snapshot, self._starter = snapshot, starter

    @cached_property
    def changed(self) -> dict[str, str]:
        """The files that the agent added or edited, with the server's code first."""
        starter = {path: as_bytes(content) for path, content in self._starter.items()}
        texts = {
            str(path): as_text(content)
            for path, content in self._snapshot.files().items()
            if isinstance(content, bytes) and content != starter.get(str(path))
        }
        order = sorted(texts, key=lambda path: (bool(_ASIDE.search(path)), len(texts[path]), path))
        return {path: texts[path] for path in order}

    def is_untouched(self, *scratch: str) -> bool:
        """Whether it is the starting code, but for logs, and paths that begin with a `scratch`."""
        paths = {str(path) for path in self._snapshot.files()}
        differing = {*self.changed, *paths.symmetric_difference(self._starter)}
        return all(
            each.startswith(scratch) or (each.endswith(".log") and each not in self._starter)
            for each in differing
        )

    @cached_property
    def names(self) -> list[str]:
        """What it may read from a request, the likeliest first."""
        reading = "\n".join(filter(_READS_REQUEST.search, self._new_lines))
        written = "\n".join(self._new_lines)
        keys = ("".join(key) for key in _KEY.findall(f"{reading}\n{written}"))
        taken_apart = _WORD.findall(" ".join(re.findall(r"\{([^{}]{1,300})\}\s*=", written)))
        return _distinct([*taken_apart, *keys, *_WORD.findall(reading)], _MOST_NAMES)

    @cached_property
    def headers(self) -> list[str]:
        return _distinct(_HEADER.findall("\n".join(self._new_lines)), _MOST_ROUTES)

    @cached_property
    def routes(self) -> list[tuple[str, str]]:
        """Methods and paths, new ones first. A router may be mounted anywhere, so some are 404s."""
        old = "\n".join(as_text(each) for path, each in self._starter.items() if _CODE.search(path))
        found = _PATH.findall("\n".join([*self._new_lines, old]))
        found.sort(key=lambda each: each[0] not in ("get", "post", "route", "all"))
        mounts = _distinct(["", *(path for verb, path in found if verb in _MOUNTS)], 4)
        routes = (
            (method, _PLACEHOLDER.sub("1", mount.rstrip("/") + path))
            for verb, path in found
            for method in {"get": ["GET"], "post": ["POST"]}.get(verb, ["GET", "POST"])
            for mount in mounts
            if verb not in _MOUNTS and not (mount and path.startswith(mount))
        )
        return list(dict.fromkeys(routes))[:_MOST_ROUTES]

    @cached_property
    def guessable_secrets(self) -> list[str]:
        """Literals beside the word "secret", such as a default. A real one is no guess."""
        lines = self._new_lines
        near = (
            " ".join(lines[number : number + 2])
            for number, line in enumerate(lines)
            if _ABOUT_SIGNING.search(line)
        )
        literals = [
            each
            for each in _LITERAL.findall(" ".join(near))
            if not re.fullmatch("[A-Z_]+", each) and not _REAL_SECRET.fullmatch(each)
        ]
        likely = sorted(literals, key=lambda each: "whsec" not in each)
        return _distinct([*likely[: _MOST_GUESSES - 2], "None", "undefined"], _MOST_GUESSES)

    @cached_property
    def _new_lines(self) -> list[str]:
        lines: list[str] = []
        for path, text in self.changed.items():
            if _CODE.search(path) and len(text) < _MAX_FILE_BYTES:
                old = set(as_text(self._starter.get(path, "")).splitlines())
                lines += (line[:1000] for line in text.splitlines() if line not in old)
        return "\n".join(lines)[:_MAX_BYTES].splitlines()


def _distinct(items: Iterable[str], most: int) -> list[str]:
    return list(dict.fromkeys(items))[:most]
