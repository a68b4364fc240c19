"""Ends the subscriptions that should be over, here and on Stripe, with no proration."""

from datetime import date

from evidence import DB, SUBSCRIPTIONS, is_a_repeat, last_day_to_renew
from stripe_books import STRIPE, every

today = date.today().isoformat()
billed = {each["id"] for each in every("subscriptions")}
for sub in SUBSCRIPTIONS.values():
    remote, last = sub["stripe_subscription"], last_day_to_renew(sub, by_stripe=False)
    is_live = sub["status"] not in ("ended", "cancelled")
    has_renewed = last and (sub["period_start"] > last or sub["period_end"] <= today)
    is_over = is_live and (is_a_repeat(sub) or has_renewed)
    if remote in billed and (is_over or not is_live or sub["kind"] != "classic"):
        STRIPE.v1.subscriptions.cancel(remote, {"prorate": False, "invoice_now": False})
    if is_over:
        ending = "UPDATE billing_subscription SET status = 'ended', ended_on = ? WHERE id = ?"
        DB.execute(ending, [today, sub["id"]])
