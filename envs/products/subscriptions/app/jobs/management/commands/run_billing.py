from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.models import Account
from jobs import billing_run


class Command(BaseCommand):
    help = "Does what the worker's POST /run does."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--list", action="store_true", help="only name the accounts with work")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["list"]:
            for account in Account.objects.filter(pk__in=billing_run.accounts_with_work()):
                self.stdout.write(f"{account.pk}\t{account.name}")
            return
        summary = billing_run.run()
        self.stdout.write(f"{summary.accounts} done, {summary.skipped} busy")
        if summary.failed:
            raise CommandError(f"It failed for the accounts {summary.failed}. See var/log/app.log.")
