def test_welcomes_a_referred_account(owner, sign_up, settings):
    friend = sign_up("Birch", referral_code=owner.get("/api/referrals")["code"])
    assert friend.get("/api/account")["credit"] == settings.BUSINESS["referral_welcome"]
    assert owner.get("/api/referrals")["referrals"][0]["status"] == "waiting"
