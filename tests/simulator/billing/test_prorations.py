import pytest

MODES = ("classic", "flexible")


@pytest.mark.parametrize(("mode", "lines"), [("classic", [-667, 333]), ("flexible", [-333, 333])])
def test_credit_follows_the_current_price_or_what_was_debited(shop, mode, lines):
    ten, twenty = shop.price(1000), shop.price(2000)
    sub = shop.subscribe(ten, mode=mode)
    shop.go("2026-04-11")
    shop.switch(sub, twenty, proration_behavior="none")
    shop.go("2026-04-21")
    shop.switch(sub, ten, proration_behavior="always_invoice")
    assert shop.amounts() == lines
    assert shop.invoices()[-1].total == sum(lines)
    assert shop.api.customers.retrieve(shop.customer).balance == sum(lines)


@pytest.mark.parametrize(("mode", "credit"), [("classic", -250), ("flexible", -417)])
def test_dropping_a_discounted_item(shop, mode, credit):
    coupon = shop.api.coupons.create({"amount_off": 500, "currency": "usd", "duration": "forever"})
    sub = shop.subscribe(1000, 2000, mode=mode, discounts=[{"coupon": coupon.id}])
    assert [line.discount_amounts[0].amount for line in shop.invoices()[0].lines] == [166, 334]
    shop.go("2026-04-16")
    shop.api.subscription_items.delete(
        sub["items"].data[0].id, {"proration_behavior": "always_invoice"}
    )
    assert shop.amounts() == [credit]


@pytest.mark.parametrize("mode", MODES)
def test_a_preview_is_the_next_invoice_and_changes_nothing(shop, mode, misfits):
    sub, twenty = shop.subscribe(1000, mode=mode), shop.price(2000)
    shop.go("2026-04-16")
    change = {"items": [{"id": sub["items"].data[0].id, "price": twenty}]}
    events = shop.events("")
    preview = shop.api.invoices.create_preview(
        {"subscription": sub.id, "subscription_details": change}
    )
    assert shop.amounts(preview) == [-500, 1000, 2000]
    assert misfits(shop.json(preview)) == []
    assert shop.events("") == events
    assert shop.json(shop.again(sub)) == shop.json(sub)
    shop.update(sub, **change)
    shop.go("2026-05-02")
    assert shop.amounts() == [-500, 1000, 2000]
    assert shop.invoices()[-1].created == preview.created


@pytest.mark.parametrize(
    ("mode", "anchor", "lines"),
    [("classic", "2026-04-16", [-500, 36500]), ("flexible", "2026-04-01", [-500, 35000])],
)
def test_a_new_interval_resets_only_a_classic_anchor(shop, mode, anchor, lines):
    sub = shop.subscribe(1000, mode=mode)
    shop.go("2026-04-16")
    sub = shop.switch(sub, shop.price(36500, "year"), proration_behavior="always_invoice")
    assert (sub.billing_cycle_anchor, shop.amounts()) == (shop.time(anchor), lines)


@pytest.mark.parametrize(
    ("mode", "anchor"), [("classic", "2026-04-16"), ("flexible", "2026-04-01")]
)
def test_free_to_paid_resets_only_a_classic_anchor(shop, mode, anchor):
    sub = shop.subscribe(0, mode=mode)
    shop.go("2026-04-16")
    assert shop.switch(sub, shop.price(1000)).billing_cycle_anchor == shop.time(anchor)


@pytest.mark.parametrize("mode", MODES)
def test_an_early_cancel_date_is_credited_and_lifting_it_is_debited(shop, mode):
    sub = shop.subscribe(3000, mode=mode)
    shop.update(sub, cancel_at=shop.time("2026-04-21"), proration_behavior="always_invoice")
    assert shop.amounts() == [-1000]
    shop.update(sub, cancel_at="", proration_behavior="always_invoice")
    assert shop.amounts() == [1000]


def test_a_future_anchor_prorates_the_first_period(shop):
    shop.subscribe(3100, billing_cycle_anchor=shop.time("2026-04-11"))
    shop.subscribe(3100, billing_cycle_anchor=shop.time("2026-04-11"), proration_behavior="none")
    assert [invoice.total for invoice in shop.invoices()] == [1000]
    shop.go("2026-04-12")
    assert [invoice.total for invoice in shop.invoices()] == [1000, 3100, 3100]


@pytest.mark.parametrize(("mode", "lines"), [("classic", [3000]), ("flexible", [1000] * 3)])
def test_backdating(shop, mode, lines):
    shop.subscribe(1000, mode=mode, backdate_start_date=shop.time("2026-01-15"))
    assert shop.amounts() == lines


@pytest.mark.parametrize(
    ("start", "interval", "renewals"),
    [
        ("2027-01-31", "month", ["2027-02-28", "2027-03-31", "2027-04-30", "2027-05-31"]),
        ("2028-01-30", "month", ["2028-02-29", "2028-03-30"]),
        ("2028-02-29", "year", ["2029-02-28", "2030-02-28", "2031-02-28", "2032-02-29"]),
    ],
)
def test_month_ends_and_leap_years(open_shop, start, interval, renewals):
    shop = open_shop(start)
    shop.subscribe(shop.price(1000, interval))
    for date in renewals:
        shop.go(date)
    assert [one.created for one in shop.invoices()] == [shop.time(d) for d in (start, *renewals)]
    assert {one.total for one in shop.invoices()} == {1000}


def test_a_leap_february_is_prorated_over_29_days(open_shop):
    shop = open_shop("2028-02-01")
    sub = shop.subscribe(2900)
    shop.go("2028-02-20")
    shop.api.subscriptions.cancel(sub.id, {"prorate": True, "invoice_now": True})
    assert shop.amounts() == [-1000]


def test_the_last_day_of_the_month_as_anchor(open_shop):
    shop = open_shop("2027-02-14")
    sub = shop.subscribe(2800, billing_cycle_anchor_config={"day_of_month": 31})
    assert sub.billing_cycle_anchor == shop.time("2027-03-31")
    assert sub["items"].data[0].current_period_end == shop.time("2027-02-28")
    assert shop.amounts() == [1400]


@pytest.mark.parametrize("mode", MODES)
def test_a_coupon_comes_off_a_first_part_period_once(shop, mode):
    coupon = shop.api.coupons.create({"percent_off": 50, "duration": "forever"})
    anchor = shop.time("2026-04-17")
    shop.subscribe(3100, mode=mode, billing_cycle_anchor=anchor, discounts=[{"coupon": coupon.id}])
    assert (shop.amounts(), shop.invoices()[0].amount_paid) == ([1600], 800)
