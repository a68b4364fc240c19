from argparse import ArgumentParser
from typing import Any

import stripe
from django.core.management import BaseCommand, CommandError

from core.gateway import api
from hooks.handlers import HANDLERS


class Command(BaseCommand):
    help = "Fetches events from Stripe and handles them, as if they had just been delivered."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("events", nargs="+", metavar="evt_...")

    def handle(self, *args: Any, **options: Any) -> None:
        for event_id in options["events"]:
            try:
                event = api().events.retrieve(event_id).to_dict()
            except stripe.InvalidRequestError:
                raise CommandError(f"Stripe has no event {event_id}.") from None
            handler = HANDLERS.get(event["type"])
            if handler is None:
                self.stdout.write(f"{event_id}: we do not handle {event['type']}")
                continue
            handler(event["data"]["object"])
            self.stdout.write(f"{event_id}: handled {event['type']}")
