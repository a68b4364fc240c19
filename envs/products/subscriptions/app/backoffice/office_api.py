"""Staff routes about the staff themselves, and the outbox."""

from django.http import HttpResponse

from backoffice.auth import ROLES, StaffCall, any_staff, finance_only
from backoffice.models import StaffUser
from core.dates import today
from core.errors import Invalid
from core.http import Json, created, find
from core.rows import update
from core.tokens import digest, new_token
from outbox.mailer import mail_json
from outbox.models import Mail


@finance_only
def add_staff(call: StaffCall) -> HttpResponse:
    token = new_token("stf")
    user = StaffUser.objects.create(
        name=call.body.text("name"),
        role=call.body.choice("role", ROLES),
        token_hash=digest(token),
    )
    return created({"id": user.pk, "name": user.name, "role": user.role, "token": token})


@finance_only
def remove_staff(call: StaffCall, staff_id: int) -> Json:
    update(find(StaffUser.objects, pk=staff_id, removed_on=None), removed_on=today())
    return {}


@any_staff
def list_mail(call: StaffCall) -> Json:
    mail = Mail.objects.all()
    if account_id := call.query.optional_text("account", longest=18):
        if not account_id.isdecimal():
            raise Invalid("`account` must be an id.")
        mail = mail.filter(account_id=int(account_id))
    return {"mail": [mail_json(each) for each in mail]}
