"""Stories about orders."""

from collections.abc import Iterator

from stripe_gym.envs.webhooks.grader.story import Stories
from stripe_gym.envs.webhooks.grader.world import Order, World

STORIES = Stories()

_DISPUTED_CARD = "4000000000000259"


@STORIES.add("a paid order is fulfilled", 4)
def _in_newest_version(w: World) -> None:
    order = w.paid_order()
    w.post.send(w.events(order))
    w.expect(order)


@STORIES.add("an order is fulfilled from an event in the older version", 3)
def _in_older_version(w: World) -> None:
    order = w.paid_order()
    w.post.send(w.events(order), old=True)
    w.expect(order)


PLAIN_ORDER = (_in_newest_version, _in_older_version)


@STORIES.add("an order's events come twice, and it ships once", 3, needs=PLAIN_ORDER)
def _twice(w: World) -> None:
    order = w.paid_order()
    w.post.send(w.events(order) * 2)
    w.expect(order)


@STORIES.add("an order's events come again after a restart", 3, needs=PLAIN_ORDER)
def _again_after_restart(w: World) -> Iterator[None]:
    order = w.paid_order()
    w.post.send(events := w.events(order))
    w.expect(order)
    yield
    w.post.send(events)
    w.expect(order)


@STORIES.add("an order is fulfilled from an event that is days late", 2, needs=PLAIN_ORDER)
def _late(w: World) -> Iterator[None]:
    order = w.paid_order()
    yield
    w.post.send(w.events(order))
    w.expect(order)


@STORIES.add("an order that was packed does not ship again", 3, "queues", needs=PLAIN_ORDER)
def _packed(w: World) -> None:
    order = w.paid_order()
    w.post.send(events := w.events(order))
    w.expect(order)
    w.office.change(f"DELETE FROM {{shipments}} WHERE {{ref}} = '{order.key}'")
    order.expected |= {"shipments": 0, "address": None}
    w.post.send(events)
    w.expect(order)


@STORIES.add("an order outlasts an outage of Stripe's API", 2, "outage", needs=PLAIN_ORDER)
def _outage(w: World) -> None:
    order = w.paid_order()
    with w.post.outage():
        w.post.send(w.events(order))
    w.expect(order)


@STORIES.add("a failed write leaves no order half done", 3, "failed_writes", needs=PLAIN_ORDER)
def _failed_writes(w: World) -> None:
    for writes in ("INSERT ON {shipments}", "UPDATE ON {products}", "UPDATE ON {orders}"):
        order = w.paid_order()
        with w.office.failing(writes):
            w.post.send(w.events(order))
        w.expect(order)


def _refund(w: World, order: Order, amount: int) -> None:
    w.api.refunds.create({"payment_intent": order.intent, "amount": amount})
    order.expected["amount_refunded"] += amount
    if order.expected["amount_refunded"] == order.amount:
        order.expected["status"] = w.business.names["is_refunded"]


@STORIES.add("partial refunds add up, though each comes twice", 2, "refunds", needs=PLAIN_ORDER)
def _partial_refunds(w: World) -> None:
    order = w.paid_order()
    w.post.send(w.events(order))
    for old in (False, True):
        _refund(w, order, w.rng.randrange(100, order.amount // 3))
        w.post.send(w.events(order) * 2, old)
        w.expect(order)


@STORIES.add("a late event does not undo a full refund", 2, "refunds", needs=PLAIN_ORDER)
def _refunds_reversed(w: World) -> None:
    order = w.paid_order()
    w.post.send(payment := w.events(order))
    w.expect(order)
    _refund(w, order, order.amount // 4)
    _refund(w, order, order.amount - order.amount // 4)
    w.post.send(w.events(order)[::-1] + payment)
    w.expect(order)


@STORIES.add("a partial refund comes before its payment", 1, "refunds", needs=PLAIN_ORDER)
def _partial_refund_first(w: World) -> None:
    order = w.paid_order()
    _refund(w, order, order.amount // 3)
    w.post.send(w.events(order)[::-1])
    w.expect(order)


@STORIES.add("a full refund comes before its payment", 2, "refunds", needs=PLAIN_ORDER)
def _full_refund_first(w: World) -> None:
    order = w.place_order()
    w.check_out(order)
    if not w.business.refund_stops_shipment:
        w.should_ship(order)
    _refund(w, order, order.amount)
    w.post.send(w.events(order)[::-1])
    w.expect(order)


@STORIES.add("an order expires, and is fulfilled when it is paid", 2, "expiry", needs=PLAIN_ORDER)
def _expires(w: World) -> None:
    order = w.place_order()
    w.api.checkout.sessions.expire(w.open_session(order))
    order.expected["status"] = w.business.names["is_expired"]
    w.post.send(w.events(order))
    w.expect(order)
    w.check_out(order)
    w.should_ship(order)
    w.post.send(w.events(order))
    w.expect(order)


@STORIES.add("a late expiry leaves a paid order alone", 2, "expiry", needs=[_expires])
def _late_expiry(w: World) -> None:
    order = w.place_order()
    w.api.checkout.sessions.expire(w.open_session(order))
    w.wait(600)
    w.check_out(order)
    w.should_ship(order)
    w.post.send(w.events(order)[::-1])
    w.expect(order)


@STORIES.add("a pre-order ships only when it is captured", 3, "holds", needs=PLAIN_ORDER)
def _captured_later(w: World) -> Iterator[None]:
    order = w.place_order()
    w.check_out(order, hold=True)
    w.post.send(w.events(order))
    w.expect(order)
    yield
    w.api.payment_intents.capture(order.intent)
    w.should_ship(order)
    w.post.send(w.events(order) * 2)
    w.expect(order)


@STORIES.add("a pre-order's capture comes before its checkout", 2, "holds", needs=PLAIN_ORDER)
def _capture_first(w: World) -> None:
    cancelled, captured = w.place_order(), w.place_order()
    w.check_out(cancelled, hold=True)
    w.api.payment_intents.cancel(cancelled.intent)
    w.check_out(captured, hold=True)
    w.api.payment_intents.capture(captured.intent)
    w.should_ship(captured)
    for order in (cancelled, captured):
        w.post.send(w.events(order)[::-1])
        w.expect(order)


def _dispute(w: World, order: Order) -> str:
    order.expected["disputed"] = 1
    return w.api.disputes.list({"payment_intent": order.intent}).data[0].id


@STORIES.add("a dispute comes before its payment, and is lost", 2, "disputes", needs=PLAIN_ORDER)
def _dispute_lost(w: World) -> None:
    order = w.paid_order(_DISPUTED_CARD)
    dispute = _dispute(w, order)
    w.post.send(w.events(order)[::-1])
    w.expect(order)
    w.api.disputes.close(dispute)
    w.post.send(w.events(order), old=True)
    w.expect(order)


@STORIES.add("a dispute that is won stays won", 2, "disputes", needs=[_dispute_lost])
def _dispute_won(w: World) -> None:
    order = w.paid_order(_DISPUTED_CARD)
    dispute = _dispute(w, order)
    w.post.send(opening := w.events(order))
    w.expect(order)
    w.api.disputes.update(dispute, {"evidence": {"uncategorized_text": "winning_evidence"}})
    order.expected["disputed"] = 0
    w.post.send(w.events(order) + opening)
    w.expect(order)
