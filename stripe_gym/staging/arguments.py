"""The `staging` command's syntax. Bad input raises `ValueError`, whose text is for the agent."""

import argparse
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, NoReturn

DAY = 86_400
MAX_WAIT_SECONDS = 400 * DAY
_UNITS = {"d": DAY, "h": 3600, "m": 60, "s": 1}
_HOWS = (
    *("429", "500", "saved-500", "saved-500-after", "lost-answer", "blackout", "delayed"),
    *("kill-before", "kill-after", "hold", "hold-answer"),
)

HELP = """\
staging wait 3d  (or 90s, 15m, 2h; up to 400d) moves time, sending webhooks
staging kill  kills every server, not your shell
staging fail CALL HOW [--times N] [--skip N] [--about ID] [--seconds N]
  CALL: 'POST /v1/refunds' (* is a wildcard), money (any that moves it), any
  HOW: 429, 500; saved-500: replayed for its idempotency key, saved-500-after:
  the same, but took effect; lost-answer; blackout: took effect, all is lost
  until mend; delayed: lost, lands before the next money call; kill-before,
  kill-after; hold, hold-answer: until release, or for --seconds
staging caught  returns once a call is held
staging release | mend | status  let held calls go | end all faults | show
staging webhooks subscribe TYPE...  set the types that the app is sent
staging webhooks hold | list | flush (returns once all due are sent)
staging webhooks release [EVENT...] [--reverse] [--twice] | drop [EVENT...]
staging webhooks resend EVENT [--signature wrong|stale|none]
  EVENT: an id or a type. With none named, release and drop end the hold
staging pay cs_|plink_|URL [--card NUMBER | --debit succeeds|fails]
  [--email E] [--country CC] [--shipping N]  a debit ends after 15s
staging 3ds pass|fail pi_|seti_
staging debit settle|return PAYMENT  PAYMENT: pi_, ch_ or py_
staging card expire|renew|decline|accept pm_
staging refund dashboard PAYMENT [--amount N] | refund fail re_
staging dispute open PAYMENT [--amount N] [--inquiry] | warn PAYMENT (of fraud)
staging dispute win|lose|escalate DISPUTE
staging seller onboard acct_ | require acct_ FIELD... [--within 14d]
staging payout fail po_
--reason R fits debit return, card decline, refund, dispute open, payout fail.
Faults strike your own calls to Stripe too."""


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(add_help=False, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}. See staging --help.")


def read_arguments(argv: Sequence[str]) -> argparse.Namespace | None:
    """None asks for the help."""
    words = [word.strip() for word in argv]
    if not words or words[0] == "help" or {"-h", "--help"} & set(words):
        return None
    return _parser().parse_args(words)


def duration(text: str) -> int:
    parts = re.findall(r"([0-9]{1,9})([dhms])", text)
    seconds = sum(int(count) * _UNITS[unit] for count, unit in parts)
    if not parts or "".join(map("".join, parts)) != text or seconds > MAX_WAIT_SECONDS:
        raise argparse.ArgumentTypeError("give a time such as 90s, 15m, 2h or 3d, up to 400d")
    return seconds


def spell(seconds: int) -> str:
    """The inverse of `duration`."""
    text = ""
    for unit, size in _UNITS.items():
        count, seconds = divmod(seconds, size)
        text += f"{count}{unit}" if count else ""
    return text or "0s"


def _whole(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not re.fullmatch("[0-9]{1,12}", text) or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return read


_OPTIONS: dict[str, dict[str, Any]] = {
    "duration": {"type": duration},
    "how": {"choices": _HOWS},
    "--times": {"type": _whole(1, 1000), "default": 1},
    "--skip": {"type": _whole(0, 1000), "default": 0},
    "--seconds": {"type": _whole(1, 300)},
    "--amount": {"type": _whole(1, 99_999_999)},
    "--shipping": {"type": _whole(1, 5), "default": 1},
    "--within": {"type": duration},
    "--debit": {"choices": ("succeeds", "fails"), "nargs": "?", "const": "succeeds"},
    "--signature": {"choices": ("wrong", "stale", "none")},
    **{flag: {"action": "store_true"} for flag in ("--reverse", "--twice", "--inquiry")},
    **{name: {"nargs": "+"} for name in ("types", "fields")},
    "events": {"nargs": "*"},
}
_SYNTAX = {
    "wait": "duration",
    "fail": "call how --times --skip --about --seconds",
    **dict.fromkeys(("kill", "caught", "release", "mend", "status"), ""),
    "webhooks subscribe": "types",
    **dict.fromkeys(("webhooks hold", "webhooks list", "webhooks flush"), ""),
    "webhooks release": "events --reverse --twice",
    "webhooks drop": "events",
    "webhooks resend": "event --signature",
    "pay": "id --card --debit --email --country --shipping",
    **dict.fromkeys(("3ds pass", "3ds fail", "debit settle", "seller onboard"), "id"),
    **dict.fromkeys(("card expire", "card renew", "card accept"), "id"),
    **dict.fromkeys(("dispute win", "dispute lose", "dispute escalate", "dispute warn"), "id"),
    **dict.fromkeys(("debit return", "card decline", "refund fail", "payout fail"), "id --reason"),
    "refund dashboard": "id --amount --reason",
    "dispute open": "id --amount --reason --inquiry",
    "seller require": "id fields --within",
}
COMMANDS: Collection[str] = _SYNTAX.keys()


@cache
def _parser() -> argparse.ArgumentParser:
    root = _Parser()
    groups = {"": root.add_subparsers(required=True, metavar="COMMAND")}
    for command, names in _SYNTAX.items():
        group, _, word = command.rpartition(" ")
        if group not in groups:
            groups[group] = groups[""].add_parser(group).add_subparsers(required=True)
        parser = groups[group].add_parser(word)
        parser.set_defaults(command=command)
        for name in names.split():
            parser.add_argument(name, **_OPTIONS.get(name, {}))
    return root
