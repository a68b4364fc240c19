"""An order's changes of status. Each runs in its caller's transaction."""

import logging

from boxoffice import db
from boxoffice.disputes import standing
from boxoffice.gifts import spending  # <feature gift_credit/>
from boxoffice.holds import holding
from boxoffice.instalments import plans  # <feature instalments/>
from boxoffice.mail import letters
from boxoffice.orders import store, tickets
from boxoffice.resale import listings  # <feature resale/>
from boxoffice.transfers import offers  # <feature transfers/>

log = logging.getLogger(__name__)


def mark_paid(order_id: int) -> None:
    db.update("orders", order_id, status="paid")
    status = "suspended" if standing.order_in_dispute(order_id) else "valid"
    tickets.change_all(order_id, ("reserved",), status)
    letters.order_confirmed(store.get(order_id))
    log.info("order %s paid", order_id)


def end(order_id: int, status: str) -> None:
    db.update("orders", order_id, status=status)
    offers.withdraw_for_order(order_id)  # <feature transfers/>
    listings.withdraw_for_order(order_id)  # <feature resale/>
    tickets.change_all(order_id, tickets.SEATED, "void")
    plans.cancel_rest(order_id)  # <feature instalments/>
    log.info("order %s %s", order_id, status)


def fail(order_id: int) -> None:
    end(order_id, "failed")
    holding.take_back(order_id, "live")
    spending.put_back(order_id)  # <feature gift_credit/>


def suspend(order_id: int) -> None:
    offers.withdraw_for_order(order_id)  # <feature transfers/>
    listings.withdraw_for_order(order_id)  # <feature resale/>
    count = tickets.change_all(order_id, tickets.VALID, "suspended")
    log.info("order %s: %s tickets suspended", order_id, count)


def reinstate(order_id: int) -> None:
    count = tickets.change_all(order_id, ("suspended",), "valid")
    log.info("order %s: %s tickets reinstated", order_id, count)
