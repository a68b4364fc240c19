"""Our own Stripe.js, at js.stripe.com. `page/` runs in the merchant's page, `frame/` in ours."""

from stripe_gym.simulator.stripejs.assets import handle_asset, is_asset
from stripe_gym.simulator.stripejs.cross_origin import handle_api

__all__ = ["handle_api", "handle_asset", "is_asset"]
