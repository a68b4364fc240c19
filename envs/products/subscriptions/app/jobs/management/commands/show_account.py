import json
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.models import Account
from accounts.serializers import account_json
from backoffice import timeline
from billing import forecast, lookup
from billing.serializers import subscription_json
from entitlements.access import entitlements_of


class Command(BaseCommand):
    help = "Prints an account as the API shows it, and what has happened to it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account", type=int)

    def handle(self, *args: Any, **options: Any) -> None:
        account = Account.objects.filter(pk=options["account"]).first()
        if account is None:
            raise CommandError("There is no such account.")
        shown = {
            "account": account_json(account),
            "subscription": subscription_json(lookup.latest_subscription(account)),
            "entitlements": asdict(entitlements_of(account)),
            "upcoming": forecast.upcoming(lookup.live_subscription(account)),
        }
        self.stdout.write(json.dumps(shown, indent=2))
        for moment in reversed(timeline.of(account)):
            self.stdout.write(f"{moment.on}  {moment.text}")
