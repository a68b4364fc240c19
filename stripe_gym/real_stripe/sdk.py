"""The official SDK over anything that answers a `Request`, such as `Connection.send`."""

import stripe

from stripe_gym.simulator.messages import Site
from stripe_gym.simulator.sdk import SiteClient


def sdk_client(send: Site) -> stripe.StripeClient:
    """The SDK never holds the real key, and `InfraError` passes through it."""
    return stripe.StripeClient(
        "sk_test_placeholder", http_client=SiteClient(send), max_network_retries=0
    )
