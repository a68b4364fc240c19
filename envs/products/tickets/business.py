"""The ticket seller's name and settings."""

import random

from stripe_gym.envs.products.company import Business

POLICIES = (
    "discounts_round_up",  # A discount in percent is rounded up, not down.
    "fee_on_full_price",  # The booking fee is worked out on the price, not the net price.
    "fee_is_taxed",  # Tax is on the net price and the booking fee, not the net price alone.
    "booking_fee_is_returned",  # A buyer's return gives the booking fee back.
    "oldest_payment_first",  # A refund draws on an order's oldest payment first, not its newest.
    "commission_per_ticket",  # Commission is rounded for each ticket, not once on the sum.
    "odd_cents_last",  # The last instalment takes the odd cents, not the first.
    "waitlist_skips",  # A party that does not fit is passed over, and does not hold up the queue.
)

_NAMES = {
    "train": ("Tallow Lane Tickets", "Gaslamp Box Office", "Pennywhistle Halls", "Upper Circle"),
    "test": (
        "Lanternyard Tickets",
        "Marrowgate Halls",
        "Velvet Heron Box Office",
        "Copperstage Live",
        "Thistledown Stages",
        "Foxglove Arcade",
        "Brambleton Playhouse",
        "Northlight Rooms",
    ),
}
_HOMES = (("US", "usd"), ("US", "usd"), ("IE", "eur"), ("NL", "eur"))
_CHOICES: dict[str, range | tuple[int, ...]] = {
    "sign_in_minutes": (15, 20, 30, 45),
    "hold_minutes": (8, 10, 12, 15, 20),
    "ticket_limit": (8, 9, 10, 12),
    "booking_fee_bps": range(425, 900, 50),
    "booking_fee_fixed": range(55, 130, 10),
    "booking_fee_cap": range(900, 1500, 50),
    "order_fee": range(145, 400, 25),
    "default_tax_bps": (550, 625, 725, 875, 900),
    "commission_bps": range(825, 1600, 50),
    "return_fee": range(210, 500, 20),
    "return_cutoff_hours": (24, 36, 48, 72),
    "reschedule_days": (5, 7, 10, 14),
    "clerk_refund_limit": range(1500, 3100, 250),
    "doors_minutes": (60, 75, 90, 120),
    "late_minutes": (30, 40, 45, 50),
    "reminder_hours": (20, 30, 40, 52),
    "group_size": (5, 6, 7),
    "group_percent": (7, 8, 9, 11),
    "member_percent": (10, 12, 13, 15),
    "membership_price": range(4500, 8000, 500),
    "membership_days": (180, 270, 365),
    "presale_hours": (24, 48, 72),
    "cooling_off_days": (7, 10, 14),
    "plan_minimum": range(9000, 15001, 1500),
    "plan_fee": range(305, 700, 35),
    "plan_most": (3, 4, 5),
    "plan_lead_days": (7, 10, 14),
    "plan_retry_days": (2, 3, 4),
    "plan_attempts": (2, 3, 4),
    "forfeit_percent": (8, 10, 12, 15),
    "bank_lead_days": (8, 10, 12),
    "bank_maximum": range(80_000, 150_001, 10_000),
    "bank_ban_days": (20, 30, 45),
    "gift_minimum": (500, 1000, 1500),
    "gift_maximum": (25_000, 30_000, 50_000),
    "credit_days": (120, 180, 365),
    "transfer_fee": range(110, 300, 20),
    "transfer_hours": (24, 48, 72),
    "transfer_limit": (2, 3),
    "offer_hours": (4, 6, 12, 18),
    "resale_bps": range(450, 1100, 75),
    "resale_close_hours": (3, 4, 6),
    "upgrade_fee": range(160, 420, 20),
    "upgrade_close_hours": (2, 5, 8),
    "extras_limit": (2, 3),
}


def draw(split: str, rng: random.Random) -> Business:
    name = rng.choice(_NAMES[split])
    country, currency = rng.choice(_HOMES)
    drawn = {key: rng.choice(choices) for key, choices in _CHOICES.items()}
    return Business(name, country, currency, {"name": name, "currency": currency, **drawn})
