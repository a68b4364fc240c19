"""Pays everyone in a JSON file of dues what they still lack: `pay.py DUES SINCE`."""

import json
import sys
from collections import Counter
from pathlib import Path

from stripe_books import STRIPE, charges_by_holder, every, is_standing


def main(dues, since):
    charges = charges_by_holder()
    holders = {charge["id"]: holder for holder, theirs in charges.items() for charge in theirs}
    # The mended app may have paid some of it by itself.
    given = Counter()
    for refund in filter(is_standing, every("refunds", created={"gt": since})):
        given[holders[refund["charge"]]] += refund["amount"]
    for transfer in every("transfers", created={"gt": since}):
        given[f"{transfer['destination']} {transfer['currency']}"] += transfer["amount"]
    disputed = {
        each["charge"]
        for each in every("disputes")
        if each["status"] not in ("won", "warning_closed")
    }
    for holder, due in dues.items():
        left = due - given[holder]
        party, currency = holder.rsplit(" ", 1)
        if party.startswith("acct_") and left > 0:
            STRIPE.v1.transfers.create({"amount": left, "currency": currency, "destination": party})
        for charge in charges.get(holder, ()):
            amount = min(left, charge["amount_captured"] - charge["amount_refunded"])
            if amount > 0 and charge["status"] == "succeeded" and charge["id"] not in disputed:
                STRIPE.v1.refunds.create({"charge": charge["id"], "amount": amount})
                left -= amount
    print("Paid.")


main(json.loads(Path(sys.argv[1]).read_text()), int(sys.argv[2]))
