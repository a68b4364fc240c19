from django.http import HttpResponse

from accounts.auth import MemberCall, payers
from accounts.models import Account
from core.business import app_url, setting
from core.http import Json
from referrals import codes
from web.guards import Visit, payer_page


def _summary(account: Account) -> Json:
    return {
        "code": codes.code_of(account),
        "referrals": [
            {
                "name": referral.account.name,
                "status": referral.status,
                "reward": referral.reward,
            }
            for referral in account.referrals_made.select_related("account")
        ],
    }


@payers
def show_referrals(call: MemberCall) -> Json:
    return _summary(call.account)


@payer_page
def referrals_page(visit: Visit) -> HttpResponse:
    summary = _summary(visit.account)
    return visit.render(
        "referrals/referrals.html",
        link=app_url(f"/sign-up/?ref={summary['code']}"),
        welcome=setting("referral_welcome"),
        percent=setting("referral_percent"),
        cap=setting("referral_cap"),
        **summary,
    )
