import json
import logging
from datetime import UTC, datetime

import stripe
from django.conf import settings
from django.http import HttpRequest

from core.errors import Invalid
from core.http import Json
from hooks.handlers import HANDLERS
from hooks.models import HandledEvent

log = logging.getLogger(__name__)


def receive(request: HttpRequest) -> Json:
    event = _verified(request)
    handler = HANDLERS.get(event["type"])
    if handler is None or not _is_of_interest(event):
        return {"received": True}
    if HandledEvent.objects.filter(stripe_event=event["id"]).exists():
        log.info("%s has been handled before", event["id"])
        return {"received": True}

    subject = event["data"]["object"]
    log.info("Handling %s %s about %s", event["type"], event["id"], subject["id"])
    handler(subject)
    handled = HandledEvent(
        stripe_event=event["id"],
        type=event["type"],
        subject=subject["id"],
        handled_at=datetime.now(UTC),
    )
    HandledEvent.objects.bulk_create([handled], ignore_conflicts=True)
    return {"received": True}


def _verified(request: HttpRequest) -> Json:
    try:
        payload = request.body.decode()
        stripe.WebhookSignature.verify_header(
            payload,
            request.META.get("HTTP_STRIPE_SIGNATURE", ""),
            settings.STRIPE_WEBHOOK_SECRET,
            stripe.Webhook.DEFAULT_TOLERANCE,
        )
        return json.loads(payload)
    except (ValueError, stripe.SignatureVerificationError):
        raise Invalid("This event is not signed by Stripe.") from None


def _is_of_interest(event: Json) -> bool:
    """Stripe updates a customer for every invoice that it numbers."""
    if event["type"] != "customer.updated":
        return True
    changed = event["data"].get("previous_attributes") or {}
    return "invoice_settings" in changed or "default_source" in changed
