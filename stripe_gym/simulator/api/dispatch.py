"""Takes one request through every stage of the wire layer."""

import logging
from functools import lru_cache

from stripe_gym.simulator.account import Account, Call, LoggedRequest
from stripe_gym.simulator.api import errors, v2_dispatch
from stripe_gym.simulator.api.answers import SERVER_ERROR, Answer, answer_text
from stripe_gym.simulator.api.auth import acting_account, authenticate, presented_key
from stripe_gym.simulator.api.ephemeral import check_ephemeral, check_has_version, ephemeral_key
from stripe_gym.simulator.api.expand import check_expansions, expand
from stripe_gym.simulator.api.forms import Form, request_form
from stripe_gym.simulator.api.idempotency import StoredReply, form_digest
from stripe_gym.simulator.api.meter_sessions import session_account
from stripe_gym.simulator.api.publishable import check_publishable, public_part
from stripe_gym.simulator.api.restricted import check_permission
from stripe_gym.simulator.api.routes import Route, resolve
from stripe_gym.simulator.api.validation import Accepted, Validator
from stripe_gym.simulator.budget import Budget
from stripe_gym.simulator.faults import RequestFault, request_fault
from stripe_gym.simulator.json_text import decode, encode
from stripe_gym.simulator.limits import Limits
from stripe_gym.simulator.messages import Request, Response, Site
from stripe_gym.simulator.script import Exchange
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.turns import breathe
from stripe_gym.simulator.versions import requests as old_requests
from stripe_gym.simulator.versions.releases import parse_version
from stripe_gym.simulator.versions.responses import downgrade

logger = logging.getLogger(__name__)

_MAX_LOGGED_TEXT = 200
_RATE_LIMITED = errors.ApiError("Request rate limit exceeded.", code="rate_limit").body()


def handle(account: Account, request: Request, *, faults: bool = True) -> Response:
    """Answers as Stripe would. It never raises, and only a declined request fails with an effect.

    Without `faults`, the account's plan of faults neither strikes the request nor counts it.
    """
    if account.elsewhere:
        return account.elsewhere(request)
    request_id = account.new_id("req_", 14)
    account.platform.added_by_request.clear()
    budget = Budget(account.limits.work)
    try:
        with budget:
            breathe(account)
            answer = _admit(account, request, request_id, faults)
    except Exception as error:
        answer = _failure(error, request)
    call, version, account.call = account.call, account.version, Call()
    code = answer.body["error"].get("code") if answer.status >= 400 else None
    if code == errors.INTERNAL_FAULT:
        account.note_own_fault(request)
    account.request_log.append(
        LoggedRequest(
            method=request.method[:_MAX_LOGGED_TEXT],
            path=request.path[:_MAX_LOGGED_TEXT],
            status=answer.status,
            time=account.now,
            request_id=request_id,
            error_code=errors.RESPONSE_LOST if answer.lost else code,
            user_agent=request.headers.get("user-agent", "")[:_MAX_LOGGED_TEXT],
            restricted_key=call.key if call.key and call.key in account.restricted_keys else "",
            permissions=",".join(sorted(call.permissions)),
        )
    )
    if answer.lost:
        return Response(502, lost=True)
    headers = {"Request-Id": request_id, "Stripe-Version": version, **answer.headers}
    key = request.headers.get("idempotency-key", "")
    if key and key.isascii() and key.isprintable():
        headers["Idempotency-Key"] = key
    if answer.status >= 400 and v2_dispatch.is_v2(request):
        answer = answer._replace(body=v2_dispatch.v2_error(answer.body))
    text = answer_text(answer.body, account.livemode, budget.spent)
    response = _json_response(answer.status, text, headers)
    if account.script is not None:
        account.script.append(Exchange(account.now, request, response))
    return response


def error_response(error: errors.ApiError) -> Response:
    """The answer to a request that fails before it reaches an account."""
    return _json_response(error.status, answer_text(error.body()), {})


def bounded(site: Site, request: Request, limits: Limits) -> Response:
    """The answer of a page, or an error if it takes more work than one request may."""
    try:
        with Budget(limits.work):
            return site(request)
    except errors.ApiError as error:
        return error_response(error)


def _admit(account: Account, request: Request, request_id: str, faults: bool) -> Answer:
    is_v2 = v2_dispatch.is_v2(request)
    account, api_key = _caller(account, request)
    version = parse_version(request.headers.get("stripe-version") or account.default_version)
    if version < account.oldest_version:
        raise errors.invalid(
            f"This account no longer accepts API version {version}. "
            f"Use {account.oldest_version} or later."
        )
    account.catch_up()
    takes_key = request.method == "POST" or (is_v2 and request.method == "DELETE")
    key = request.headers.get("idempotency-key") if takes_key else None
    account.call = Call(request_id, key or None, version, api_key)
    if account.livemode and request.path.startswith("/v1/test_helpers/"):
        raise errors.invalid(
            "This endpoint is only available in testmode. Try using your test keys instead."
        )
    route, ids = resolve(request.method, request.path, version)
    check_has_version(route.name, request.headers)
    form = {} if is_v2 else request_form(request)
    if api_key == account.publishable_key:
        check_publishable(account, route.operation, form, ids)
        answer = _answer(account, request.path, route, ids, form, None)
        return answer._replace(body=public_part(answer.body))
    if api_key.startswith("ek_") and (ephemeral := ephemeral_key(account, api_key)):
        check_ephemeral(account, ephemeral, route.name, form, ids)
    if api_key in account.restricted_keys:
        is_read = request.method == "GET" or route.name.endswith("preview")
        kind = v2_dispatch.permitted_as(route) if is_v2 else route.operation.resource
        check_permission(account, kind, "read" if is_read else "write")

    fault = request_fault(account, request.method, request.path) if faults else None
    if fault == "rate_limit":
        return Answer(429, _RATE_LIMITED, {"Stripe-Rate-Limited-Reason": "global-rate"})
    if fault == "server_error":
        return Answer(500, SERVER_ERROR, {"Stripe-Should-Retry": "true"})
    if is_v2:
        answer = v2_dispatch.answer(account, request, route, ids, fault)
    else:
        answer = _answer(account, request.path, route, ids, form, fault)
    if answer.status == 500:
        answer = answer._replace(headers={**answer.headers, "Stripe-Should-Retry": "false"})
    return answer._replace(lost=True) if fault in ("lost_response", "slow_response") else answer


def _caller(account: Account, request: Request) -> tuple[Account, str]:
    """The account that the request acts in, and its key."""
    v2_dispatch.check_host(request)
    if request.path == v2_dispatch.STREAM_PATH:
        token = presented_key(request.headers)
        return session_account(account.platform, token), token
    api_key = authenticate(account, request.headers)
    return acting_account(account.platform, request.headers), api_key


def _answer(
    account: Account,
    path: str,
    route: Route,
    ids: list[str],
    form: Form,
    fault: RequestFault | None,
) -> Answer:
    key, version = account.call.idempotency_key, account.version
    digest = form_digest(form) if key else ""
    if key and (reply := account.idempotency.replay(key, path, digest, account.now, account.owner)):
        headers = {"Idempotent-Replayed": "true", "Original-Request": reply.request_id}
        return Answer(reply.status, decode(reply.body), headers)

    operation = route.operation
    names = old_requests.old_names(operation, version, form)
    try:
        old_requests.upgrade(account, operation, form, ids)
        validator, accepted = _rules(route, version)
        params = validator.check(accepted, form)
        expansions = params.pop("expand", [])
        check_expansions(operation, expansions, version)
    except errors.ApiError as error:
        # Stripe keeps no answer for a request that fails here, so its key can be used again.
        return _refusal(account, error, names)

    if fault == "stored_error":
        answer = Answer(500, SERVER_ERROR)
    else:
        answer = _execute(account, route, ids, params, expansions, names)
    if key:
        request_id, body = account.call.request_id or "", encode(answer.body)
        is_slow = fault == "slow_response"
        reply = StoredReply(path, digest, account.now, request_id, answer.status, body, is_slow)
        account.idempotency.remember(key, reply, account.owner)
    return answer


@lru_cache(maxsize=1024)
def _rules(route: Route, version: str) -> tuple[Validator, Accepted]:
    not_modelled = route.not_modelled | old_requests.unmodelled_params(route.operation, version)
    accepted = old_requests.accepted_params(route.operation, version)
    return Validator(not_modelled, route.clearable), Accepted.of(accepted)


def _execute(
    account: Account,
    route: Route,
    ids: list[str],
    params: Json,
    expansions: list[str],
    names: dict[str, str],
) -> Answer:
    handler = old_requests.handler_in(route.name, account.version, route.handler)
    try:
        with account.transaction():
            try:
                result = handler(account, params, *ids)
            except errors.ApiError as error:
                if not error.keep_writes:
                    raise
                return _refusal(account, error, names)
            return Answer(200, expand(account, route.operation, result, expansions))
    except errors.ApiError as error:
        return _refusal(account, error, names)


def _refusal(account: Account, error: errors.ApiError, names: dict[str, str]) -> Answer:
    """The error in the request's version, with the names that the caller gave its parameters."""
    for new, old in names.items():
        if error.param and f"{error.param}[".startswith(f"{new}["):
            error.param = old + error.param.removeprefix(new)
            error.message = error.message.replace(new, old)
    return Answer(error.status, downgrade(account, error.body(), account.version))


def _failure(error: Exception, request: Request) -> Answer:
    if not isinstance(error, errors.ApiError):
        # A bug of ours must not end the caller's episode, and SDKs would retry a 500.
        logger.exception("The simulator failed on %r %r", request.method, request.path)
        error = errors.ApiError(
            "The simulator could not process this request. Nothing was changed.",
            type="api_error",
            code=errors.INTERNAL_FAULT,
        )
    return Answer(error.status, error.body())


def _json_response(status: int, text: bytes, headers: dict[str, str]) -> Response:
    if status == 401:
        headers = {**headers, "WWW-Authenticate": 'Basic realm="Stripe"'}
    return Response(status, text, {"Content-Type": "application/json", **headers})
