from accounts.models import Account
from core.business import app_url, company_name
from core.dates import iso, today
from core.http import Json
from outbox.models import Mail

_PRIVATE_KINDS = ("sign_in",)


def send(
    account: Account,
    kind: str,
    subject: str,
    text: str,
    *,
    amount: int | None = None,
    occasion: str = "",
    to: str = "",
) -> None:
    if occasion and account.mail.filter(kind=kind, occasion=occasion).exists():
        return
    Mail.objects.create(
        account=account,
        to=(to or account.billing_email).lower(),
        kind=kind,
        subject=" ".join(subject.split()),
        body=_letter(account, text),
        amount=amount,
        on=today(),
        occasion=occasion,
    )


def _letter(account: Account, text: str) -> str:
    paragraphs = (
        f"Hello {account.name},",
        text,
        f"Your plan and invoices: {app_url('/billing/')}",
        company_name(),
    )
    return "\n\n".join(paragraphs)


def mail_json(mail: Mail) -> Json:
    return {
        "id": mail.pk,
        "account": mail.account_id,
        "to": mail.to,
        "kind": mail.kind,
        "subject": mail.subject,
        "body": "" if mail.kind in _PRIVATE_KINDS else mail.body,
        "amount": mail.amount,
        "on": iso(mail.on),
    }
