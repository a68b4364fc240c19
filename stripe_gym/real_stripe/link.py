"""Puts an account on Stripe: its objects are made there, and its requests are answered there."""

import asyncio
import time
from collections.abc import Callable
from itertools import islice

from stripe_gym.errors import InfraError
from stripe_gym.host import runtime
from stripe_gym.real_stripe.admission import admitted
from stripe_gym.real_stripe.lists import answer_list
from stripe_gym.real_stripe.mirror import LiveMirror, wait_for
from stripe_gym.real_stripe.names import id_in
from stripe_gym.real_stripe.partition import Answer, Partition
from stripe_gym.real_stripe.reading import KINDS, read
from stripe_gym.real_stripe.replay import rebuild_catalog, replay
from stripe_gym.simulator import Account, Request, Response
from stripe_gym.simulator.api.dispatch import error_response
from stripe_gym.simulator.api.errors import OVER_LIMIT, ApiError
from stripe_gym.simulator.calls import LoggedRequest
from stripe_gym.simulator.json_text import encode_indented

MAX_REQUESTS = 20_000

_OUTAGE = ApiError(
    "Stripe could not be reached. The fault is not yours.", status=503, type="api_error"
)
_TOO_MANY = ApiError(f"An episode can make at most {MAX_REQUESTS} requests.", code=OVER_LIMIT)
_TICK_SECONDS = 0.25
_EXCUSED_SHARE = 0.95  # The rest counts, so that a program that calls Stripe for ever is stopped.
_PATIENCE_SECONDS = 60  # Stripe's SDKs give a call up after 80.
_CROWD = 16  # With more requests at once, a program waits behind its own.


class StripeLink:
    def __init__(self, account: Account, start: Account) -> None:
        """An account that has no script is one that an agent left, after it began as `start`."""
        # It hears of the seconds that went by while Stripe was waited for.
        self.on_wait: Callable[[float], None] = lambda seconds: None
        self._partition = partition = Partition(lambda: account.now)
        self._requests = self._waiting = 0
        self._waited = self._counted_at = 0.0
        self._ticker: asyncio.Task[None] | None = None
        try:
            wait_for(partition, self._fill(account, start))
        except BaseException:
            self.close()
            raise
        self._account = LiveMirror.take_over(account, partition, self._answer)

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    def check(self) -> None:
        """Raises `InfraError` if Stripe has failed any call."""
        self._partition.check()

    def close(self) -> None:
        """Removes what was made, as far as Stripe allows."""
        runtime.run(self._partition.close())

    async def _fill(self, account: Account, start: Account) -> None:
        partition = self._partition
        await partition.open()
        await replay(partition, start if account.script is None else account)
        if account.script is None:
            await rebuild_catalog(partition, start, account)
        partition.events_from = partition.stripe_time

    def _answer(self, request: Request) -> Response:
        account, added = self._account, list[tuple[str | None, str, str]]()
        try:
            status, body, headers = wait_for(self._partition, self._timed(request, added))
        except Exception as error:  # The partition has noted any that is not the caller's.
            refused = error if isinstance(error, ApiError) else _OUTAGE
            status, body, headers = (
                refused.status,
                refused.body(),
                {**error_response(refused).headers},
            )
        account.added_by_request = added
        code = body["error"].get("code") if status >= 400 else None
        line = request.method[:200], request.path[:200], status, account.now
        agent = request.headers.get("user-agent", "")[:200]
        request_id = headers.get("Request-Id", "")
        account.request_log.append(LoggedRequest(*line, request_id, code, agent, "", ""))
        return Response(status, encode_indented(body) + b"\n", headers)

    async def _timed(self, request: Request, added: list[tuple[str | None, str, str]]) -> Answer:
        began, ended_before = time.monotonic(), self._requests - self._waiting
        self._count_wait(+1)
        if not self._ticker or self._ticker.done():
            self._ticker = asyncio.create_task(self._tick())
        try:
            answer = await self._from_stripe(request, added)
        finally:
            self._count_wait(-1)
        is_late = time.monotonic() - began > _PATIENCE_SECONDS
        is_own_doing = request.path.endswith("/advance") or self._requests - ended_before > _CROWD
        if is_late and not is_own_doing:
            raise InfraError(f"Stripe took over {_PATIENCE_SECONDS} s to answer {request.path}.")
        return answer

    async def _from_stripe(
        self, request: Request, added: list[tuple[str | None, str, str]]
    ) -> Answer:
        partition, kinds = self._partition, self._partition.families.kinds
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise _TOO_MANY
        request, known = admitted(self._account, request), len(kinds)
        answer = await answer_list(partition, request) or await partition.send(request)
        if request.method == "POST":
            if (
                request.path.endswith("/pay") and answer.status == 200
            ):  # It does not name its charge.
                await read(partition, id_in(answer.body["customer"]), "charge")
            new = islice(kinds.items(), known, None)
            added += [(None, kind, one) for one, kind in new if kind in KINDS]
        headers = {name: partition.names.untagged(text) for name, text in answer.headers.items()}
        return answer._replace(headers=headers)

    async def _tick(self) -> None:
        while self._waiting:
            await asyncio.sleep(_TICK_SECONDS)
            self._count_wait()
            waited, self._waited = self._waited, 0
            self.on_wait(waited * _EXCUSED_SHARE)

    def _count_wait(self, change: int = 0) -> None:
        now = time.monotonic()
        self._waited += now - self._counted_at if self._waiting else 0
        self._counted_at, self._waiting = now, self._waiting + change
