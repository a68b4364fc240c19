"""Events, and where they are sent."""

from stripe_gym.real_stripe.recorder import Recorder
from stripe_gym.real_stripe.tour.common import OURS, SITE, has_data, pay

# Nothing in the tour causes it, so nothing is delivered.
_QUIET_EVENT = "payout.failed"


def snapshots(t: Recorder) -> None:
    customer = t.post("/v1/customers", name="Before")
    t.post(customer.path, name="After", metadata={"plan": "plus"})
    event = t.newest("/v1/events", customer.id, type="customer.updated")
    t.get(f"/v1/events/{event['id']}")
    intent = pay(t)
    t.newest("/v1/events", intent.id, type="payment_intent.succeeded")
    t.post("/v1/refunds", payment_intent=intent.id, amount=500)
    t.newest("/v1/events", intent.id, type="charge.refunded")


def endpoints(t: Recorder) -> None:
    path, wanted = "/v1/webhook_endpoints", {"enabled_events": [_QUIET_EVENT], "metadata": OURS}
    endpoint = t.post(path, url=SITE, **wanted, api_version="2024-06-20")
    t.post(endpoint.path, disabled=True)
    t.newest(path, endpoint.id)
    t.refused("POST", path, url=SITE, enabled_events=["no.such.event"], metadata=OURS)
    t.refused("POST", path, url="not an address", **wanted)
    t.delete(endpoint.path)


def destinations(t: Recorder) -> None:
    destination = t.post(
        "/v2/core/event_destinations",
        name="Tour",
        type="webhook_endpoint",
        event_payload="thin",
        enabled_events=["v1.billing.meter.no_meter_found"],
        webhook_endpoint={"url": SITE},
        include=["webhook_endpoint.url", "webhook_endpoint.signing_secret"],
        metadata=OURS,
    )
    t.post(destination.path, description="Thin events")
    ping = t.post(f"{destination.path}/ping")
    t.until("/v2/core/events", has_data, object_id=destination.id)
    t.get(f"/v2/core/events/{ping.id}")
    t.post(f"{destination.path}/disable")
    t.delete(destination.path)
    t.refused("GET", destination.path)
