from django.db.models import QuerySet
from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from accounts.models import Account
from backoffice.auth import StaffCall, any_staff
from billing.exclusive import exclusive
from core.business import setting
from core.http import Json, created, find
from services import ordering
from services.models import Order
from web.guards import StaffVisit, Visit, payer_page, staff_page


def order_json(order: Order) -> Json:
    return {
        "id": order.pk,
        "code": order.code,
        "quantity": order.quantity,
        "amount": order.amount,
        "status": order.status,
        "invoice": order.invoice_id,
    }


def _orders(account: Account) -> QuerySet[Order]:
    return account.service_orders.exclude(status=Order.UNPAID)


@payers
def place_order(call: MemberCall) -> HttpResponse:
    code = call.body.choice("code", setting("services"))
    quantity = call.body.integer("quantity", most=ordering.MOST)
    when = call.body.choice("when", ordering.TIMINGS)
    with exclusive(call.account):
        return created(order_json(ordering.place(call.account, code, quantity, when, call.key)))


@payers
def list_orders(call: MemberCall) -> Json:
    return {"orders": [order_json(order) for order in _orders(call.account)]}


@payers
def cancel_order(call: MemberCall, order_id: int) -> Json:
    with exclusive(call.account):
        order = find(_orders(call.account), pk=order_id)
        ordering.cancel(order)
    return order_json(order)


@any_staff
def deliver_order(call: StaffCall, order_id: int) -> Json:
    account = find(Order.objects, pk=order_id).account
    with exclusive(account):
        order = find(_orders(account), pk=order_id)
        ordering.deliver(order)
    return order_json(order)


@payer_page
def services_page(visit: Visit) -> HttpResponse:
    return visit.render(
        "services/services.html",
        services=sorted(setting("services").items()),
        orders=_orders(visit.account).reverse(),
        most=ordering.MOST,
        kept=setting("service_cancel_percent"),
    )


@staff_page
def queue_page(visit: StaffVisit) -> HttpResponse:
    orders = Order.objects.filter(status=Order.ORDERED).select_related("account", "invoice")
    return visit.render("services/queue.html", orders=orders)
