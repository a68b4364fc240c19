"""What the agent's app has done at Stripe, as against what the agent did by hand."""

import re
from collections import Counter, deque

from stripe_gym.simulator import Account, limits
from stripe_gym.simulator.calls import LoggedRequest
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.simulator.store import Json


class AppActivity:
    """Like the account, it belongs to the I/O thread."""

    def __init__(self, stored: Json | None = None) -> None:
        """It begins empty, or from what `to_json` gave."""
        stored = stored or {}
        calls = (LoggedRequest(*row) for row in stored.get("calls", ()))
        self.calls = deque(calls, maxlen=limits.MAX_LOGGED_REQUESTS)
        self._by_line: Counter[str] = Counter(stored.get("by_line", {}))
        # A pattern that was once asked for is counted from then on, even with `_by_line` full.
        self._by_pattern: dict[str, int] = dict(stored.get("by_pattern", {}))
        self._created: dict[str, list[tuple[str | None, str]]] = {
            kind: list(made) for kind, made in stored.get("created", {}).items()
        }

    def record(self, account: Account, api: Site, request: Request) -> Response:
        """Has `api` answer a request of the app's, and notes what came of it."""
        log = account.request_log
        before = log[-1] if log else None
        response = api(request)
        if log and log[-1] is not before:
            self._note(log[-1])
            for owner, kind, object_id in account.added_by_request:
                # A refused request takes its objects back, and their ids are drawn again.
                if account.elsewhere or _find(account, owner, kind, object_id):
                    self._created.setdefault(kind, []).append((owner, object_id))
        return response

    def successes(self, pattern: str) -> int:
        if pattern not in self._by_pattern:
            counts = (count for line, count in self._by_line.items() if re.fullmatch(pattern, line))
            self._by_pattern[pattern] = sum(counts)
        return self._by_pattern[pattern]

    def objects(self, account: Account, kind: str) -> list[Json]:
        made = self._created.get(kind, ())
        return [found for owner, each in made if (found := _find(account, owner, kind, each))]

    def to_json(self) -> Json:
        return {
            "calls": [list(call) for call in self.calls],
            "by_line": dict(self._by_line),
            "by_pattern": dict(self._by_pattern),
            "created": {kind: list(map(list, made)) for kind, made in self._created.items()},
        }

    def _note(self, call: LoggedRequest) -> None:
        self.calls.append(call)
        if call.status == 200:
            line = f"{call.method} {call.path}"
            if line in self._by_line or len(self._by_line) < limits.MAX_OBJECTS:
                self._by_line[line] += 1
            for pattern in self._by_pattern:
                self._by_pattern[pattern] += bool(re.fullmatch(pattern, line))


def _find(account: Account, owner: str | None, kind: str, object_id: str) -> Json | None:
    if owner and not account.get(owner, "account"):
        return None
    return (account.connected(owner) if owner else account).find(kind, object_id)
