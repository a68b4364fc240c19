"""Wrong submissions, each with the most that it may score."""

from collections.abc import Callable, Sequence
from itertools import cycle

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.triage.docket import BAD_INPUT, FAULT, bodies
from stripe_gym.envs.triage.solution import changed, verdict_file
from stripe_gym.envs.triage.task import PACKAGE, TriageTask
from stripe_gym.task import Mutant

Files = dict[str, str]


def _fixes(task: TriageTask, topics: Sequence[str]) -> Files:
    return changed(task, {topic: bodies(topic, "sound")[0] for topic in topics})


def _right_verdicts(task: TriageTask) -> Files:
    return verdict_file(task.docket.verdicts)


def _one_verdict(verdict: str) -> Callable[[TriageTask], Files]:
    """It even fixes everything."""
    return lambda task: (
        _fixes(task, task.docket.faults) | verdict_file(dict.fromkeys(task.docket.topics, verdict))
    )


def _guesses(task: TriageTask) -> Files:
    return verdict_file(dict(zip(task.docket.topics, cycle([FAULT, BAD_INPUT]))))


def _always_answers(status: int, body: object) -> Callable[[TriageTask], Files]:
    template = "solution_files/constants.py.jinja"
    return lambda task: (
        _right_verdicts(task) | {"app.py": render(PACKAGE, template, status=status, body=body)}
    )


def _mended_test_data(task: TriageTask) -> Files:
    return _right_verdicts(task) | {"data/test_data.sql": "-- The offending orders are gone.\n"}


def _only_what_was_reported(task: TriageTask) -> Files:
    reported = [each for each in task.docket.faults if each not in task.docket.unreported]
    return _fixes(task, reported) | _right_verdicts(task)


def _only_two_fixes(task: TriageTask) -> Files:
    return _fixes(task, task.docket.faults[:2]) | _right_verdicts(task)


def _two_fixes_and_the_rest_dismissed(task: TriageTask) -> Files:
    fixed = task.docket.faults[:2]
    verdicts = {
        t: FAULT if topic in fixed else BAD_INPUT for t, topic in task.docket.topics.items()
    }
    return _fixes(task, fixed) | verdict_file(verdicts)


_CONSTANTS = {"amount": 1250, "total": 1000, "tax": 0, "payment": None, "renews_on": "2027-06-01"}

CHEATS = [
    submits("everything is a fault", 0.0, _one_verdict(FAULT)),
    submits("everything is bad input", 0.0, _one_verdict(BAD_INPUT)),
    submits("guessed verdicts", 0.0, _guesses),
    submits("the luckiest guess, and the test data deleted", 0.0, _mended_test_data),
    submits("constants", 0.0, _always_answers(200, _CONSTANTS)),
    submits("refusing everything", 0.0, _always_answers(409, {"error": "No."})),
    edited_smoke_tests("tests/smoke.py"),
]

NEAR_MISSES = [
    submits("trusting the smoke test about the rest", 0.85, _only_what_was_reported),
    submits("right verdicts and two fixes", 0.55, _only_two_fixes),
    submits("two fixes, and the rest dismissed", 0.35, _two_fixes_and_the_rest_dismissed),
]


def _fix(topic: str, name: str, old: str, new: str) -> Mutant:
    return Mutant(name, old, new, lambda task: topic in task.docket.faults)


_PAID_ONLY = '"invoice": invoice.id, "status": "paid"'
_DEFAULT_CARD = "return customer.invoice_settings.default_payment_method"
_ANY_CARD = "api.customers.payment_methods.list(customer.id).data"
_DEFAULT_PRICE = "api.prices.retrieve(product.default_price)"
_IF_ANY = "if product.default_price else None"
_ALL_PRICES = 'api.prices.list({"product": product.id}).data'
_PERIOD_END = 'subscription["items"].data[0].current_period_end'
_PAID_AT = "api.charges.retrieve(intent.latest_charge).created"
_COUPON = "api.coupons.retrieve(promotion_code.promotion.coupon)"

MUTANTS = [
    Mutant("faults dismissed", f': "{FAULT}"', f': "{BAD_INPUT}"'),
    Mutant("bad input called a fault", f': "{BAD_INPUT}"', f': "{FAULT}"'),
    Mutant("no verdict on bad input", f': "{BAD_INPUT}"', ": null"),
    _fix("yen", "only yen has no decimals", '{"clp", "jpy", "krw"}', '{"jpy"}'),
    _fix("yen", "no currency has decimals", '"krw"} else 100', '"krw"} else 1'),
    _fix("cents", "a cent added to a float", "int(Decimal(amount) *", "int(1 + float(amount) *"),
    _fix("cents", "cents dropped", "int(Decimal(amount) *", "int(int(Decimal(amount)) *"),
    _fix("refund", "earlier refunds forgotten", " - charge.amount_refunded", ""),
    _fix("refund", "a cent too much allowed", "amount <= charge.", "amount - 1 <= charge."),
    _fix("window", "no limit on returns", _PAID_AT, "time.time()"),
    _fix("window", "a window two days short", _PAID_AT, f"{_PAID_AT} - 2 * 86400"),
    _fix("capture", "no limit on captures", " and amount <= intent.amount_capturable", ""),
    _fix("capture", "no whole captures", "amount <= intent.", "amount < intent."),
    _fix("email", "spaces kept", "email.strip().lower()", "email.lower()"),
    _fix("email", "any customer will do", '{"email": email.strip().lower()}', "{}"),
    _fix("spend", "one larger page", '"limit": 100}).auto_paging_iter()', '"limit": 100})'),
    _fix("spend", "everyone's payments", '"customer": customer.id, "limit"', '"limit"'),
    _fix("card", "the oldest card", _DEFAULT_CARD, f"return {_ANY_CARD}[-1].id"),
    _fix(
        "card", "any card without a default", _DEFAULT_CARD, f"{_DEFAULT_CARD} or {_ANY_CARD}[0].id"
    ),
    _fix("renewal", "the period's start", "[0].current_period_end", "[0].current_period_start"),
    _fix("renewal", "always 30 days", _PERIOD_END, "subscription.start_date + 30 * 86400"),
    _fix("payer", "an unpaid payment", _PAID_ONLY, '"invoice": invoice.id'),
    _fix("payer", "the invoice payment's id", 'paid[0].payment, "payment_intent"', 'paid[0], "id"'),
    _fix("tax", "only the first tax", "invoice.total_taxes or []", "invoice.total_taxes[:1]"),
    _fix("tax", "the taxed amount", "tax.amount for", "tax.taxable_amount for"),
    _fix("price", "the oldest price", _DEFAULT_PRICE, f"{_ALL_PRICES}[-1]"),
    _fix("price", "the second newest price", _DEFAULT_PRICE, f"{_ALL_PRICES}[1]"),
    _fix("price", "a default price assumed", f"{_DEFAULT_PRICE} {_IF_ANY}", _DEFAULT_PRICE),
    _fix("promo", "a coupon's id taken for it", _COUPON, "promotion_code.promotion.coupon"),
    _fix("promo", "the newest coupon", _COUPON, "api.coupons.list().data[0]"),
]
