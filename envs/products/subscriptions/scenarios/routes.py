"""Requests that the scenarios of several features send."""

from stripe_gym.simulator.store import Json

SUBSCRIBE = "POST /api/subscription"
REDEEM = "POST /api/subscription/coupon"
PAUSE = "POST /api/subscription/pause"
UNPAUSE = "POST /api/subscription/unpause"

CONTRACT: Json = {"plan": "team", "seats": 60, "amount": 600_000, "instalments": 1}
