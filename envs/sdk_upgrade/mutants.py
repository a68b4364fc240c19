"""Single faults in the reference solution's edits, each in Python and in Node."""

from collections.abc import Iterator

from stripe_gym.envs.sdk_upgrade.task import SdkUpgradeTask
from stripe_gym.task import Mutant

Change = tuple[str, str]


def _in(route: str, name: str, **changes: Change) -> Iterator[Mutant]:
    """A mutant for each language that `changes` names."""
    for language, (old, new) in changes.items():

        def applies(task: SdkUpgradeTask, language: str = language) -> bool:
            code = task.code
            return code.stack.language == language and any(r.name == route for r in code.routes)

        yield Mutant(f"{name} ({language})", old, new, applies)


def _in_both(route: str, name: str, old: str, new: str) -> Iterator[Mutant]:
    return _in(route, name, python=(old, new), node=(old, new))


MUTANTS = [
    *_in_both("receipt", "the latest charge is not expanded", '["latest_charge"]', "[]"),
    *_in_both("refunds", "refunds are not expanded", '["refunds"]', "[]"),
    *_in(
        "payment_invoice",
        "every payment has an invoice",
        python=(" if links.data else None", ""),
        node=("links.data[0]?.", "links.data[0]."),
    ),
    *_in_both("session", "the new name of a UI mode is passed on", ': "hosted"', ': "hosted_page"'),
    *_in(
        "checkout",
        "a checkout is not only for cards",
        python=('"payment",\n        allowed_', '"payment",\n        # allowed_'),
        node=('"payment",\n    allowed_', '"payment",\n    // allowed_'),
    ),
    *_in(
        "deposit",
        "a deposit is not only for cards",
        python=('allowed_payment_method_types=["card"],', ""),
        node=('allowed_payment_method_types: ["card"],', ""),
    ),
    *_in(
        "invoice_payment",
        "a part-paid invoice is paid",
        python=('invoice.status == "paid"', "invoice.amount_paid > 0"),
        node=('invoice.status === "paid"', "invoice.amount_paid > 0"),
    ),
    *_in(
        "invoice_payment",
        "a draft is paid",
        python=('invoice.status == "paid"', 'invoice.status != "open"'),
        node=('invoice.status === "paid"', 'invoice.status !== "open"'),
    ),
    *_in(
        "invoice_payment",
        "nothing is paid out of band",
        python=('"amount_paid_off_stripe"', '"paid_out_of_band"'),
        node=("amount_paid_off_stripe", "paid_out_of_band"),
    ),
    *_in(
        "invoice_payment",
        "an attached payment is taken for the invoice's own",
        python=("payment.is_default", 'payment.status == "paid"'),
        node=("payment.is_default", 'payment.status === "paid"'),
    ),
    *_in(
        "invoice_subscription",
        "every invoice has a parent",
        python=(" if invoice.parent else None", ""),
        node=("invoice.parent?.", "invoice.parent."),
    ),
    *_in_both(
        "lines",
        "every line is a subscription's",
        "line.parent[line.parent.type]",
        "line.parent.subscription_item_details",
    ),
    *_in(
        "lines",
        "no line is a proration",
        python=("line.parent[line.parent.type].proration", 'getattr(line, "proration", False)'),
        node=("{ proration } = line.parent[line.parent.type]", "{ proration = false } = line"),
    ),
    *_in(
        "tax",
        "no tax is 0, where it was null",
        python=(" if parts else None", ""),
        node=("0) : null", "0) : 0"),
    ),
    *_in_both("tax", "inclusive and exclusive are swapped", '"inclusive"', '"exclusive"'),
    *_in(
        "upcoming",
        "the last renewal is previewed",
        python=("soonest = min(", "soonest = max("),
        node=("renewal(a) - renewal(b)", "renewal(b) - renewal(a)"),
    ),
    *_in(
        "upcoming",
        "every customer has a subscription",
        python=("if not subscriptions:", "if False:"),
        node=("if (!subscriptions.length)", "if (!subscriptions)"),
    ),
    *_in(
        "extra",
        "a unit amount is a string",
        python=("int(item.pricing", "str(item.pricing"),
        node=("Number(String(", "(String("),
    ),
    *_in_both(
        "extra",
        "the whole amount is taken for the unit's",
        "item.pricing.unit_amount_decimal",
        "item.amount",
    ),
    *_in(
        "period",
        "the period ends with the longest item's",
        python=("end = min(", "end = max("),
        node=("end = Math.min(", "end = Math.max("),
    ),
    *_in(
        "discount",
        "the first of several discounts is shown",
        python=("len(discounts) == 1", "discounts"),
        node=("discounts.length === 1", "discounts.length"),
    ),
    *_in_both(
        "discount",
        "a discount's coupon is not expanded",
        '"discounts.source.coupon"',
        '"discounts"',
    ),
    *_in_both("subscribe", "the secret is not expanded", '.confirmation_secret"]', '"]'),
    *_in_both("coupon", "the new discount is not expanded", '["discounts"]', "[]"),
    *_in(
        "cancel",
        "a subscription is read and not cancelled",
        node=("subscriptions.cancel(", "subscriptions.retrieve("),
    ),
    *_in(
        "profile",
        "metadata is still taken for a dict",
        python=("customer.metadata.to_dict()", "customer.metadata or {}"),
    ),
    *_in(
        "features",
        "missing features are taken for none",
        python=("product.marketing_features", 'getattr(product, "features", [])'),
        node=("product.marketing_features", "(product.features ?? [])"),
    ),
    *_in_both("promotion", "a promotion's coupon is not expanded", '["promotion.coupon"]', "[]"),
]
