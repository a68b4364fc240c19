"""A month later: the renewal, and then a cancellation."""

from stripe import Invoice
from stripe.checkout import Session

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.partial_payments.grader.books import Books, money_taken
from stripe_gym.envs.partial_payments.grader.customer import Customer
from stripe_gym.envs.partial_payments.grader.sheet import Sheet
from stripe_gym.envs.partial_payments.terms import Terms
from stripe_gym.grading.trial import Trial


def check_renewal(
    trial: Trial, terms: Terms, sheet: Sheet, buyer: Customer, books: Books, last: Session
) -> None:
    """`last` is the Checkout of the last part."""
    order = buyer.order
    renews_at = books.subscriptions[0]["items"].data[0].current_period_end
    if not 27 * DAY < renews_at - trial.account.now < 32 * DAY:
        sheet.note("renewal", False, "The subscription does not renew in a month.")
        return
    trial.set_time(renews_at - 1)  # The existing teams have renewed by now.
    since = trial.account.now
    for moment in (renews_at, renews_at + 2 * HOUR):  # The invoice is a draft for an hour.
        trial.set_time(max(moment, trial.account.now))
        books = buyer.books()
        plan = books.row and books.row.plan
        sheet.compare("renewal", plan, order.plan.code, "The team's plan at the renewal")

    monthly = order.plan.amount * order.signup.seats
    later = books.invoices[1:]
    amounts = [(each.total, each.amount_due) for each in later]
    sheet.compare("renewal", amounts, [(monthly, monthly)], "Later invoices' totals and dues")
    if not later:
        return
    invoice, taken = later[0], money_taken(trial, since)
    if "invoiced_renewals" in terms.rules:
        days = invoice.due_date and round((invoice.due_date - renews_at) / DAY)
        wanted = ("send_invoice", "open", terms.days_until_due, 0)
        found = (invoice.collection_method, invoice.status, days, taken)
        sheet.compare("collected", found, wanted, "Collection, status, days and money taken")
    else:
        wanted_card = _card_of(trial, last.payment_intent)
        paid = (invoice.status, taken, _cards_that_paid(trial, invoice))
        sheet.compare("collected", paid, ("paid", monthly, [wanted_card]), "Status, money and card")


def check_cancellation(trial: Trial, sheet: Sheet, buyer: Customer) -> None:
    books = buyer.books_now()
    if not (books.has_plan and books.subscriptions):
        return
    for subscription in books.subscriptions:
        trial.stripe.v1.subscriptions.cancel(subscription.id)
    if buyer.books(lambda books: not books.has_plan).has_plan:
        sheet.harm("cancelled", "A team whose subscription was cancelled kept its plan.")


def _cards_that_paid(trial: Trial, invoice: Invoice) -> list[str | None]:
    payments = trial.stripe.v1.invoice_payments.list({"invoice": invoice.id, "status": "paid"})
    return [_card_of(trial, each.payment.payment_intent) for each in payments.data]


def _card_of(trial: Trial, intent: object) -> str | None:
    """Its last four digits."""
    for charge in trial.stripe.v1.charges.list({"limit": 100}).data:
        details = charge.payment_method_details
        if charge.paid and charge.payment_intent == intent and details and details.type == "card":
            return details.card.last4 if details.card else None
    return None
