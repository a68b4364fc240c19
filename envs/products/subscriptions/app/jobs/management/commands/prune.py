from argparse import ArgumentParser
from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts import sign_in
from hooks.models import HandledEvent
from jobs.models import Run

# Stripe can send an event again for 30 days.
LEAST_DAYS = 31


class Command(BaseCommand):
    help = "Deletes expired sign-in links, and old records of events and runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--days", type=int, default=90, help="how much to keep")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["days"] < LEAST_DAYS:
            raise CommandError(f"Keep at least {LEAST_DAYS} days.")
        cutoff = datetime.now(UTC) - timedelta(days=options["days"])
        events, _ = HandledEvent.objects.filter(handled_at__lt=cutoff).delete()
        runs, _ = Run.objects.filter(finished_at__lt=cutoff).delete()
        links = sign_in.forget_expired()
        self.stdout.write(f"Deleted {events} events, {runs} runs and {links} links")
