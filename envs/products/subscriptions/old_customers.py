"""The customers that the company has when a task begins: one for each old shape of record."""

import random
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from stripe_gym.envs.common.accounts import day_of
from stripe_gym.envs.products.company import Company


@dataclass
class OldCustomer:
    """Prices are for a month. The last fields are as stored, where that is an old spelling."""

    plan: str
    seats: int
    base: int
    seat: int
    included: int
    year_months: int
    country: str
    started_on: date
    period_end: date
    months: int = 1
    kind: str = "standard"
    status: str = "active"
    periods_invoiced: int = 2
    invoiced_tax_rate: int | None = None
    opening_credit: int = 0
    credit_used: int = 0
    roles: list[str] = field(default_factory=lambda: ["owner"])
    has_billing_day: bool = True
    has_source: bool = False
    has_api_key: bool = False
    knows_payments: bool = True
    stored_country: str = ""
    stored_tax_id: str = ""
    stored_interval: str = ""

    @property
    def price(self) -> int:
        monthly = self.base + max(self.seats - self.included, 0) * self.seat
        return monthly * self.months_paid

    @property
    def months_paid(self) -> int:
        return self.year_months if self.months == 12 else 1

    def boundary(self, periods_back: int) -> date:
        back = relativedelta(months=self.months * periods_back, day=self.started_on.day)
        return self.period_end - back


def old_customers(company: Company, rng: random.Random) -> dict[str, OldCustomer]:
    today, plans = day_of(company.start), company.settings["plans"]

    def on(plan: str, seats: int, days_left: int, months: int = 1) -> OldCustomer:
        end = today + timedelta(days=days_left)
        if end.day > 28:
            end += relativedelta(months=1, day=1)
        listed = plans[plan]
        return OldCustomer(
            plan=plan,
            seats=seats,
            base=listed["base"],
            seat=listed["seat"],
            included=listed["included_seats"],
            year_months=company.settings["year_months"],
            country=company.country,
            started_on=end - relativedelta(years=rng.randint(3, 5)),
            period_end=end,
            months=months,
            periods_invoiced=2 if months == 1 else 1,
        )

    def monthly(plan: str, seats: int) -> OldCustomer:
        return on(plan, seats, rng.randint(5, 9))

    def yearly(plan: str, seats: int) -> OldCustomer:
        return on(plan, seats, rng.randint(150, 250), months=12)

    def classic(customer: OldCustomer) -> OldCustomer:
        return replace(
            customer,
            kind="classic",
            base=0,
            seat=rng.randrange(1150, 1500, 50),
            included=0,
            year_months=12,
            started_on=customer.boundary(1),
            periods_invoiced=0,
        )

    month_end = (today + timedelta(days=1)) + relativedelta(day=31)
    return {
        "grandfathered": replace(
            monthly("team", rng.randint(9, 12)),
            base=rng.randrange(3900, 5000, 100),
            seat=rng.randrange(525, 700, 25),
            included=7,
            year_months=9,
            roles=["owner", "admin", "member"],
            has_api_key=True,
        ),
        "nine_months": replace(
            yearly("team", rng.randint(6, 9)),
            year_months=9,
            invoiced_tax_rate=company.settings["tax_rates"][company.country] - 250,
            knows_payments=False,
        ),
        "pro": replace(
            monthly("team", rng.randint(5, 7)),
            plan="pro",
            base=rng.randrange(3400, 4500, 100),
            seat=rng.randrange(700, 800, 25),
        ),
        "month_end": replace(
            monthly("starter", 2),
            started_on=date(today.year - 3, rng.choice((1, 3, 5, 7, 8, 10)), 31),
            period_end=month_end,
            has_billing_day=False,
        ),
        "cancelled": replace(
            on("starter", 1, -rng.randint(200, 300)),
            status="cancelled",
            periods_invoiced=1,
            opening_credit=rng.randrange(705, 1500, 10),
            has_billing_day=False,
            knows_payments=False,
        ),
        "source_card": replace(monthly("starter", 3), has_source=True, knows_payments=False),
        "opening_credit": replace(
            yearly("business", rng.randint(8, 12)),
            opening_credit=rng.randrange(30_005, 40_000, 10),
            credit_used=rng.randrange(10_000, 20_000, 100),
        ),
        "ledgerly_annual": replace(
            on("team", rng.randint(5, 8), rng.randint(36, 40), months=12),
            country="GB",
            roles=["owner", "member"],
            stored_country="UK",
            stored_tax_id="n/a",
            stored_interval="annual",
        ),
        "ledgerly_monthly": replace(
            monthly("starter", 4), country="FI", stored_country="fi", stored_tax_id="-"
        ),
        "written_off": replace(
            on("team", 2, -rng.randint(40, 80)), status="ended", periods_invoiced=1
        ),
        "classic": classic(monthly("team", rng.randint(4, 7))),
        "classic_yearly": classic(yearly("team", rng.randint(3, 6))),
    }
