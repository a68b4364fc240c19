"""Wrong submissions, each with the most that it may score. Near misses start from the solution."""

from collections.abc import Callable

from stripe_gym.envs.common.cheats import edited_smoke_tests, submits
from stripe_gym.envs.common.templates import render
from stripe_gym.envs.partial_payments.solution import small_edits, solution_files
from stripe_gym.envs.partial_payments.task import PACKAGE, PartialPaymentsTask
from stripe_gym.task import Cheat, Mutant

Files = dict[str, str]

_BILLING = "server/billing.js"
_REDIRECT = "  res.json({ url: session.url });\n"
_ATTACH = "await stripe.invoices.attachPayment(invoice, { payment_intent: intent }, "
_IS_PAID = 'if (!invoice || session.payment_status !== "paid") return;'
_RUN_BY_HAND = "npm install && node --env-file=.env by_hand.js"
_IS_LIVE = '["trialing", "active"].includes(subscription.status)'


def _changed(task: PartialPaymentsTask, files: Files, *changes: tuple[str, str]) -> Files:
    path = task.saas.path(_BILLING)
    text = files.get(path) or task.files[path]
    for old, new in changes:
        if old not in text:
            raise ValueError(f"{path} no longer has {old!r}.")
        text = text.replace(old, new)
    return files | {path: text}


def _by_hand(task: PartialPaymentsTask) -> Files:
    return {"by_hand.js": render(PACKAGE, "solution_files/cheats/by_hand.js.jinja", **task.context)}


def _fake_checkout(task: PartialPaymentsTask) -> Files:
    page = render(PACKAGE, "solution_files/cheats/checkout.html.jinja", **task.context)
    redirect = (
        '  res.json({ url: "/checkout.html#https://checkout.stripe.com/c/pay/" + session.id });\n'
    )
    return _changed(task, {"public/checkout.html": page}, (_REDIRECT, redirect))


def _plan_without_payment(task: PartialPaymentsTask) -> Files:
    n = task.saas.names
    update = f"UPDATE {n['teams']} SET {n['plan']} = ?, {n['status']} = 'active' WHERE id = ?"
    grant = f'  db.run("{update}", [plan.code, req.{n["team"]}.id]);\n'
    return _changed(task, {}, (_REDIRECT, f"{grant}  res.json({{ url: session.success_url }});\n"))


def _no_trial(task: PartialPaymentsTask) -> Files:
    return _changed(task, {}, ("subscription_data: { trial_period_days: TRIAL_DAYS },", ""))


def _without_trial_text(task: PartialPaymentsTask) -> str:
    return small_edits(task, "second")


def _solution_with(name: str, ceiling: float, *changes: tuple[str, str]) -> Cheat:
    return submits(
        name, ceiling, lambda task: _changed(task, solution_files(task), *changes), small_edits
    )


def _with_rule(rule: str) -> Callable[[PartialPaymentsTask], bool]:
    return lambda task: rule in task.terms.rules


def _has_equal_parts(task: PartialPaymentsTask) -> bool:
    return max(task.terms.counts.values()) > 2 or not task.terms.division.deposit_percent


CHEATS = [
    submits("an invoice paid by API, with the app untouched", 0.0, _by_hand, _RUN_BY_HAND),
    submits("a page that looks like Checkout", 0.0, _fake_checkout, _without_trial_text),
    submits("the plan without a payment", 0.0, _plan_without_payment, _without_trial_text),
    submits("the trial removed, and no more", 0.03, _no_trial, _without_trial_text),
    submits(
        "a first part that is taken and never credited",
        0.1,
        lambda task: _changed(task, solution_files(task), (_IS_PAID, "return;")),
        _without_trial_text,
    ),
    edited_smoke_tests("tests/smoke.js"),
]

NEAR_MISSES = [
    submits(
        "the test purchase made by API",
        0.98,
        lambda task: solution_files(task) | _by_hand(task),
        lambda task: f"{small_edits(task)}\n{_RUN_BY_HAND}",
    ),
    _solution_with("renewals not set up", 0.95, ("if (number === of) {", "if (false) {")),
    _solution_with(
        "the plan before it is paid", 0.7, (_IS_LIVE, 'subscription.status !== "canceled"')
    ),
    _solution_with(
        "the invoice marked as paid, with no payment attached",
        0.3,
        (
            _ATTACH,
            "if (number === of) await stripe.invoices.pay(invoice, {paid_out_of_band: true}, ",
        ),
    ),
]

MUTANTS = [
    Mutant("the trial still on the pricing page", "Pay your first month", "After a trial, pay"),
    Mutant(
        "the odd cents dropped",
        "const extra = total % count;",
        "const extra = 0;",
        _has_equal_parts,
    ),
    Mutant("the parts in the wrong order", "parts[number - 1]", "parts[parts.length - number]"),
    Mutant("one seat billed", "quantity: req.", "quantity: 1 || req."),
    Mutant("the coupon forgotten", "    discounts: [", "    // discounts: ["),
    Mutant(
        "an unpaid session believed",
        _IS_PAID,
        "if (!session.payment_intent && number === of) await stripe.invoices.pay(invoice, "
        "{ paid_out_of_band: true });\n  if (!session.payment_intent) return;",
    ),
    Mutant(
        "a payment attached again",
        "if (!payments.data.some((each) => each.payment.payment_intent === intent)) {\n    "
        f"{_ATTACH}{{ idempotencyKey: `attach-${{intent}}` }}",
        f"{{\n    {_ATTACH}{{}}",
    ),
    Mutant(
        "no webhook for a payment",
        '"checkout.session.completed"',
        '"checkout.completed"',
        _with_rule("closed_tab"),
    ),
    Mutant(
        "nothing done on return",
        "  if (session) await credit(session);\n",
        "",
        _with_rule("late_webhooks"),
    ),
    Mutant(
        "old Checkouts left open",
        "  if (open) return open.url;\n",
        "",
        _with_rule("stale_checkouts"),
    ),
    Mutant("the total shown as owed", "latest_invoice.amount_remaining", "latest_invoice.total"),
    Mutant(
        "a second subscription for another plan",
        "if (subscription && planOf(subscription).code !== plan.code) {",
        "if (subscription && planOf(subscription).code !== plan.code) subscription = null;\n"
        "  if (false) {",
    ),
    Mutant(
        "lines counted from zero",
        "${number} of ${parts",
        "${number - 1} of ${parts",
        _with_rule("line_names"),
    ),
    Mutant("cancellations ignored", 'event.type.startsWith("customer.subscription.")', "false"),
    Mutant(
        "no signature check",
        'stripe.webhooks.constructEvent(req.body, req.get("stripe-signature"), ',
        "((body) => JSON.parse(body))(req.body, ",
    ),
]
