from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from addons import catalogue, changes
from billing import lookup
from billing.exclusive import exclusive
from billing.serializers import outcome_json
from core.errors import NotFound
from core.http import Json
from web.guards import Visit, payer_page


@payers
def set_addon(call: MemberCall, code: str) -> Json:
    if code not in catalogue.codes():
        raise NotFound("add-on")
    quantity = call.body.integer("quantity", least=0, most=catalogue.get(code).max)
    with exclusive(call.account):
        subscription = lookup.require_live(call.account)
        return outcome_json(subscription, changes.set_quantity(subscription, code, quantity))


@payer_page
def addons_page(visit: Visit) -> HttpResponse:
    subscription = lookup.live_subscription(visit.account)
    items = {item.code: item for item in subscription.addon_items.all()} if subscription else {}
    offers = []
    for code in catalogue.codes():
        addon, item = catalogue.get(code), items.get(code)
        offers.append(
            {
                "addon": addon,
                "item": item,
                "price": item.price if item else addon.price,
                "is_offered": subscription is not None and addon.is_offered_on(subscription.plan),
            }
        )
    return visit.render("addons/addons.html", subscription=subscription, offers=offers)
