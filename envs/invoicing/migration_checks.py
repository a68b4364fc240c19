"""The checks of the migration's two runs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from stripe_gym.envs.invoicing import faults
from stripe_gym.envs.invoicing.books import Books
from stripe_gym.envs.invoicing.history import Booking, Offer
from stripe_gym.envs.invoicing.spec import Spec
from stripe_gym.grading import Check

Fault = Callable[[Books, Booking], str]


def check(name: str, weight: float, fault: str) -> Check:
    return Check(name, weight, not fault, fault)


def catalog_checks(books: Books, spec: Spec, prices: Mapping[Offer, int]) -> list[Check]:
    catalog, checks = books.catalog(), []
    for (product, currency), amount in prices.items():
        found = catalog.get((product, currency), [])
        fault = "" if found == [amount] else f"its active prices are {found!s:.60}, not [{amount}]"
        checks.append(check(f"price of {product.code} in {currency}", 13 / len(prices), fault))
    counts = {product.name: len(books.product_ids(product)) for product in spec.products}
    fault = faults.difference(counts, dict.fromkeys(counts, 1))
    fault = fault and f"the number of Products named {fault}"
    if not fault and catalog.keys() != prices.keys():
        fault = "a product is not priced in exactly the currencies that it was sold in"
    return [*checks, check("one Product each, in its own currencies", 2, fault)]


def first_run_checks(
    books: Books, spec: Spec, bookings: Sequence[Booking], payments: Mapping[str, str]
) -> list[Check]:
    # Each kind of booking weighs the same, so that the rare ones are worth getting right.
    kinds = Counter((each.status, each.by_card) for each in bookings)
    checks = [
        check(
            f"invoice of {each.reference} ({each.status})",
            30 / len(kinds) / kinds[each.status, each.by_card],
            faults.in_invoice(books, each, payments.get(each.reference)),
        )
        for each in bookings
    ]
    for name, weight, fault_in in _aspects(spec):
        found = [f"{each.reference}: {f}" for each in bookings if (f := fault_in(books, each))]
        fault = f"{len(found)} of {len(bookings)} are wrong. {found[0]}" if found else ""
        is_mostly_right = len(found) <= len(bookings) // 4
        checks.append(check(f"{name}: three in four", weight / 2, "" if is_mostly_right else fault))
        checks.append(check(f"{name}: all", weight / 2, fault))
    return [*checks, check("no other rows or invoices", 2, _extras(books, bookings))]


def second_run_checks(
    before: Books,
    books: Books,
    spec: Spec,
    old: Sequence[Booking],
    later: Sequence[Booking],
    payments: Mapping[str, str],
) -> list[Check]:
    """`later` starts with the `old` bookings, in their order."""

    def fault_in(booking: Booking) -> str:
        return faults.in_invoice(books, booking, payments.get(booking.reference))

    new = later[len(old) :]
    checks = [
        check(f"later export: invoice of new {each.reference}", 7 / len(new), fault_in(each))
        for each in new
    ]
    did_work = any(each.passed for each in checks)
    for name, _, aspect in _aspects(spec):
        fault = next((f"{b.reference}: {f}" for b in new if (f := aspect(books, b))), "")
        checks.append(check(f"later export: {name}", 0.6, fault))

    settled = [now for then, now in zip(old, later, strict=False) if now != then]
    for each in settled:
        fault = fault_in(each) or faults.in_row(books, each)
        if not fault and str(books.rows[each.reference]["invoice"]) not in before.invoices:
            fault = "it has a new invoice"
        name = f"later export: {each.reference} is now {each.status}"
        checks.append(check(name, 4 / len(settled), fault))

    fault = "no new booking got its invoice"
    if did_work:
        fault = _disturbed(before, books, {each.reference for each in settled}, len(new))
    return [*checks, check("later export: the rest is as it was", 5, fault)]


def _aspects(spec: Spec) -> list[tuple[str, float, Fault]]:
    aspects: list[tuple[str, float, Fault]] = [
        ("database rows", 5, faults.in_row),
        ("invoice lines", 4, faults.in_lines),
        ("invoice metadata", 2, partial(faults.in_metadata, key=spec.names["metadata_key"])),
        ("one Customer an address", 3, faults.in_customer),
    ]
    if spec.has("backdating"):
        aspects.append(("invoice dates", 3, faults.in_date))
    return aspects


def _extras(books: Books, bookings: Sequence[Booking]) -> str:
    count = len(bookings)
    found = {
        "the number of rows": len(books.all_rows),
        "the number of invoices": len(books.invoices),
        "the number of bookings with one": sum(
            books.invoice_of(each.reference) is not None for each in bookings
        ),
    }
    return faults.difference(found, dict.fromkeys(found, count))


def _disturbed(before: Books, books: Books, settled: set[str], added: int) -> str:
    for reference, row in before.rows.items():
        if reference in settled:
            continue
        if books.rows.get(reference) != row:
            return f"the row of {reference:.30} changed"
        then, now = before.invoice_of(reference), books.invoice_of(reference)
        kept = ("status", "total", "amount_remaining", "post_payment_credit_notes_amount")
        if then and (fault := faults.difference(now or {}, {name: then[name] for name in kept})):
            return f"on the invoice of {reference:.30}, {fault}"
    if len(books.invoices) > len(before.invoices) + added:
        return "there are more new invoices than new bookings"
    if len(books.all_rows) > len(before.all_rows) + added:
        return "there are more new rows than new bookings"
    if books.catalog() != before.catalog() or books.products.keys() != before.products.keys():
        return "the products or their prices changed"
    return ""
