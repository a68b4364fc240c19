from accounts.auth import COOKIE
from outbox.models import Mail


def test_signs_up(sign_up):
    account = sign_up("Birch").get("/api/account")
    assert (account["name"], account["credit"], account["card"]) == ("Birch", 0, None)


def test_needs_a_token(client):
    assert client.get("/api/account").status_code == 401


def test_changes_details(owner):
    assert owner.ok("PATCH", "/api/account", {"name": "Alder Ltd"})["name"] == "Alder Ltd"


def test_adds_and_removes_a_member(owner):
    owner.subscribe()
    member = owner.post("/api/members", email="sam@alder.example.com", role="member")
    assert owner.get("/api/members")["seats_in_use"] == 2
    owner.ok("DELETE", f"/api/members/{member['id']}")
    assert len(owner.get("/api/members")["members"]) == 1


def test_signs_in_by_link(owner, client):
    owner.subscribe()
    client.post("/", {"email": "owner@alder.example.com"})
    link = next(word for word in Mail.objects.get(kind="sign_in").body.split() if "code=" in word)
    assert COOKIE in client.get(link).cookies
    for page in ("", "plans/", "invoices/", "invoices/1/", "statement/", "members/", "details/"):
        assert client.get(f"/billing/{page}").status_code == 200
