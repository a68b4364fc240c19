"""Usage: smoke.py VERSION [TEXT]

Plays samples/requests.txt against the running service, and prints each answer. VERSION names the
folder of samples/events/ that events are taken from. TEXT picks the samples with it in their
heading. It fails if the service does. POST requests and events can change the Stripe account.
"""

import hmac
import re
import sys
import time
from http.client import HTTPConnection
from pathlib import Path

ROOT = Path(__file__).parent.parent


def signature(body: bytes) -> str:
    secret = re.findall(r"(?m)^STRIPE_WEBHOOK_SECRETS=(\w+)", (ROOT / ".env").read_text())[-1]
    now = int(time.time())
    return f"t={now},v1={hmac.digest(secret.encode(), b'%d.%s' % (now, body), 'sha256').hex()}"


def send(line: str, events: Path) -> int:
    method, target, *rest = line.split(" ", 2)
    path, body, headers = target, "".join(rest).encode(), {"Content-Type": "application/json"}
    verb = "POST" if method == "EVENT" else method
    if method == "EVENT":
        path, body = "/webhooks/stripe", (events / target).read_bytes()
        headers["Stripe-Signature"] = signature(body)
    connection = HTTPConnection("localhost", 4242)
    connection.request(verb, path, body or None, headers)
    answer = connection.getresponse()
    print(method, target, answer.status, answer.read().decode())
    return answer.status


def main(version: str = "", text: str = "") -> None:
    events = ROOT / "samples/events" / version
    if not version or not events.is_dir():
        known = ", ".join(sorted(each.name for each in (ROOT / "samples/events").iterdir()))
        sys.exit(f"{__doc__}\nThe samples have these versions: {known}")
    statuses = [0]
    for sample in (ROOT / "samples/requests.txt").read_text().strip().split("\n\n"):
        heading, *lines = sample.splitlines()
        if text in heading:
            statuses += [send(line, events) for line in lines]
    sys.exit(max(statuses) >= 500)


if __name__ == "__main__":
    main(*sys.argv[1:3])
