"""What the ticket seller's handbook promises, as scenarios played over HTTP."""

from stripe_gym.envs.products.tickets.scenarios import (
    accounts,
    bank_debits,
    box_office,
    disputes,
    extras,
    gift_credit,
    instalments,
    memberships,
    orders,
    payment_links,
    prices,
    promo_codes,
    refunds,
    reports,
    resale,
    returns,
    seats,
    small_features,
    transfers,
    upgrades,
    waitlist,
)
from stripe_gym.envs.products.tickets.scenarios.grader import TicketGrader
from stripe_gym.grading import Scenarios

GRADER = TicketGrader
SCENARIOS = Scenarios(
    accounts.SCENARIOS,
    seats.SCENARIOS,
    prices.SCENARIOS,
    orders.SCENARIOS,
    box_office.SCENARIOS,
    returns.SCENARIOS,
    refunds.SCENARIOS,
    disputes.SCENARIOS,
    reports.SCENARIOS,
    instalments.SCENARIOS,
    bank_debits.SCENARIOS,
    gift_credit.SCENARIOS,
    transfers.SCENARIOS,
    payment_links.SCENARIOS,
    promo_codes.SCENARIOS,
    waitlist.SCENARIOS,
    resale.SCENARIOS,
    memberships.SCENARIOS,
    upgrades.SCENARIOS,
    extras.SCENARIOS,
    small_features.SCENARIOS,
)
