from accounts import details
from accounts.models import Account
from core.business import setting
from core.money import share

# Rates are in hundredths of a percent.
WHOLE = 10_000


def rate_for(account: Account) -> int:
    if account.tax_exempt or is_reverse_charged(account):
        return 0
    return setting("tax_rates").get(details.country_of(account), 0)


def is_reverse_charged(account: Account) -> bool:
    is_abroad = details.country_of(account) != setting("country")
    return is_abroad and details.tax_id_of(account) is not None


def on_invoice(net: int, rate: int) -> int:
    return share(net, rate, WHOLE)


def with_tax(net: int, rate: int) -> int:
    return net + share(net, rate, WHOLE)


def as_percent(rate: int) -> str:
    return f"{rate / 100:g}%"
