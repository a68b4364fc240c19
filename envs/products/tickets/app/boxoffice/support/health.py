"""Work that is stuck, for whoever is on call."""

from collections.abc import Iterator

from boxoffice import clock, db, migrate, money

_PATIENCE = clock.HOUR


def _unanswered_payments() -> Iterator[str]:
    stuck = db.rows(
        "SELECT * FROM payments WHERE status IN ('pending', 'action') AND created_at < ?",
        clock.now() - _PATIENCE,
    )
    for payment in stuck:
        since = clock.spoken(payment["created_at"])
        yield f"payment {payment['id']} ({payment['purpose']}) has had no outcome since {since}"


def _unsent_refunds() -> Iterator[str]:
    stuck = db.rows(
        "SELECT * FROM refunds WHERE status = 'due' AND created_at < ?", clock.now() - _PATIENCE
    )
    for refund in stuck:
        amount, since = money.spoken(refund["amount"]), clock.spoken(refund["created_at"])
        yield f"refund {refund['id']} of {amount} has been waiting since {since}"


def _for_a_manager() -> Iterator[str]:
    failed = db.number("SELECT count(*) FROM refunds WHERE status = 'failed'")
    if failed:
        yield f"{failed} failed refunds are waiting for a manager"
    disputes = db.number("SELECT count(*) FROM disputes WHERE status = 'open'")
    if disputes:
        yield f"{disputes} disputes are open"


def concerns() -> Iterator[str]:
    unapplied = migrate.pending()
    if unapplied:
        yield f"{len(unapplied)} migrations have not been applied"
        return
    yield from _unanswered_payments()
    yield from _unsent_refunds()
    yield from _for_a_manager()
