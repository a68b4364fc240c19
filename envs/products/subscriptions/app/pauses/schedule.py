"""A pause's life: set, begun and over."""

import logging

from django.db import transaction

from billing.models import PAUSED, Subscription
from core.dates import iso, spoken
from core.http import Json
from core.rows import update
from outbox.mailer import send
from pauses.models import Pause
from services import billing as services  # <feature services/>
from usage import overage  # <feature usage/>

log = logging.getLogger(__name__)


def current(subscription: Subscription) -> Pause | None:
    return subscription.pauses.exclude(state=Pause.OVER).first()


def waiting(subscription: Subscription) -> Pause | None:
    return subscription.pauses.filter(state=Pause.WAITING).first()


@transaction.atomic
def begin(subscription: Subscription, pause: Pause) -> None:
    overage.bill_separately(subscription)  # <feature usage/>
    services.bill_separately(subscription)  # <feature services/>
    update(pause, state=Pause.RUNNING)
    update(
        subscription,
        status=PAUSED,
        period_start=pause.starts_on,
        period_end=pause.resumes_on,
    )
    send(
        subscription.account,
        "paused",
        "Your subscription is paused",
        f"You pay nothing until {spoken(pause.resumes_on)}, when it starts again by itself.",
    )
    log.info("Subscription %s is paused until %s", subscription.pk, pause.resumes_on)


def finish(subscription: Subscription) -> None:
    if subscription.status == PAUSED:
        subscription.pauses.filter(state=Pause.RUNNING).update(state=Pause.OVER)


def pause_json(subscription: Subscription) -> Json | None:
    pause = current(subscription) if subscription.is_live else None
    if pause is None:
        return None
    return {"starts_on": iso(pause.starts_on), "resumes_on": iso(pause.resumes_on)}
