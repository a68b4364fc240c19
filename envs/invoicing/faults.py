"""What can be wrong with one booking. Each function says what, or returns an empty string."""

from collections.abc import Mapping

from stripe_gym.envs.common.accounts import DAY, day_of
from stripe_gym.envs.invoicing.books import Books, Json
from stripe_gym.envs.invoicing.history import Booking

NO_INVOICE = "its row in the database names no invoice of its own"
INVOICE_STATUS = {
    "paid": "paid",
    "unpaid": "open",
    "cancelled": "void",
    "written_off": "uncollectible",
    "refunded": "paid",
}


def difference(found: Mapping[str, object], expected: Mapping[str, object]) -> str:
    for name, value in expected.items():
        if found.get(name) != value:
            return f"{name} is {found.get(name)!r:.60}, not {value!r}"
    return ""


def expected_row(booking: Booking) -> Json:
    return {
        "reference": booking.reference,
        "booked_on": booking.day.isoformat(),
        "customer_name": booking.name,
        "email": booking.person.email,
        "product": booking.product.code,
        "quantity": booking.quantity,
        "currency": booking.currency,
        "amount": booking.amount,
        "status": booking.status,
    }


def in_row(books: Books, booking: Booking) -> str:
    row = books.rows.get(booking.reference)
    return difference(row, expected_row(booking)) if row else "it is not in the database"


def in_invoice(books: Books, booking: Booking, intent: str | None = None) -> str:
    """Who is billed, how much, and the state. `intent` is the one payment that it may have."""
    invoice = books.invoice_of(booking.reference)
    if invoice is None:
        return NO_INVOICE
    refunded = booking.amount if booking.status == "refunded" else 0
    worked_out = {
        "customer": books.email_of(invoice),
        "payments through Stripe": len(books.intents_of(invoice)),
        "the amount credited as returned outside Stripe": books.returned_outside_stripe(invoice),
    }
    expected = {
        "customer": booking.person.email,
        "currency": booking.currency,
        "total": booking.amount,
        "status": INVOICE_STATUS[booking.status],
        "amount_due": booking.amount,
        "payments through Stripe": int(intent is not None),
        "post_payment_credit_notes_amount": refunded,
        "the amount credited as returned outside Stripe": refunded,
    }
    if booking.status == "unpaid":
        expected |= {"amount_remaining": booking.amount, "next_payment_attempt": None}
    if fault := difference(invoice | worked_out, expected):
        return f"on its invoice, {fault}"
    if intent and books.intents_of(invoice) != [intent]:
        return "its invoice was paid by another payment"
    return ""


def in_lines(books: Books, booking: Booking) -> str:
    invoice = books.invoice_of(booking.reference)
    if invoice is None:
        return NO_INVOICE
    ids = books.product_ids(booking.product)
    quantity = sum(
        line["quantity"]
        for line in invoice["lines"]["data"]
        if line["amount"] > 0 and line["pricing"]["price_details"]["product"] in ids
    )
    if quantity != booking.quantity:
        return f"its invoice has {quantity} of {booking.product.name}, not {booking.quantity}"
    return ""


def in_metadata(books: Books, booking: Booking, key: str) -> str:
    invoice = books.invoice_of(booking.reference)
    return difference(invoice["metadata"], {key: booking.reference}) if invoice else NO_INVOICE


def in_date(books: Books, booking: Booking) -> str:
    invoice = books.invoice_of(booking.reference)
    if invoice is None:
        return NO_INVOICE
    # Compared as numbers, because a submitted time can be past the last date that Python has.
    midnight = (booking.day - day_of(0)).days * DAY
    is_right = midnight <= (invoice["effective_at"] or 0) < midnight + DAY
    return "" if is_right else f"its invoice is not dated {booking.day}"


def in_customer(books: Books, booking: Booking) -> str:
    if books.invoice_of(booking.reference) is None:
        return NO_INVOICE
    count = books.customers_with(booking.person.email)
    return "" if count == 1 else f"{count} Customers have the address {booking.person.email}"
