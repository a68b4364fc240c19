from accounts import api
from core.http import route

urlpatterns = [
    route("api/signup", POST=api.sign_up),
    route("api/account", GET=api.show_account, PATCH=api.change_account),
    route("api/card", PUT=api.save_card),
    route("api/card/session", POST=api.start_card_session),
    route("api/credit", GET=api.show_credit),
    route("api/members", GET=api.list_members, POST=api.add_member),
    route("api/members/<int:member_id>", PATCH=api.change_member, DELETE=api.remove_member),
]
