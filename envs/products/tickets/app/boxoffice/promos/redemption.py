"""Taking a promo code off an order."""

from boxoffice import clock, db, fields
from boxoffice.db import Row
from boxoffice.errors import Refused
from boxoffice.fields import Body
from boxoffice.pricing import discounts
from boxoffice.pricing.basket import Basket, Line
from boxoffice.promos import campaigns


def _live(code: str) -> Row:
    promo = campaigns.by_code(code)
    if promo is None or not promo["active"]:
        raise Refused("promo_invalid", "We do not know this code.")
    if promo["expires_at"] is not None and promo["expires_at"] <= clock.now():
        raise Refused("promo_invalid", "This code has expired.")
    return promo


def _covered(promo: Row, basket: Basket) -> list[Line]:
    if promo["tier_id"] is not None:
        return [line for line in basket.lines if line.tier_id == promo["tier_id"]]
    if promo["event_id"] in (None, basket.event["id"]):
        return basket.lines
    return []


def _require_use_left(promo: Row, buyer_id: int) -> None:
    used = campaigns.uses(promo["id"])
    if any(use["buyer_id"] == buyer_id for use in used):
        raise Refused("promo_already_used", "You have used this code.")
    if promo["max_uses"] is not None and len(used) >= promo["max_uses"]:
        raise Refused("promo_used_up", "This code is used up.")


def shares(amount: int, prices: list[int]) -> list[int]:
    whole = sum(prices)
    if amount >= whole:
        return list(prices)
    parts = [amount * price // whole for price in prices]
    with_price = [index for index, price in enumerate(prices) if price > 0]
    for index in with_price[: amount - sum(parts)]:
        parts[index] += 1
    return parts


def _take_amounts(lines: list[Line], cuts: list[int]) -> int:
    for line, cut in zip(lines, cuts, strict=True):
        line.discount += cut
    return sum(cuts)


def _take(promo: Row, lines: list[Line]) -> int:
    if promo["kind"] == "percent":
        return discounts.take_percent(lines, promo["value"])
    if promo["kind"] == "each":
        return _take_amounts(lines, [min(promo["value"], line.net) for line in lines])
    return _take_amounts(lines, shares(promo["value"], [line.net for line in lines]))


def apply(basket: Basket, data: Body) -> None:
    code = fields.optional_text(data, "promo")
    if code is None:
        return
    promo = _live(code)
    lines = _covered(promo, basket)
    if len(lines) < promo["min_tickets"]:
        raise Refused("promo_invalid", "This code does not apply to these tickets.")
    _require_use_left(promo, basket.buyer["id"])
    basket.promo = promo
    basket.promo_given = _take(promo, lines)


def record_use(order_id: int, basket: Basket) -> None:
    if basket.promo is not None:
        db.insert(
            "promo_uses", order_id=order_id, promo_id=basket.promo["id"], given=basket.promo_given
        )


def code_of(order_id: int) -> str | None:
    return db.value(
        """
        SELECT upper(p.code) FROM promo_uses u JOIN promos p ON p.id = u.promo_id
        WHERE u.order_id = ?
        """,
        order_id,
    )
