from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.models import Account
from jobs import reconciliation


class Command(BaseCommand):
    help = "Compares our records with Stripe's. It changes nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("accounts", nargs="*", type=int, help="ids; all by default")

    def handle(self, *args: Any, **options: Any) -> None:
        accounts = Account.objects.exclude(stripe_customer="")
        if options["accounts"]:
            accounts = accounts.filter(pk__in=options["accounts"])
        found = 0
        for account in accounts:
            for difference in reconciliation.differences(account):
                found += 1
                self.stdout.write(f"account {account.pk}: {difference}")
        if found:
            raise CommandError(f"{found} differences")
        self.stdout.write(f"{len(accounts)} accounts agree with Stripe")
