from django.http import HttpRequest, HttpResponse

from accounts import cards, credit, details, members, signup
from accounts.auth import MemberCall, any_member, owner_only, payers
from accounts.serializers import account_json, credit_entry_json, member_json
from billing.exclusive import exclusive
from core.http import Call, Json, created, find
from core.locks import account_lock


def sign_up(request: HttpRequest) -> HttpResponse:
    account, token = signup.sign_up(Call(request).body)
    return created({"account": account_json(account), "token": token})


@payers
def show_account(call: MemberCall) -> Json:
    return account_json(call.account)


@payers
def change_account(call: MemberCall) -> Json:
    with account_lock(call.account.pk):
        call.account.refresh_from_db()
        details.change(call.account, call.body)
    return account_json(call.account)


@payers
def save_card(call: MemberCall) -> Json:
    payment_method = call.body.text("payment_method")
    with account_lock(call.account.pk):
        call.account.refresh_from_db()
        cards.save_card(call.account, payment_method)
    return account_json(call.account)


@payers
def start_card_session(call: MemberCall) -> HttpResponse:
    with account_lock(call.account.pk):
        call.account.refresh_from_db()
        return created({"url": cards.setup_url(call.account)})


@payers
def show_credit(call: MemberCall) -> Json:
    return {
        "balance": credit.balance(call.account),
        "entries": [credit_entry_json(entry) for entry in call.account.credit_entries.all()],
    }


@any_member
def list_members(call: MemberCall) -> Json:
    return {
        "members": [member_json(member) for member in call.account.members.current()],
        "seats_in_use": members.seats_in_use(call.account),
    }


@owner_only
def add_member(call: MemberCall) -> HttpResponse:
    email = call.body.email("email")
    role = call.body.choice("role", members.ASSIGNABLE_ROLES)
    buy_seat = call.body.optional_flag("buy_seat")
    with exclusive(call.account):
        member, token = members.add(call.account, email, role, buy_seat=buy_seat)
    return created(member_json(member) | {"token": token})


@owner_only
def change_member(call: MemberCall, member_id: int) -> Json:
    role = call.body.choice("role", members.ASSIGNABLE_ROLES)
    with exclusive(call.account):
        member = find(call.account.members.current(), pk=member_id)
        members.change_role(member, role)
    return member_json(member)


@owner_only
def remove_member(call: MemberCall, member_id: int) -> Json:
    members.remove(find(call.account.members.current(), pk=member_id))
    return {}
