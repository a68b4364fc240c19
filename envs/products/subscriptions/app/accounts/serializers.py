from accounts import credit, details
from accounts.models import Account, CreditEntry, Member
from core.dates import iso
from core.http import Json


def account_json(account: Account) -> Json:
    return {
        "id": account.pk,
        "name": account.name,
        "billing_email": account.billing_email.lower(),
        "country": details.country_of(account),
        "tax_id": details.tax_id_of(account),
        "tax_exempt": account.tax_exempt,
        "credit": credit.balance(account),
        "card": card_json(account),
    }


def card_json(account: Account) -> Json | None:
    if not account.card_id:
        return None
    return {
        "brand": account.card_brand,
        "last4": account.card_last4,
        "exp_month": account.card_exp_month,
        "exp_year": account.card_exp_year,
    }


def member_json(member: Member) -> Json:
    return {
        "id": member.pk,
        "email": member.email.lower(),
        "role": member.role,
    }


def credit_entry_json(entry: CreditEntry) -> Json:
    return {
        "amount": entry.amount,
        "reason": entry.reason,
        "on": iso(entry.on),
    }
