"""Rolling reserves."""

from stripe_gym.envs.common.accounts import DAY, HOUR
from stripe_gym.envs.products.marketplace.scenarios.advances import advance
from stripe_gym.envs.products.marketplace.scenarios.amounts import percent
from stripe_gym.envs.products.marketplace.scenarios.expected import Parcel, Seller
from stripe_gym.envs.products.marketplace.scenarios.grader import MarketGrader
from stripe_gym.grading import Scenarios

SCENARIOS = Scenarios[MarketGrader]()

_RESERVES = "/api/seller/reserves"


def set_reserve(g: MarketGrader, seller: Seller, rate: int) -> None:
    g.do(g.staff, f"PUT /api/staff/sellers/{seller.id}/reserve", {"percent": rate})


def release_with_reserve(g: MarketGrader, parcel: Parcel) -> int:
    """Releases a delivered parcel, and returns the fifth that is kept back."""
    set_reserve(g, parcel.seller, 20)
    g.release(parcel, kept_back=(kept := percent(parcel.earnings, 20)))
    return kept


@SCENARIOS.add("a reserve is held for its days, and is then a credit", when="reserves")
def reserve_is_released(g: MarketGrader) -> None:
    parcel = g.delivered()
    g.jump(g.release_time(parcel) + 2 * DAY)
    kept, seller, due = (
        release_with_reserve(g, parcel),
        parcel.seller,
        g.now + g.days("reserve_days"),
    )
    set_reserve(g, seller, 0)
    g.adjust(seller, -300)
    g.before(due)
    g.due_transfer(seller, kept - 300)
    g.after(due)
    g.has("the transfer", g.last(seller.account, "transfer"), transfer_group=parcel.order.id)
    g.statement(seller, ("sale", parcel.earnings), ("adjustment", -300))


@SCENARIOS.add("a reserve is still the seller's, in the balance and reports", when="reserves")
def reserve_is_counted(g: MarketGrader) -> None:
    parcel = g.delivered()
    kept, seller = release_with_reserve(g, parcel), parcel.seller
    g.balance(seller, pending=0, reserved=kept, total=parcel.earnings)
    g.liabilities(sellers=kept)
    route = f"POST /api/staff/reserves/{g.rows(seller, _RESERVES)[0]['id']}/release"
    g.due_transfer(seller, kept)
    g.do(g.staff, route)
    g.refuses("wrong_state", g.staff, route)
    g.due_reversal(seller, parcel.earnings - 100)
    g.goodwill(parcel, parcel.earnings - 100)
    g.settled()
    g.balance(seller, reserved=0, available=100, debt=0)


@SCENARIOS.add("a give-back comes out of its own parcel's reserve first", when="reserves")
def reserve_pays_first(g: MarketGrader) -> None:
    other = g.delivered()
    parcel, seller = g.delivered(other.listing, buyer=other.buyer), other.seller
    g.due_transfer(seller, other.earnings - percent(other.earnings, 20))
    kept = release_with_reserve(g, parcel)
    g.goodwill(parcel, 300)
    g.moved()
    g.due_reversal(seller, 500)
    g.goodwill(parcel, kept + 200)
    g.balance(seller, reserved=kept, debt=0)
    g.due_transfer(seller, kept)
    g.after(g.now + g.days("reserve_days"))


@SCENARIOS.add("a lost dispute raises a seller's reserve, and never lowers it", when="reserves")
def reserve_after_dispute(g: MarketGrader) -> None:
    order = g.place(g.draft(g.item(), g.item(), g.item()))
    plain, risky, _ = sellers = [each.seller for each in order.parcels]
    set_reserve(g, risky, 35)
    for parcel in order.parcels[:2]:
        g.ship(parcel)
    g.decide(g.dispute(order.payment), won=False)
    for seller, rate in zip(sellers, (g.settings["reserve_percent"], 35, 0), strict=True):
        g.shows(seller, _RESERVES, percent=rate)
    g.mailed(plain, "reserve_changed", plain.id)
    g.mailed(risky, "reserve_changed", risky.id)


@SCENARIOS.add("a reserve waits for an open dispute, and for a suspension", when="reserves")
def reserve_is_held_up(g: MarketGrader) -> None:
    parcel = g.delivered()
    kept, seller = release_with_reserve(g, parcel), parcel.seller
    g.jump(g.now + g.days("reserve_days") - HOUR)
    dispute = g.dispute(parcel.order.payment)
    g.after(g.now + HOUR)
    g.suspend(seller)
    g.decide(dispute, won=True)
    g.due_transfer(seller, kept)
    g.do(g.staff, f"POST /api/staff/sellers/{seller.id}/reinstate")
    g.settled()


@SCENARIOS.add("a reserve and a repayment are each of the whole earnings", when="reserves advances")
def reserve_and_advance(g: MarketGrader) -> None:
    parcel = g.delivered()
    set_reserve(g, parcel.seller, 20)
    fee = advance(g, parcel.seller, parcel.earnings // 2 - 1)["fee"]
    parts = (percent(parcel.earnings, n) for n in (20, g.settings["advance_repay_percent"]))
    g.release(parcel, kept_back=sum(parts) + fee)
