from boxoffice import clock


def sell(site, event, quantity=1):
    sale = {"reference": "till-1", "email": "walk.in@example.com", "tender": "cash"}
    return site.post("/api/staff/sales", site.staff, items=site.items(event, quantity), **sale)


def test_a_cash_sale_gets_in_at_the_door(site):
    event = site.event(days=0.01)
    code = sell(site, event)["tickets"][0]["code"]
    scan = site.post("/api/staff/scans", site.staff, event=event["id"], code=code)
    assert scan["ticket"]["status"] == "used"


def test_the_takings_have_the_days_cash(site):
    order = sell(site, site.event())
    today = clock.date_of(site.now)
    path = f"/api/staff/reports/takings?from={today}&to={clock.date_of(site.now + clock.DAY)}"
    assert site.get(path, site.staff)["taken"]["cash"] == order["total"]


def test_the_statement_has_the_face_value(site):
    event = site.event(price=4000)
    sell(site, event, 3)
    statement = site.get(f"/api/staff/events/{event['id']}/statement", site.staff)
    assert (statement["sold"], statement["face"]) == (3, 12_000)


def test_a_partner_books(site):
    key = site.post("/api/staff/partners", site.staff, name="Hotel", commission_bps=500)["key"]
    guest = {"email": "guest@example.com", "card": "pm_guest"}
    tier = site.event()["tiers"][0]["id"]
    booking = site.post("/v1/bookings", key, ref="H1", tier=tier, qty=2, **guest)
    assert (booking["state"], len(booking["barcodes"])) == ("OK", 2)


def test_an_import_takes_seats(site):
    event = site.event(capacity=5)
    text = "ref,email,name,tier,quantity,price\nA1,a@example.com,A,Stalls,2,40.00\n"
    site.post(f"/api/staff/events/{event['id']}/imports", site.staff, csv=text)
    assert site.available(event) == 3
