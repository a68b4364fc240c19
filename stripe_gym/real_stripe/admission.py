"""Which of an episode's requests may go to a Stripe account that others share."""

from dataclasses import replace

from stripe_gym.real_stripe.names import FREE_FORM
from stripe_gym.simulator import Account
from stripe_gym.simulator.api.auth import presented_key, unknown_key
from stripe_gym.simulator.api.errors import NOT_MODELLED, ApiError, invalid
from stripe_gym.simulator.api.forms import Form, request_form
from stripe_gym.simulator.api.routes import resolve
from stripe_gym.simulator.api.schema import Operation
from stripe_gym.simulator.api.v2_dispatch import check_host, is_v2
from stripe_gym.simulator.json_text import decode
from stripe_gym.simulator.messages import Request
from stripe_gym.simulator.versions.releases import OLDEST, parse_version

NOT_SHARED = "not_on_shared_account"

# Each acts only on objects that it names or makes. The SDK's name for a call starts with one.
_SERVICES = (
    *("balance_transactions", "billing", "charges", "checkout", "coupons", "credit_notes"),
    *("customers", "disputes", "invoice_items", "invoice_payments", "invoices", "mandates"),
    *("payment_intents", "payment_methods", "plans", "prices", "products", "promotion_codes"),
    *("refunds", "setup_attempts", "setup_intents", "shipping_rates", "subscription_items"),
    *("subscription_schedules", "subscriptions", "tax_rates", "test_helpers", "tokens"),
)
_CALLS = (
    *("v1.events.list", "v1.events.retrieve"),
    *("v2.billing.meter_events.create", "v2.billing.meter_event_adjustments.create"),
)
_REFUSED_PARAMS = (
    *("application_fee_amount", "application_fee_percent", "on_behalf_of", "transfer_data"),
    "invoice_prefix",  # It is unique on an account, and too short for a tag.
)
_MOST_JSON_OBJECTS = 100


def refusal(what: str) -> ApiError:
    return ApiError(
        f"{what} is not available here. This episode runs in Stripe's test mode, on an account "
        "that others share, so it can use only the secret key, and only on its own objects.",
        status=403,
        code=NOT_SHARED,
    )


def admitted(account: Account, request: Request) -> Request:
    """The request in the account's API version, and without its key. Raises `ApiError`."""
    key, headers = presented_key(request.headers), request.headers
    if key == account.publishable_key:
        raise refusal("The publishable key")
    if key != account.secret_key:
        raise unknown_key(key)
    if headers.get("stripe-account") or headers.get("stripe-context"):
        raise refusal("A connected account")
    version = headers.get("stripe-version") or account.default_version
    if parse_version(version) < account.oldest_version:
        raise invalid(
            f"This account no longer accepts API version {version}. "
            f"Use {account.oldest_version} or later."
        )
    check_host(request)
    name = operation_of(request).name
    if name not in _CALLS and not name.startswith(tuple(f"v1.{each}." for each in _SERVICES)):
        raise refusal(f"{request.method} {request.path}")
    _check_params(_json_body(request) if is_v2(request) else request_form(request))
    kept = {name: headers[name] for name in ("content-type", "idempotency-key") if name in headers}
    return replace(request, headers={**kept, "stripe-version": version})


def operation_of(request: Request) -> Operation:
    """Whether the request's API version still has it is for Stripe to say."""
    try:
        return resolve(request.method, request.path, OLDEST)[0].operation
    except ApiError as error:
        if error.code == NOT_MODELLED:
            raise refusal(f"{request.method} {request.path}") from None
        raise


def _check_params(form: Form) -> None:
    for name, value in form.items():
        if name in _REFUSED_PARAMS and value:
            raise refusal(f"The parameter {name}")
        if isinstance(value, dict) and name not in FREE_FORM:
            _check_params(value)


def _json_body(request: Request) -> Form:
    try:
        body = decode(request.body.decode())
    except ValueError:
        body = None
    if not isinstance(body, dict) or request.body.count(b"{") > _MOST_JSON_OBJECTS or request.query:
        raise invalid("The request must have a small JSON object for its body, and no query.")
    return body
