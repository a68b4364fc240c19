"""What follows a direct or a destination charge, and its refund, in the other account."""

from stripe_gym.simulator.account import Account
from stripe_gym.simulator.api.errors import invalid
from stripe_gym.simulator.connect import fees, transfers
from stripe_gym.simulator.payments import balance, on
from stripe_gym.simulator.payments.refunds import refundable
from stripe_gym.simulator.store import Json


@on("charge.funded")
def _share_out(account: Account, charge: Json) -> None:
    if charge["transfer_data"]:
        _send_on(account, charge)
    elif charge["application_fee_amount"]:
        account.save(charge | {"application_fee": fees.collect_fee(account, charge)["id"]})


@on("refund.added")
def _take_back(account: Account, refund: Json) -> None:
    wanted = account.private(refund)
    if not any(wanted.values()):
        return
    charge = account.require("charge", refund["charge"])
    part, whole = refund["amount"], charge["amount_captured"]
    is_last = refundable(account, charge) == 0
    if wanted["reverse_transfer"]:
        transfer = account.require(transfers.KIND, charge["transfer"])
        left = transfer["amount"] - transfer["amount_reversed"]
        amount = left if is_last else min(left, balance.share(transfer["amount"], part, whole))
        if amount or not left:  # With nothing left, this raises Stripe's error.
            params = {"amount": amount, "source_refund": refund["id"]}
            reversal = transfers.create_reversal(account, params, transfer["id"])
            account.save(refund | {"transfer_reversal": reversal["id"]})
    elif charge["transfer_data"]:
        raise invalid(
            f"The application fee for charge {charge['id']} was taken on the associated transfer, "
            "so to refund the application fee you must also set reverse_transfer=true.",
            "refund_application_fee",
        )
    if wanted["refund_application_fee"]:
        fees.refund_share(account.platform, charge["application_fee"], part, whole, is_last=is_last)


def _send_on(platform: Account, charge: Json) -> None:
    """The whole amount goes to the seller, who pays the application fee out of it."""
    captured, terms = charge["amount_captured"], charge["transfer_data"]
    params = {
        "amount": min(terms.get("amount") or captured, captured),
        "currency": charge["currency"],
        "destination": terms["destination"],
        "transfer_group": charge["transfer_group"] or transfers.group_for(charge),
    }
    transfer = transfers.send(platform, params, charge, charge["application_fee_amount"])
    charge |= {"transfer": transfer["id"], "transfer_group": transfer["transfer_group"]}
    charge["application_fee"] = transfers.payment_of(platform, transfer)["application_fee"]
    platform.save(charge)
