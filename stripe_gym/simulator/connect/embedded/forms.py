"""What connect.js and its frames send. It is encoded and validated as the API's forms are."""

import re
from dataclasses import dataclass, fields
from decimal import Decimal

from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.api.forms import parse_form
from stripe_gym.simulator.api.schema import Field
from stripe_gym.simulator.api.validation import Validator
from stripe_gym.simulator.currency import decimals
from stripe_gym.simulator.store import Json
from stripe_gym.simulator.versions.fields import INTEGER, STRING, array, nested

STATUSES = (
    *("blocked", "canceled", "disputed", "early_fraud_warning", "failed", "incomplete"),
    *("partially_refunded", "pending", "refund_pending", "refunded", "successful", "uncaptured"),
)
REASONS = ("duplicate", "fraudulent", "requested_by_customer")


@dataclass(frozen=True, slots=True)
class Form:
    """`view` is what to show. If `action` succeeds, the component goes back from it."""

    action: str = ""
    view: str = ""
    page: int = 0
    payment: str = ""
    dispute: str = ""
    amount: str = ""
    reason: str = ""
    product: str = ""
    tracking: str = ""
    explanation: str = ""

    def minor_amount(self, currency: str) -> int:
        places, text = decimals(currency), self.amount.strip()
        fraction = rf"(\.[0-9]{{1,{places}}})?" if places else ""
        if not re.fullmatch("[0-9]{1,12}" + fraction, text) or not Decimal(text):
            raise invalid(f"Enter an amount above zero, such as {12:.{places}f}.")
        return int(Decimal(text).scaleb(places))


_DECIMAL = Field(type="decimal", required=False)
_FILTERS = nested(
    amount=nested(
        equals=_DECIMAL,
        greaterThan=_DECIMAL,
        lessThan=_DECIMAL,
        between=nested(lowerBound=_DECIMAL, upperBound=_DECIMAL),
    ),
    date=nested(before=INTEGER, after=INTEGER, between=nested(start=INTEGER, end=INTEGER)),
    status=array(Field(type="enum", enum=STATUSES)),
    paymentMethod=STRING,
)
_FORM = {field.name: STRING for field in fields(Form)} | {
    "page": INTEGER,
    "reason": Field(type="enum", enum=REASONS, required=False),
}
_TEXTS = ("component", "key", "secret", "token")
_SUBMISSION = nested(**dict.fromkeys(_TEXTS, STRING), defaultFilters=_FILTERS, form=nested(**_FORM))


def parse_submission(body: bytes) -> Json:
    sent = Validator().validate(_SUBMISSION.children, parse_form(body))
    form = sent.get("form", {})
    form = Form(**form | {"page": max(form.get("page", 0), 0)})
    return {**dict.fromkeys(_TEXTS, ""), "defaultFilters": {}, **sent, "form": form}
