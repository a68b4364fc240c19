def test_issues_a_credit_note(owner, staff):
    invoice = owner.subscribe()["invoice"]
    path = f"/staff/api/invoices/{invoice['id']}/credit-notes"
    assert staff.post(path, amount=500, reason="Goodwill", to="credit")["credited"] == 500


def test_reports_revenue(owner, staff, team):
    owner.subscribe()
    report = staff.get("/staff/api/reports/revenue?from=2027-03-01&to=2027-03-31")
    assert report["invoiced"] == team["base"]
    assert staff.get("/staff/api/reports/mrr")["mrr"] == team["base"]


def test_exports_accounts(owner, staff):
    lines = staff.send("GET", "/staff/api/exports/accounts.csv").content.decode().splitlines()
    assert lines[1].startswith(f"{owner.id},Alder,")


def test_imports_a_customer(staff):
    text = (
        "ref,name,email,country,plan,interval,seats,price,paid_until\n"
        "7,Cedar,owner@cedar.example.com,US,team,month,4,49.00,2027-03-20\n"
    )
    assert [row["ref"] for row in staff.post("/staff/api/imports", csv=text)["imported"]] == ["7"]


def test_shows_its_pages(owner, client):
    owner.subscribe()
    client.post("/staff/sign-in/", {"token": "test-staff"})
    pages = ("", "accounts/", f"accounts/{owner.id}/", "invoices/", "invoices/1/", "mail/")
    for page in (*pages, "reports/", "reports/trends/", "import/", "team/", "activity/"):
        assert client.get(f"/staff/{page}").status_code == 200
