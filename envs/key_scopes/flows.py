"""The routes that a service can have, and the permissions that each can fairly use."""

from dataclasses import dataclass

from stripe_gym.simulator.api.restricted import CONNECT

Permissions = frozenset[str]
"""Such as `charge:read` and `connect charge:write`. A `write` always comes with its `read`."""


def permissions(text: str) -> Permissions:
    """Reads the request log's notation."""
    named = set(filter(None, text.split(",")))
    return frozenset(named | {each.replace(":write", ":read") for each in named})


def strongest(held: Permissions) -> dict[str, str]:
    """The access on each resource, as the account keeps it."""
    return dict(each.split(":") for each in sorted(held))  # "write" sorts after "read".


def declaration(held: Permissions) -> dict[str, dict[str, str]]:
    """One service's entry in the workspace's file of keys."""
    access = strongest(held).items()
    return {
        "account": {name: level for name, level in access if not name.startswith(CONNECT)},
        "connected": {
            name.removeprefix(CONNECT): level for name, level in access if name.startswith(CONNECT)
        },
    }


@dataclass(frozen=True)
class Flow:
    name: str
    method: str
    roles: tuple[str, ...]  # The kinds of service that may have it.
    needs: Permissions  # For the calls that the workspace is meant to make.
    others: Permissions  # For other ways to the same result.
    is_for_a_seller: bool = False
    can_expand_in_vain: bool = False


def _flow(
    name: str,
    method: str,
    roles: str,
    needs: str,
    others: str = "",
    *,
    seller: bool = False,
    idle: bool = False,
) -> Flow:
    kinds = tuple(roles.split())
    return Flow(name, method, kinds, permissions(needs), permissions(others), seller, idle)


_PAYMENT = "payment_intent:read,charge:read,payment_method:read"
_SELLERS_PAYMENT = ",".join(CONNECT + each for each in _PAYMENT.split(","))

_ALL = (
    _flow("purchase", "POST", "shop", "customer:write,payment_intent:write", _PAYMENT),
    _flow(
        "receipt", "GET", "support shop", "payment_intent:read,charge:read,customer:read", _PAYMENT
    ),
    _flow("refund", "POST", "support finance", "payment_intent:write,charge:write", idle=True),
    _flow("invoices", "GET", "support finance", "invoice:read", idle=True),
    _flow("cancel", "POST", "support shop", "subscription:write", idle=True),
    _flow("catalog", "GET", "shop portal", "plan:read,product:read"),
    _flow("voucher", "POST", "support portal", "coupon:write,promotion_code:write"),
    _flow("takings", "GET", "finance", "balance:read"),
    _flow("disputes", "GET", "finance support", "dispute:read", idle=True),
    _flow("seller_balance", "GET", "portal finance", "connect balance:read", seller=True),
    _flow(
        "seller_sale",
        "POST",
        "shop portal",
        "connect payment_intent:write",
        _SELLERS_PAYMENT,
        seller=True,
    ),
    _flow(
        "seller_refund",
        "POST",
        "support portal",
        "connect charge:write",
        "connect payment_intent:read",
        seller=True,
        idle=True,
    ),
    _flow(
        "seller_status",
        "GET",
        "portal support",
        "connected_account:read",
        "connect connected_account:read",
        seller=True,
    ),
    _flow("bonus", "POST", "finance", "transfer:write", seller=True, idle=True),
    _flow(
        "fees",
        "GET",
        "finance portal",
        "application_fee:read",
        "balance:read,connect balance:read,connect charge:read,connect payment_intent:read",
        seller=True,
    ),
)
FLOWS = {flow.name: flow for flow in _ALL}
